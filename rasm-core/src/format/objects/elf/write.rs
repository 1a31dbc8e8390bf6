//! Lays out the file: its header, the sections' contents, relocations and symbols, then the section headers.

use object::elf;

use super::error::ElfError;
use super::records::{FileHeader, RelocationRecord, SectionHeader, Symbol32, Symbol64};
use super::symbol::SymbolTable;
use super::{Abi, Elf, SectionGroup, relocation};
use crate::diagnostic::{Problem, WarningClass};
use crate::format::objects::buffer::ByteBuffer;
use crate::format::objects::narrow;
use crate::format::objects::symbols::{SymbolsByAddress, check_exports};
use crate::format::objects::table::{FileOrder, check_narrow_end, check_narrow_file};
use crate::format::{Environment, field};
use crate::module::{Base, Binding, Module, Relocation, RelocationKind, Section};

struct Writer<'a> {
    format: &'a Elf,
    order: FileOrder,
    symbols: SymbolTable,
    globals: SymbolsByAddress,
    file: ByteBuffer,
    headers: Vec<SectionHeader>,
    section_names: ByteBuffer,
}

pub(super) fn object(format: &Elf, module: &mut Module, environment: &mut dyn Environment) -> Vec<u8> {
    let is_wide = format.abi.is_wide();
    check_exports(&module.symbols, is_wide, environment);
    let order = format.file_order();
    let mut writer = Writer {
        format,
        symbols: SymbolTable::new(format, &module.symbols, &order, environment),
        globals: SymbolsByAddress::new(&module.symbols, |symbol| symbol.binding == Binding::Global),
        order,
        file: ByteBuffer::for_file(module, is_wide),
        headers: vec![SectionHeader::default()],
        section_names: ByteBuffer { bytes: vec![0], is_wide },
    };
    writer.file.record(&FileHeader::default());
    let contents = environment.take_contents(module);
    let relocations = writer.contents(&module.sections, contents, environment);
    writer.tables(&module.sections, relocations);
    if let Some(group) = format.group {
        writer.group(group);
    }
    writer.headers();
    if !is_wide {
        check_narrow_file(writer.file.len(), environment);
    }
    writer.file.bytes
}

