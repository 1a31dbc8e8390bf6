//! Finds the symbol that a relocation is to name, and checks what symbol tables cannot hold.

use std::ops::RangeInclusive;

use super::error::ObjectError;
use crate::diagnostic::{Problem, WarningClass};
use crate::format::Environment;
use crate::format::error::{show, warning};
use crate::module::{Binding, Place, Relocation, SectionId, Symbol, SymbolId};
use crate::source::Origin;

/// The offset from its target that the source wrote for a field. In `dd x - $` that has `$` taken off.
pub(super) fn written_offset(relocation: &Relocation) -> i64 {
    relocation.addend.wrapping_add(relocation.anchor)
}

impl Symbol {
    /// A symbol that the source did not write.
    pub(super) fn new(name: Vec<u8>, binding: Binding, place: Place, origin: Origin) -> Self {
        Symbol { name, binding, place, attributes: None, element_size: None, function_size: None, origin }
    }
}

/// Whether `word` says what a symbol stands for, as in `global f:function`. A portable source says so in every format.
pub(super) fn is_type(word: &[u8]) -> bool {
    matches!(&word.to_ascii_lowercase()[..], b"function" | b"data" | b"object")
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

    /// The nearest symbol at or before `offset`, with its own offset. As in NASM, a negative offset is past the end.
    pub fn before(&self, section: Option<SectionId>, offset: i64) -> Option<(SymbolId, i64)> {
        let entries = &self.0[..self.0.partition_point(|entry| entry.0 <= section)];
        let entries = &entries[entries.partition_point(|entry| entry.0 < section)..];
        let first = entries.partition_point(|entry| entry.1 < offset as u64);
        let last = entries.partition_point(|entry| entry.1 <= offset as u64).checked_sub(1)?;
        let (_, offset, symbol) = entries[if first < last { break_tie(first..=last, entries.len()) } else { last }];
        Some((symbol, offset as i64))
    }

    /// The symbol that is exactly at `offset`.
    pub fn at(&self, section: Option<SectionId>, offset: i64) -> Option<(SymbolId, i64)> {
        self.before(section, offset).filter(|found| found.1 == offset)
    }
}

/// Which of several symbols at one address NASM names, by their positions among the `count` of their section.
///
/// Any would link the same. NASM's search tree reaches the odd positions first, from the top down, after one near the end.
fn break_tie(tied: RangeInclusive<usize>, count: usize) -> usize {
    let root = count.saturating_sub([3, 4, 3, 2][count % 4]);
    if count > 2 && tied.contains(&root) { root } else { (tied.end() - 1) | 1 }
}

/// Warns of exported symbols that do not reach other objects as they are. A local constant may be cut: no one reads it.
pub(super) fn check_exports(symbols: &[Symbol], is_wide: bool, environment: &mut dyn Environment) {
    for symbol in symbols.iter().filter(|symbol| symbol.binding == Binding::Global) {
        let value = match symbol.place {
            Place::Constant(value) | Place::Section(_, value) => value,
            Place::Common(size) => size as i64,
            Place::External | Place::Segment => continue,
            Place::Alias(..) => {
                environment.report(symbol.origin, warning(ObjectError::ExportedAlias { name: show(&symbol.name) }));
                continue;
            }
        };
        if !is_wide {
            check_narrow_value(symbol, value, environment);
        }
    }
}

/// Warns if a symbol's `value` does not fit a 32-bit field.
pub(super) fn check_narrow_value(symbol: &Symbol, value: i64, environment: &mut dyn Environment) {
    if !matches!(value >> 32, 0 | -1) {
        let cause = ObjectError::SymbolCut { name: show(&symbol.name) };
        environment.report(symbol.origin, Problem::warning(WarningClass::NumberOverflow, cause));
    }
}

/// Reports a table of `count` symbols that a relocation's 24 bits cannot number.
pub(super) fn check_symbol_count(count: usize, environment: &mut dyn Environment) {
    let most = 1 << 24;
    if count > most {
        environment.report(environment.origin(), Problem::error(ObjectError::TooManySymbols { most }));
    }
}
