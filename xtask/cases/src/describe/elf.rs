//! The facts about an ELF object.

use object::read::elf::{ElfFile, ElfSymbol, FileHeader, SectionHeader, Sym};
use object::{Endianness, Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget, Result, elf};

use super::{Facts, SectionFacts, constant, name, sentence, unless_zero};

/// The sections that only describe others.
const TABLES: [elf::SectionType; 5] =
    [elf::SHT_SYMTAB, elf::SHT_STRTAB, elf::SHT_RELA, elf::SHT_REL, elf::SHT_SYMTAB_SHNDX];

pub(super) fn facts<'data, Elf: FileHeader<Endian = Endianness>>(file: &ElfFile<'data, Elf>) -> Result<Facts<'data>> {
    let (endian, header) = (file.endian(), file.elf_header());
    let machine = header.e_machine(endian);
    let header = sentence(&[
        if file.is_64() { "elf64" } else { "elf32" }.into(),
        constant(header.e_type(endian), "ET_"),
        constant(machine, "EM_"),
        unless_zero("osabi", header.e_ident().os_abi.0.into()),
        unless_zero("abi-version", header.e_ident().abi_version.into()),
    ]);
    let mut facts = Facts { header, ..Facts::default() };

    for section in file.sections() {
        let raw = section.elf_section_header();
        if TABLES.contains(&raw.sh_type(endian)) {
            continue;
        }
        let mut relocations = Vec::new();
        for (offset, relocation) in section.relocations() {
            let RelocationFlags::Elf { r_type } = relocation.flags() else { continue };
            let kind = elf::machine_names(machine).r.name(r_type).map_or_else(|| format!("{r_type:#x}"), String::from);
            let target = match relocation.target() {
                RelocationTarget::Symbol(index) => symbol_name(file, &file.symbol_by_index(index)?)?,
                _ => "nothing".into(),
            };
            let addend =
                if relocation.has_implicit_addend() { "".into() } else { format!("{:+}", relocation.addend()) };
            relocations.push((offset, format!("{kind} {target}{addend}")));
        }
        let attributes = sentence(&[
            constant(raw.sh_type(endian), "SHT_"),
            constant(raw.sh_flags(endian), "SHF_"),
            format!("align {} size {:#x}", section.align().max(1), section.size()),
            unless_zero("entry-size", raw.sh_entsize(endian).into()),
        ]);
        let name = name(section.name_bytes()?);
        facts.sections.push(SectionFacts { name, attributes, bytes: section.data()?, relocations });
    }

    for symbol in file.symbols() {
        let raw = symbol.elf_symbol();
        if ![elf::STT_SECTION, elf::STT_FILE].contains(&raw.st_type()) && !symbol.name_bytes()?.is_empty() {
            facts.symbols.push(sentence(&[
                format!(
                    "{} = {}+{:#x}",
                    symbol_name(file, &symbol)?,
                    home(file, &symbol)?,
                    raw.st_value(endian).into()
                ),
                constant(raw.st_bind(), "STB_"),
                constant(raw.st_type(), "STT_").replace("notype", ""),
                constant(raw.st_visibility(), "STV_").replace("default", ""),
                unless_zero("size", symbol.size()),
            ]));
        }
    }
    Ok(facts)
}

fn symbol_name<Elf: FileHeader>(file: &ElfFile<Elf>, symbol: &ElfSymbol<Elf>) -> Result<String> {
    if symbol.elf_symbol().st_type() == elf::STT_SECTION { home(file, symbol) } else { symbol.name_bytes().map(name) }
}

fn home<Elf: FileHeader>(file: &ElfFile<Elf>, symbol: &ElfSymbol<Elf>) -> Result<String> {
    match symbol.section_index() {
        Some(index) => file.section_by_index(index)?.name_bytes().map(name),
        None => Ok(constant(symbol.elf_symbol().st_shndx(file.endian()), "SHN_")),
    }
}
