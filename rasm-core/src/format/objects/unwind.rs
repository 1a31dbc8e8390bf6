//! Unwind tables as ordinary sections with relocations, for a format to add.

use std::collections::BTreeMap;

use crate::format::Environment;
use crate::frames::{Dialect, EhFrame, Fragment, Frames};
use crate::layout::Spot;
use crate::module::{Base, Module, Place, Relocation, RelocationKind, Section, SectionId, SectionKind};

fn section(name: &[u8], alignment: u64, bytes: Vec<u8>, environment: &dyn Environment) -> Section {
    let empty = Section::new(name, SectionKind::Constants, alignment, environment.origin());
    Section { size: bytes.len() as u64, bytes, ..empty }
}

/// `None` if there are no frames to describe.
pub(super) fn eh_frame(
    name: &[u8],
    dialect: Dialect,
    module: &Module,
    environment: &dyn Environment,
) -> Option<Section> {
    let frames = environment.frames()?;
    // Apple's linkers take each symbol to start a function, and look for an entry of its own.
    let labels = module.symbols.iter().filter(|_| dialect == Dialect::MachO).filter_map(|symbol| match symbol.place {
        Place::Section(section, offset) => Some(Spot { section, offset: offset as u64 }),
        _ => None,
    });
    let mut breaks: Vec<Spot> = labels.collect();
    breaks.sort();
    breaks.dedup();

    let EhFrame { bytes, references, width, alignment } = EhFrame::new(frames, dialect, &breaks);
    let blank = Relocation { kind: RelocationKind::Relative, ..super::generated_field(width, environment) };
    let relocations = references.into_iter().map(|(offset, spot)| refer(&blank, offset, spot)).collect();
    Some(Section { relocations, ..section(name, alignment, bytes, environment) })
}

fn refer(blank: &Relocation, offset: u64, to: Spot) -> Relocation {
    Relocation { offset, target: Some(Base::Section(to.section)), addend: to.offset as i64, ..blank.clone() }
}

/// The fragments of each section of code.
pub(super) fn by_section(frames: &Frames) -> impl Iterator<Item = &[Fragment]> {
    frames.fragments.chunk_by(|first, second| first.section == second.section)
}

/// The `.xdata` and the `.pdata` for fragments of one section. The first is to be the module's section `xdata_id`.
pub(super) fn windows(fragments: &[Fragment], xdata_id: SectionId, environment: &dyn Environment) -> [Section; 2] {
    let [mut xdata, mut pdata] = [b".xdata", b".pdata"].map(|name| section(name, 4, Vec::new(), environment));
    let blank = super::generated_field(4, environment);
    let add_entry = |table: &mut Section, section, [start, end, info]: [u64; 3]| {
        for (section, offset) in [(section, start), (section, end), (xdata_id, info)] {
            table.relocations.push(refer(&blank, table.bytes.len() as u64, Spot { section, offset }));
            table.bytes.extend([0; 4]);
        }
    };
    xdata.bytes.extend(Fragment::EMPTY);
    let mut written = BTreeMap::from([(&Fragment::EMPTY[..], 0)]);
    for fragment in fragments {
        let info = *written.entry(&fragment.info).or_insert_with(|| {
            let (offset, parent) = (xdata.bytes.len() as u64, fragments[0].start);
            xdata.bytes.extend(&fragment.info);
            if fragment.is_chained {
                add_entry(&mut xdata, fragment.section, [parent, parent + 1, 0]);
            }
            offset
        });
        add_entry(&mut pdata, fragment.section, [fragment.start, fragment.end, info]);
    }
    [xdata, pdata].map(|table| Section { size: table.bytes.len() as u64, ..table })
}
