//! The pieces that Mach-O's linker may drop or move apart. A distance from one to another needs a relocation.

use crate::expr::{Meaning, Symbols};
use crate::module::{Base, SectionId};
use crate::sort::SortRarely;

/// Where each subsection starts, in order.
#[derive(Default)]
pub(crate) struct Subsections(Vec<(SectionId, i64)>);

impl Subsections {
    /// As in NASM, only a label that is `global` or `static` starts one.
    pub fn at_declared_labels(symbols: &Symbols) -> Self {
        let declared = symbols.all().iter().filter(|symbol| symbol.declaration.is_some());
        let start = |meaning| match meaning {
            Some(Meaning { base: Some(Base::Section(section)), offset, .. }) => Some((section, offset)),
            _ => None,
        };
        let mut starts: Vec<_> = declared.filter_map(|symbol| start(symbol.meaning)).collect();
        starts.sort_rarely(|&item| item);
        Subsections(starts)
    }

    pub fn separate(&self, section: SectionId, first: i64, second: i64) -> bool {
        let index = |offset| self.0.partition_point(|&start| start <= (section, offset));
        index(first) != index(second)
    }
}
