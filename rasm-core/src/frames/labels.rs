//! Sets of labels, which is how the analysis knows where a jump through a register or a table can go.

use std::collections::BTreeMap;

use crate::layout::{Pointer, Spot};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct LabelSet(u32);

pub(super) struct Labels {
    /// Each in order.
    sets: Vec<Vec<Spot>>,
    ids: BTreeMap<Vec<Spot>, LabelSet>,
    /// Where the module has a symbol, in order. A table reaches from its own to the next.
    symbols: Vec<Spot>,
    /// In the order of their places.
    pointers: Vec<Pointer>,
    entries: BTreeMap<LabelSet, Option<LabelSet>>,
    /// How many labels have been copied, for the budget.
    pub work: usize,
}

impl Labels {
    pub fn new(symbols: Vec<Spot>, mut pointers: Vec<Pointer>) -> Self {
        pointers.sort_by_key(|pointer| pointer.from);
        Labels { sets: Vec::new(), ids: BTreeMap::new(), symbols, pointers, entries: BTreeMap::new(), work: 0 }
    }

    pub fn set_of(&mut self, mut spots: Vec<Spot>) -> LabelSet {
        self.work += spots.len();
        spots.sort();
        spots.dedup();
        *self.ids.entry(spots).or_insert_with_key(|spots| {
            self.sets.push(spots.clone());
            LabelSet(self.sets.len() as u32 - 1)
        })
    }

    pub fn spots(&self, set: LabelSet) -> &[Spot] {
        &self.sets[set.0 as usize]
    }

    pub fn union(&mut self, first: LabelSet, second: LabelSet) -> LabelSet {
        if first == second { first } else { self.set_of([self.spots(first), self.spots(second)].concat()) }
    }

    /// The labels that the tables at `tables` name, if there are any.
    pub fn entries(&mut self, tables: LabelSet) -> Option<LabelSet> {
        if let Some(&known) = self.entries.get(&tables) {
            return known;
        }
        let mut named = Vec::new();
        for &table in self.spots(tables) {
            let end = self.symbols.get(self.symbols.partition_point(|&symbol| symbol <= table));
            let rest = &self.pointers[self.pointers.partition_point(|pointer| pointer.from < table)..];
            let is_inside = |from: Spot| from.section == table.section && end.is_none_or(|&end| from < end);
            named.extend(rest.iter().take_while(|pointer| is_inside(pointer.from)).map(|pointer| pointer.to));
        }
        let entries = (!named.is_empty()).then(|| self.set_of(named));
        self.entries.insert(tables, entries);
        entries
    }
}