impl Writer<'_> {
    /// Writes the module's sections, and gives the relocation table of each.
    fn contents(
        &mut self,
        sections: &[Section],
        mut contents: Vec<Vec<u8>>,
        environment: &mut dyn Environment,
    ) -> Vec<ByteBuffer> {
        let mut tables = Vec::new();
        for id in self.order.ids.clone() {
            let (section, header) = (&sections[id.index()], self.format.table[id]);
            if !self.file.is_wide {
                check_narrow_end(section, section.size.max(section.alignment).max(header.entry_size), environment);
            }
            let (offset, _) = self.file.align(16).append_section(&mut contents, id);
            let mut table = ByteBuffer::new(self.file.is_wide);
            for relocation in &section.relocations {
                if let Err(problem) = self.relocate(relocation, offset as usize, &mut table, environment) {
                    environment.report(relocation.origin, problem);
                }
            }
            tables.push(table);
            self.headers.push(SectionHeader {
                name: self.section_names.add_name(&section.name),
                kind: header.kind,
                flags: header.flags.into(),
                offset,
                size: section.size,
                alignment: section.alignment,
                entry_size: header.entry_size,
                ..SectionHeader::default()
            });
        }
        tables
    }

    /// Adds a relocation to the `table` of the section that starts at `start` in the file.
    fn relocate(
        &mut self,
        relocation: &Relocation,
        start: usize,
        table: &mut ByteBuffer,
        environment: &mut dyn Environment,
    ) -> Result<(), Problem> {
        let (abi, bytes) = (self.format.abi, &mut self.file.bytes[start..]);
        let is_relative = relocation.kind == RelocationKind::Relative;
        if relocation.target.is_none() && !(is_relative && abi == Abi::I386) {
            // Lost target: NASM writes no relocation for a distance to a plain number in 64-bit code's objects.
            if is_relative {
                let help = "to reach a fixed address, load it into a register, as in `mov eax, 0x8000` and `jmp rax`";
                let warning = Problem::warning(WarningClass::Suspect, ElfError::DistanceToNumber);
                environment.report(relocation.origin, warning.help(help));
            }
            field::store(bytes, relocation, relocation.addend, environment);
            return Ok(());
        }
        let relocation = if abi == Abi::I386 { &narrow(relocation, environment)? } else { relocation };
        let entry = relocation::entry(relocation, abi, &self.globals, environment)?;
        let symbol = match entry.target {
            None => 0,
            Some(Base::Section(id)) => SymbolTable::of_section(id, &self.order),
            Some(Base::External(id) | Base::Segment(id)) => self.symbols.of_symbol(id),
        };
        let symbol_and_kind = u64::from(symbol) << if abi.is_wide() { 32 } else { 8 } | u64::from(entry.kind);
        table.record(&RelocationRecord { offset: relocation.offset, symbol_and_kind });
        match abi {
            // i386 keeps the addend in the field.
            Abi::I386 => field::store(bytes, relocation, entry.addend, environment),
            Abi::X32 => {
                let addend = Relocation { offset: 0, width: 4, kind: RelocationKind::Absolute, ..relocation.clone() };
                field::store(table.append(&[0; 4]).1, &addend, entry.addend, environment);
            }
            Abi::X86_64 => _ = table.address(entry.addend as u64),
        }
        Ok(())
    }

    fn table(&mut self, name: &[u8], contents: &[u8], header: SectionHeader) {
        let alignment = if header.kind == elf::SHT_STRTAB { 1 } else { self.file.address_size().into() };
        let name = self.section_names.add_name(name);
        let (offset, _) = self.file.align(alignment).append(contents);
        let size = contents.len() as u64;
        self.headers.push(SectionHeader { name, offset, size, alignment: alignment as u64, ..header });
    }

    /// The symbol table follows the null section and the module's.
    fn symbol_table(&self) -> u32 {
        self.order.ids.len() as u32 + 1
    }

    fn tables(&mut self, sections: &[Section], relocations: Vec<ByteBuffer>) {
        let of_kind = |kind| SectionHeader { kind, ..Default::default() };
        let symbol_table = self.symbol_table();

        let entries = std::mem::take(&mut self.symbols.entries);
        let entry_size = match self.file.is_wide {
            true => self.file.size_of(&Symbol64::default()),
            false => self.file.size_of(&Symbol32::default()),
        };
        let (link, info) = (symbol_table + 1, self.symbols.local_count);
        self.table(b".symtab", &entries.bytes, SectionHeader { link, info, entry_size, ..of_kind(elf::SHT_SYMTAB) });
        let names = std::mem::take(&mut self.symbols.names);
        self.table(b".strtab", &names.bytes, of_kind(elf::SHT_STRTAB));
        if symbol_table > elf::SHN_LORESERVE.into() {
            let (numbers, entry_size) =
                (std::mem::take(&mut self.symbols.large_section_numbers), size_of::<u32>() as u64);
            let header = SectionHeader { link: symbol_table, entry_size, ..of_kind(elf::SHT_SYMTAB_SHNDX) };
            self.table(b".symtab_shndx", &numbers.bytes, header);
        }

        let (prefix, kind, addend_size) = match self.format.abi {
            Abi::I386 => (".rel", elf::SHT_REL, 0),
            Abi::X32 | Abi::X86_64 => (".rela", elf::SHT_RELA, self.file.address_size()),
        };
        let entry_size = self.file.size_of(&RelocationRecord::default()) + u64::from(addend_size);
        for (index, table) in relocations.iter().enumerate().filter(|(_, table)| !table.bytes.is_empty()) {
            let id = self.order.ids[index];
            let (info, flags) = (self.order.number(id), (self.format.table[id].flags & elf::SHF_GROUP).into());
            let header = SectionHeader { link: symbol_table, info, flags, entry_size, ..of_kind(kind) };
            self.table(&[prefix.as_bytes(), &sections[id.index()].name].concat(), &table.bytes, header);
        }

        // This table holds its own name, which `table` is about to add.
        let names = [&self.section_names.bytes[..], b".shstrtab\0"].concat();
        self.table(b".shstrtab", &names, of_kind(elf::SHT_STRTAB));
    }

    /// Lists the group's members, now that their relocation tables have numbers too.
    fn group(&mut self, group: SectionGroup) {
        let (offset, link) = (self.file.align(size_of::<u32>()).len(), self.symbol_table());
        self.file.u32(elf::GRP_COMDAT);
        for (header, number) in self.headers.iter().zip(0..) {
            if header.flags & u64::from(elf::SHF_GROUP) != 0 {
                self.file.u32(number);
            }
        }
        let (size, info) = (self.file.len() - offset, self.symbols.of_symbol(group.signature));
        let header = &mut self.headers[self.order.number(group.section) as usize];
        *header = SectionHeader { offset, size, link, info, ..*header };
    }

    fn headers(&mut self) {
        // Numbers that are too large for the file's header go into the null section's.
        let (count, is_wide) = (self.headers.len() as u32, self.file.is_wide);
        let (mut section_header_count, mut section_of_names) = (count as u16, (count - 1) as u16);
        if count >= elf::SHN_LORESERVE.into() {
            (self.headers[0].size, self.headers[0].link) = (count.into(), count - 1);
            (section_header_count, section_of_names) = (0, elf::SHN_XINDEX);
        }

        let section_headers_offset = self.file.align(8).len();
        for header in &self.headers {
            self.file.record(header);
        }

        let header = FileHeader {
            magic: elf::ELFMAG,
            class: if is_wide { elf::ELFCLASS64 } else { elf::ELFCLASS32 },
            byte_order: elf::ELFDATA2LSB,
            header_version: elf::EV_CURRENT,
            os_abi: self.format.os_abi,
            kind: elf::ET_REL,
            machine: if self.format.abi == Abi::I386 { elf::EM_386 } else { elf::EM_X86_64 },
            version: elf::EV_CURRENT.into(),
            section_headers_offset,
            size: self.file.size_of(&FileHeader::default()) as u16,
            section_header_size: self.file.size_of(&SectionHeader::default()) as u16,
            section_header_count,
            section_of_names,
            ..Default::default()
        };
        self.file.fill_in(0, &ByteBuffer::new(is_wide).record(&header).bytes);
    }
}
