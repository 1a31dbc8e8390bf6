//! Sets of labels, which is how the analysis knows where a jump through a register or a table can go.

use super::map::Map;
use crate::layout::{Pointer, Spot};
use crate::sort::SortRarely;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct LabelSet(u32);

pub(super) struct Labels {
    /// Each in order. Once it has been asked for, the set that its tables name comes with it.
    sets: Map<Vec<Spot>, Option<Option<LabelSet>>>,
    /// Where the module has a symbol, in order. A table reaches from its own to the next.
    symbols: Vec<Spot>,
    /// In the order of their places.
    pointers: Vec<Pointer>,
    /// How many labels have been copied, for the budget.
    pub work: usize,
}

impl Labels {
    pub fn new(symbols: Vec<Spot>, mut pointers: Vec<Pointer>) -> Self {
        pointers.sort_rarely(|pointer| pointer.from);
        Labels { sets: Map::default(), symbols, pointers, work: 0 }
    }

    pub fn set_of(&mut self, spots: Vec<Spot>) -> LabelSet {
        self.work += spots.len();
        LabelSet(self.sets.add(in_order(spots), None) as u32)
    }

    pub fn spots(&self, set: LabelSet) -> &[Spot] {
        &self.sets.entries[set.0 as usize].0
    }

    pub fn union(&mut self, first: LabelSet, second: LabelSet) -> LabelSet {
        if first == second { first } else { self.set_of([self.spots(first), self.spots(second)].concat()) }
    }

    /// The labels that the tables at `tables` name, if there are any.
    pub fn entries(&mut self, tables: LabelSet) -> Option<LabelSet> {
        if let Some(known) = self.sets.entries[tables.0 as usize].1 {
            return known;
        }
        let mut named = Vec::new();
        for &table in self.spots(tables) {
            let end = self.symbols.get(self.symbols.partition_point(|&symbol| symbol <= table));
            for pointer in &self.pointers[self.pointers.partition_point(|pointer| pointer.from < table)..] {
                if pointer.from.section != table.section || end.is_some_and(|&end| pointer.from >= end) {
                    break;
                }
                named.push(pointer.to);
            }
        }
        let entries = (!named.is_empty()).then(|| self.set_of(named));
        self.sets.entries[tables.0 as usize].1 = Some(entries);
        entries
    }
}

/// Each spot once, from first to last.
pub(super) fn in_order(mut spots: Vec<Spot>) -> Vec<Spot> {
    if spots.len() > 1 {
        spots.sort_rarely(|&spot| spot);
        spots.dedup();
    }
    spots
}
