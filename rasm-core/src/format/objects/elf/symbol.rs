//! The symbol table, with the types, sizes and visibility that `global name:function hidden` gives.

use object::elf;

use super::error::ElfError;
use super::records::{Symbol32, Symbol64};
use super::{Elf, leading_number};
use crate::diagnostic::Problem;
use crate::format::Environment;
use crate::format::error::{power_of_two, show};
use crate::format::objects::buffer::ByteBuffer;
use crate::format::objects::error::ObjectError;
use crate::format::objects::symbols::{check_narrow_value, check_symbol_count};
use crate::format::objects::table::FileOrder;
use crate::format::words::split_word;
use crate::module::{Binding, Place, SectionId, Symbol, SymbolId};

/// Where a symbol is defined.
#[derive(Clone, Copy)]
enum SectionIndex {
    Section(u32),
    /// One of the `SHN_` values.
    Special(u16),
}

#[derive(Clone, Copy)]
struct SymbolEntry {
    home: SectionIndex,
    value: u64,
    size: u64,
    binding: u8,
    kind: u8,
    visibility: u8,
}

impl SymbolEntry {
    fn local(home: SectionIndex, kind: u8) -> Self {
        SymbolEntry { home, value: 0, size: 0, binding: elf::STB_LOCAL, kind, visibility: elf::STV_DEFAULT }
    }

    fn new(id: SymbolId, symbol: &Symbol, order: &FileOrder, environment: &mut dyn Environment) -> Self {
        let (home, value, size) = match symbol.place {
            Place::Constant(value) => (SectionIndex::Special(elf::SHN_ABS), value as u64, 0),
            Place::Section(section, offset) => (SectionIndex::Section(order.number(section)), offset as u64, 0),
            Place::External | Place::Alias(..) | Place::Segment => (SectionIndex::Special(elf::SHN_UNDEF), 0, 0),
            Place::Common(size) => (SectionIndex::Special(elf::SHN_COMMON), 0, size),
        };
        let binding = if symbol.binding == Binding::Global { elf::STB_GLOBAL } else { elf::STB_LOCAL };
        let mut entry = SymbolEntry { value, size, binding, ..SymbolEntry::local(home, elf::STT_NOTYPE) };
        if let (Some(size), Binding::Local, Place::Section(..)) = (symbol.element_size, symbol.binding, symbol.place) {
            (entry.kind, entry.size) = (elf::STT_OBJECT, size.into());
        }
        if let Some(size) = symbol.function_size {
            (entry.kind, entry.size) = (elf::STT_FUNC, size);
        }
        if let Some(attributes) = &symbol.attributes
            && let Err(problem) = entry.apply(attributes.text.trim_ascii(), id, symbol, environment)
        {
            environment.report(attributes.origin, problem);
        }
        // NASM leaves the alignment of a common symbol at zero, which lld refuses.
        if matches!(symbol.place, Place::Common(_)) && entry.value == 0 && environment.options().linker_marks.is_some()
        {
            entry.value = size.min(16).next_power_of_two();
        }
        entry
    }

    /// Reads a common symbol's alignment, then keywords, then a size.
    fn apply(
        &mut self,
        mut text: &[u8],
        id: SymbolId,
        symbol: &Symbol,
        environment: &mut dyn Environment,
    ) -> Result<(), Problem> {
        if matches!(symbol.place, Place::Common(_)) && !text.is_empty() {
            let word;
            (word, text) = split_word(text);
            let alignment = leading_number(word, environment).map(|(alignment, _)| alignment);
            self.value =
                power_of_two(alignment.ok_or(Problem::error(ObjectError::NotAnAlignment { text: show(word) }))?)?;
        }
        while !text.is_empty() {
            let (word, rest) = split_word(text);
            match &word.to_ascii_lowercase()[..] {
                b"function" => self.kind = elf::STT_FUNC,
                b"data" | b"object" => self.kind = elf::STT_OBJECT,
                b"notype" => self.kind = elf::STT_NOTYPE,
                b"default" => self.visibility = elf::STV_DEFAULT,
                b"internal" => self.visibility = elf::STV_INTERNAL,
                b"hidden" => self.visibility = elf::STV_HIDDEN,
                b"protected" => self.visibility = elf::STV_PROTECTED,
                b"weak" | b"strong" if symbol.binding == Binding::Local => {
                    return Err(Problem::error(ElfError::LocalBinding { name: show(&symbol.name), word: show(word) }));
                }
                b"weak" => self.binding = elf::STB_WEAK,
                b"strong" => self.binding = elf::STB_GLOBAL,
                _ => return self.set_size(text, id, symbol, environment),
            }
            text = rest;
        }
        Ok(())
    }

