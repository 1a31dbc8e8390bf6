//! Lays out the file: its header, the sections' contents, relocations and symbols, then the section headers.

use object::elf;

use super::error::ElfError;
use super::symbol::SymbolTable;
use super::{Abi, Elf, relocation};
use crate::diagnostic::{Problem, WarningClass};
use crate::format::objects::buffer::Buffer;
use crate::format::objects::narrow;
use crate::format::objects::symbols::{SymbolsByAddress, check_exports};
use crate::format::objects::table::{FileOrder, check_narrow_end, check_narrow_file};
use crate::format::{Environment, field};
use crate::module::{Base, Binding, Module, Relocation, RelocationKind, Section};

#[derive(Default)]
struct SectionHeader {
    name: u32,
    kind: u32,
    flags: u32,
    offset: u64,
    size: u64,
    link: u32,
    info: u32,
    alignment: u64,
    entry_size: u64,
}

struct Writer<'a> {
    format: &'a Elf,
    order: FileOrder,
    symbols: SymbolTable,
    globals: SymbolsByAddress,
    file: Buffer,
    headers: Vec<SectionHeader>,
    section_names: Buffer,
}

pub(super) fn object(format: &Elf, module: &Module, environment: &mut dyn Environment) -> Vec<u8> {
    let is_wide = format.abi.is_wide();
    check_exports(&module.symbols, is_wide, environment);
    let order = format.table.file_order();
    let mut writer = Writer {
        format,
        symbols: SymbolTable::new(format, &module.symbols, &order, environment),
        globals: SymbolsByAddress::new(&module.symbols, |symbol| symbol.binding == Binding::Global),
        order,
        file: Buffer { bytes: vec![0; if is_wide { 64 } else { 52 }], is_wide },
        headers: vec![SectionHeader::default()],
        section_names: Buffer { bytes: vec![0], is_wide },
    };
    let relocations = writer.contents(&module.sections, environment);
    writer.tables(&module.sections, relocations);
    writer.headers();
    if !is_wide {
        check_narrow_file(writer.file.len(), environment);
    }
    writer.file.bytes
}

impl Writer<'_> {
    /// Writes the module's sections, and gives the relocation table of each.
    fn contents(&mut self, sections: &[Section], environment: &mut dyn Environment) -> Vec<Buffer> {
        let mut tables = Vec::new();
        for id in self.order.ids.clone() {
            let (section, header) = (&sections[id.index()], self.format.table[id]);
            if !self.file.is_wide {
                check_narrow_end(section, section.size.max(section.alignment).max(header.entry_size), environment);
            }
            let (offset, _) = self.file.align(16).append(&section.bytes);
            let mut table = Buffer::new(self.file.is_wide);
            for relocation in &section.relocations {
                if let Err(problem) = self.relocate(relocation, offset as usize, &mut table, environment) {
                    environment.report(relocation.origin, problem);
                }
            }
            tables.push(table);
            self.headers.push(SectionHeader {
                name: self.section_names.add_name(&section.name),
                kind: header.kind,
                flags: header.flags,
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
        table: &mut Buffer,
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
            Some(Base::External(id)) => self.symbols.of_symbol(id),
        };
        let info = u64::from(symbol) << if abi.is_wide() { 32 } else { 8 } | u64::from(entry.kind);
        table.address(relocation.offset).address(info);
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

    fn tables(&mut self, sections: &[Section], relocations: Vec<Buffer>) {
        let header =
            |kind, link, info, entry_size| SectionHeader { kind, link, info, entry_size, ..Default::default() };
        let address_size = u64::from(self.file.address_size());
        let symbol_table = self.headers.len() as u32;

        let entries = std::mem::take(&mut self.symbols.entries);
        let entry_size = if self.file.is_wide { 24 } else { 16 };
        let symbols = header(elf::SHT_SYMTAB, symbol_table + 1, self.symbols.local_count, entry_size);
        self.table(b".symtab", &entries.bytes, symbols);
        let names = std::mem::take(&mut self.symbols.names);
        self.table(b".strtab", &names.bytes, header(elf::SHT_STRTAB, 0, 0, 0));
        if symbol_table > elf::SHN_LORESERVE.into() {
            let numbers = std::mem::take(&mut self.symbols.large_section_numbers);
            self.table(b".symtab_shndx", &numbers.bytes, header(elf::SHT_SYMTAB_SHNDX, symbol_table, 0, 4));
        }

        let (prefix, kind, fields) =
            if self.format.abi == Abi::I386 { (".rel", elf::SHT_REL, 2) } else { (".rela", elf::SHT_RELA, 3) };
        for (index, table) in relocations.iter().enumerate().filter(|(_, table)| !table.bytes.is_empty()) {
            let name = [prefix.as_bytes(), &sections[self.order.ids[index].index()].name].concat();
            self.table(&name, &table.bytes, header(kind, symbol_table, index as u32 + 1, fields * address_size));
        }

        // This table holds its own name, which `table` is about to add.
        let names = [&self.section_names.bytes[..], b".shstrtab\0"].concat();
        self.table(b".shstrtab", &names, header(elf::SHT_STRTAB, 0, 0, 0));
    }

    fn headers(&mut self) {
        // Numbers that are too large for the file's header go into the null section's.
        let (count, is_wide) = (self.headers.len() as u32, self.file.is_wide);
        let (mut short_count, mut names) = (count as u16, (count - 1) as u16);
        if count >= elf::SHN_LORESERVE.into() {
            (self.headers[0].size, self.headers[0].link) = (count.into(), count - 1);
            (short_count, names) = (0, elf::SHN_XINDEX);
        }

        let offset = self.file.align(8).len();
        for header in &self.headers {
            self.file.u32(header.name).u32(header.kind).address(header.flags.into()).address(0);
            self.file.address(header.offset).address(header.size).u32(header.link).u32(header.info);
            self.file.address(header.alignment).address(header.entry_size);
        }

        let class = if is_wide { elf::ELFCLASS64 } else { elf::ELFCLASS32 };
        let machine = if self.format.abi == Abi::I386 { elf::EM_386 } else { elf::EM_X86_64 };
        let (own_size, header_size) = if is_wide { (64, 64) } else { (52, 40) };
        let mut header = Buffer::new(is_wide);
        header.put(&elf::ELFMAG).put(&[class, elf::ELFDATA2LSB, elf::EV_CURRENT, self.format.os_abi]).align(16);
        header.u16(elf::ET_REL).u16(machine).u32(elf::EV_CURRENT.into());
        // No entry point, no program headers and no flags.
        header.address(0).address(0).address(offset).u32(0);
        header.u16(own_size).u16(0).u16(0).u16(header_size).u16(short_count).u16(names);
        self.file.fill_in(0, &header.bytes);
    }
}
