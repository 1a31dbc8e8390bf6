//! The facts about a Mach-O object.

use object::read::macho::{MachHeader, MachOFile, Nlist, Section};
use object::{Endianness, Object, ObjectSection, ObjectSymbol, Result, SymbolIndex, macho};

use super::{Facts, SectionFacts, constant, name, sentence, unless_zero};

pub(super) fn facts<'data, Mach: MachHeader<Endian = Endianness>>(
    file: &MachOFile<'data, Mach>,
) -> Result<Facts<'data>> {
    let (endian, header) = (file.endian(), file.macho_header());
    let processor = header.cputype(endian);
    let header = sentence(&[
        format!("mach-o {} {}", constant(header.filetype(endian), "MH_"), constant(processor, "CPU_TYPE_")),
        unless_zero("flags", header.flags(endian).0.into()),
    ]);
    let mut facts = Facts { header, ..Facts::default() };

    for section in file.sections() {
        let mut relocations = Vec::new();
        for relocation in section.macho_relocations()? {
            if relocation.r_scattered(endian, processor) {
                let info = relocation.scattered_info(endian);
                relocations.push((info.r_address.into(), format!("{info:?}")));
                continue;
            }
            let info = relocation.info(endian);
            let target = match info.r_extern {
                true => name(file.symbol_by_index(SymbolIndex(info.r_symbolnum as usize))?.name_bytes()?),
                false => format!("section {}", info.r_symbolnum),
            };
            let kind = macho::machine_names(processor).reloc.name(info.r_type);
            let text = sentence(&[
                kind.map_or_else(|| format!("{:#x}", info.r_type), String::from),
                format!("width {}", 1 << info.r_length),
                if info.r_pcrel { "relative" } else { "" }.into(),
                target,
            ]);
            relocations.push((info.r_address.into(), text));
        }
        let raw = section.macho_section();
        let (address, size) = (section.address(), section.size());
        facts.sections.push(SectionFacts {
            name: format!("{},{}", name(raw.segment_name()), name(raw.name())),
            attributes: format!(
                "{} align {} address {address:#x} size {size:#x}",
                constant(raw.flags(endian), "S_ATTR_"),
                section.align()
            ),
            bytes: section.data()?,
            relocations,
        });
    }

    for symbol in file.symbols() {
        let raw = symbol.macho_symbol();
        facts.symbols.push(sentence(&[
            format!(
                "{} = {:#x} {}",
                name(symbol.name_bytes()?),
                raw.n_value(endian).into(),
                constant(raw.n_type(), "N_")
            ),
            unless_zero("in section", raw.n_sect().into()),
            unless_zero("description", raw.n_desc(endian).0.into()),
        ]));
    }
    Ok(facts)
}
