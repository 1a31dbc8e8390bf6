//! The facts about a COFF object.

use object::read::coff::{CoffFile, CoffSymbol, Symbol};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol, Result, pe};

use super::{Facts, SectionFacts, constant, name, sentence, unless_zero};

pub(super) fn facts(data: &[u8]) -> Result<Facts<'_>> {
    let file: CoffFile = CoffFile::parse(data)?;
    let machine = file.coff_header().machine.get(LittleEndian);
    let mut facts = Facts { header: format!("coff {}", constant(machine, "IMAGE_FILE_MACHINE_")), ..Facts::default() };

    for section in file.sections() {
        let mut relocations = Vec::new();
        for relocation in section.coff_relocations()? {
            let kind = relocation.typ.get(LittleEndian);
            let kind = pe::machine_names(machine).rel.name(kind).map_or(format!("{kind:#x}"), |name| name.1.into());
            let symbol = file.symbol_by_index(relocation.symbol())?;
            let target = if names_section(&symbol) { home(&file, &symbol)? } else { name(symbol.name_bytes()?) };
            let offset = relocation.virtual_address.get(LittleEndian).into();
            relocations.push((offset, format!("{} {target}", kind.trim_start_matches("IMAGE_REL_"))));
        }
        let raw = section.coff_section();
        let flags = constant(raw.characteristics.get(LittleEndian), "IMAGE_SCN_");
        let attributes = format!("{flags} size {:#x}", raw.size_of_raw_data.get(LittleEndian));
        let name = name(section.name_bytes()?);
        facts.sections.push(SectionFacts { name, attributes, bytes: section.data()?, relocations });
    }

    for symbol in file.symbols() {
        let raw = symbol.coff_symbol();
        if names_section(&symbol) {
            facts.symbols.extend(comdat(&file, &symbol)?);
        } else if raw.storage_class() != pe::IMAGE_SYM_CLASS_FILE && symbol.name_bytes()? != b".absolut" {
            facts.symbols.push(sentence(&[
                format!("{} = {}+{:#x}", name(symbol.name_bytes()?), home(&file, &symbol)?, raw.value()),
                constant(raw.storage_class(), "IMAGE_SYM_CLASS_"),
                unless_zero("type", raw.typ().0.into()),
            ]));
        }
    }
    Ok(facts)
}

fn names_section(symbol: &CoffSymbol) -> bool {
    symbol.coff_symbol().has_aux_section() && symbol.section_index().is_some()
}

fn home(file: &CoffFile, symbol: &CoffSymbol) -> Result<String> {
    match symbol.section_index() {
        Some(index) => file.section_by_index(index)?.name_bytes().map(name),
        None => Ok(constant(symbol.coff_symbol().section_number(), "IMAGE_SYM_")),
    }
}

/// How the linker chooses among copies of the section that `symbol` names, if it is a COMDAT.
fn comdat(file: &CoffFile, symbol: &CoffSymbol) -> Result<Option<String>> {
    let Some(index) = symbol.section_index() else { return Ok(None) };
    let flags = file.section_by_index(index)?.coff_section().characteristics.get(LittleEndian);
    if !flags.contains(pe::IMAGE_SCN_LNK_COMDAT) {
        return Ok(None);
    }
    let record = file.coff_symbol_table().aux_section(symbol.index())?;
    Ok(Some(sentence(&[
        format!("{} comdat {}", home(file, symbol)?, constant(record.selection, "IMAGE_COMDAT_SELECT_")),
        unless_zero("with section", record.number.get(LittleEndian).into()),
        unless_zero("checksum", record.check_sum.get(LittleEndian).into()),
    ])))
}
