//! Finds the symbol that a relocation is to name, and checks what symbol tables cannot hold.

use super::error::ObjectError;
use crate::diagnostic::{Problem, WarningClass};
use crate::format::Environment;
use crate::format::error::{show, warning};
use crate::module::{Binding, Place, Relocation, SectionId, Symbol, SymbolId};

/// The offset from its target that the source wrote for a field. In `dd x - $` that has `$` taken off.
pub(super) fn written_offset(relocation: &Relocation) -> i64 {
    relocation.addend.wrapping_add(relocation.anchor)
}

/// Symbols by their section, `None` for constants, and their offset.
pub(super) struct SymbolsByAddress(Vec<(Option<SectionId>, u64, SymbolId)>);

impl SymbolsByAddress {
    pub fn new(symbols: &[Symbol], is_wanted: impl Fn(&Symbol) -> bool) -> Self {
        let entry = |(symbol, index): (&Symbol, u32)| match symbol.place {
            Place::Section(id, offset) if is_wanted(symbol) => Some((Some(id), offset as u64, SymbolId(index))),
            Place::Constant(value) if is_wanted(symbol) => Some((None, value as u64, SymbolId(index))),
            _ => None,
        };
        let mut entries: Vec<_> = symbols.iter().zip(0..).filter_map(entry).collect();
        entries.sort_unstable();
        SymbolsByAddress(entries)
    }

    /// The nearest symbol at or before `offset`, with its own offset.
    ///
    /// As in NASM, the last to be defined wins a tie, and a negative offset counts as past the end.
    pub fn before(&self, section: Option<SectionId>, offset: i64) -> Option<(SymbolId, i64)> {
        let count = self.0.partition_point(|entry| (entry.0, entry.1) <= (section, offset as u64));
        self.0[..count].last().filter(|entry| entry.0 == section).map(|entry| (entry.2, entry.1 as i64))
    }

    /// The symbol that is exactly at `offset`.
    pub fn at(&self, section: Option<SectionId>, offset: i64) -> Option<(SymbolId, i64)> {
        self.before(section, offset).filter(|found| found.1 == offset)
    }
}

/// Warns of exported symbols that do not reach other objects as they are. A local constant may be cut: no one reads it.
pub(super) fn check_exports(symbols: &[Symbol], is_wide: bool, environment: &mut dyn Environment) {
    for symbol in symbols.iter().filter(|symbol| symbol.binding == Binding::Global) {
        let name = || show(&symbol.name);
        let value = match symbol.place {
            Place::Constant(value) | Place::Section(_, value) => value,
            Place::Common(size) => size as i64,
            Place::External => continue,
            Place::Alias(..) => {
                environment.report(symbol.origin, warning(ObjectError::ExportedAlias { name: name() }));
                continue;
            }
        };
        if !is_wide && !matches!(value >> 32, 0 | -1) {
            let cause = ObjectError::SymbolCut { name: name() };
            environment.report(symbol.origin, Problem::warning(WarningClass::NumberOverflow, cause));
        }
    }
}