    fn set_size(
        &mut self,
        text: &[u8],
        id: SymbolId,
        symbol: &Symbol,
        environment: &mut dyn Environment,
    ) -> Result<(), Problem> {
        match environment.constant_for(id, text) {
            Ok(size) => self.size = size as u64,
            // One header may declare a symbol for the file that defines it and for those that cannot know its size.
            Err(_) if symbol.place == Place::External => {}
            Err(problem) => {
                return Err(problem.help(
                    "a symbol takes `function` or `data`, a visibility such as `hidden`, `weak`, and then a constant size",
                ));
            }
        }
        Ok(())
    }
}

/// The contents of `.symtab` and the sections that go with it.
pub(super) struct SymbolTable {
    pub entries: ByteBuffer,
    pub names: ByteBuffer,
    /// For each entry, the section number that was too large for it.
    pub large_section_numbers: ByteBuffer,
    pub local_count: u32,
    count: u32,
    /// The entry of each of the module's symbols.
    indices: Vec<u32>,
}

impl SymbolTable {
    /// The null entry and the file's come before the sections'.
    const BEFORE_SECTIONS: u32 = 2;

    pub fn new(format: &Elf, symbols: &[Symbol], order: &FileOrder, environment: &mut dyn Environment) -> Self {
        let mut table = SymbolTable {
            entries: ByteBuffer::new(format.abi.is_wide()),
            names: ByteBuffer { bytes: vec![0], is_wide: false },
            large_section_numbers: ByteBuffer::default(),
            local_count: 0,
            count: 0,
            indices: vec![0; symbols.len()],
        };
        table.add(b"", &SymbolEntry::local(SectionIndex::Special(elf::SHN_UNDEF), elf::STT_NOTYPE));
        table.add(&environment.source_name(), &SymbolEntry::local(SectionIndex::Special(elf::SHN_ABS), elf::STT_FILE));
        for &id in &order.ids {
            table.add(b"", &SymbolEntry::local(SectionIndex::Section(order.number(id)), elf::STT_SECTION));
        }
        for binding in [Binding::Local, Binding::Global] {
            table.local_count = table.count;
            for (symbol, index) in symbols.iter().zip(0..).filter(|(symbol, _)| symbol.binding == binding) {
                let mut entry = SymbolEntry::new(SymbolId(index), symbol, order, environment);
                if matches!(symbol.place, Place::Section(id, _) if format.table[id].flags & elf::SHF_TLS != 0) {
                    entry.kind = elf::STT_TLS;
                }
                if !format.abi.is_wide() {
                    check_narrow_value(symbol, entry.size as i64, environment);
                }
                table.indices[index as usize] = table.count;
                table.add(&symbol.name, &entry);
            }
        }
        if !format.abi.is_wide() {
            check_symbol_count(table.count as usize, environment);
        }
        table
    }

    pub fn of_symbol(&self, id: SymbolId) -> u32 {
        self.indices[id.index()]
    }

    pub fn of_section(id: SectionId, order: &FileOrder) -> u32 {
        Self::BEFORE_SECTIONS + order.number(id) - 1
    }

    fn add(&mut self, name: &[u8], entry: &SymbolEntry) {
        let name = if name.is_empty() { 0 } else { self.names.add_name(name) };
        let (section, large) = match entry.home {
            SectionIndex::Special(index) => (index, 0),
            SectionIndex::Section(number) if number < elf::SHN_LORESERVE.into() => (number as u16, 0),
            SectionIndex::Section(number) => (elf::SHN_XINDEX, number),
        };
        let (SymbolEntry { value, size, visibility, .. }, binding_and_kind) = (*entry, entry.binding << 4 | entry.kind);
        if self.entries.is_wide {
            self.entries.record(&Symbol64 { name, binding_and_kind, visibility, section, value, size });
        } else {
            self.entries.record(&Symbol32 { name, value, size, binding_and_kind, visibility, section });
        }
        self.large_section_numbers.u32(large);
        self.count += 1;
    }
}
