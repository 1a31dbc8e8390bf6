//! The record with all that has a settled size summed up, for a program that needs many sweeps.
//!
//! A jump sees the previous sweep's value of a label ahead, so a change early in a long source takes dozens of sweeps
//! to die down. Those go over the *stops* alone: the jumps, and whatever else may still change its size. Between two
//! stops lies a *run* of settled size, and a label is a fixed distance into its run. So a sweep only updates where
//! each run starts, in place and in order, which gives each label the history that the whole record would.

use super::item::{JumpSizing, KnownSize};
use super::sweep::Sweep;
use super::{Item, Replay, relax};
use crate::expr::Scope;
use crate::module::SymbolId;
use crate::source::Origin;

pub(super) struct Outline {
    /// Each ends the run of the same index, which has this size.
    stops: Vec<(u32, Stop)>,
    /// The offset of each run in its section.
    starts: Vec<i64>,
    labels: Vec<OutlinedLabel>,
    /// Some stop may look a label up in the symbol table. If none does, the table can wait for the last sweep.
    reads_symbols: bool,
}

enum Stop {
    Jump { target: RunOffset, short_size: u8, near_size: u8 },
    Other { item: u32, labels_before: u32 },
}

#[derive(Clone, Copy, Default)]
struct RunOffset {
    run: u32,
    distance: u32,
}

impl RunOffset {
    #[inline(always)]
    fn in_section(self, starts: &[i64]) -> i64 {
        starts[self.run as usize].wrapping_add(self.distance as i64)
    }
}

struct OutlinedLabel {
    symbol: SymbolId,
    origin: Origin,
    place: RunOffset,
    /// Its value on the latest sweep.
    offset: i64,
}

impl Outline {
    pub fn new(items: &[Item], scope: &Scope) -> Outline {
        let is_label = plain_labels(items, scope);
        let mut outline = Outline { stops: Vec::new(), starts: vec![0], labels: Vec::new(), reads_symbols: false };
        let (mut places, mut jumps, mut size) = (vec![RunOffset::default(); is_label.len()], Vec::new(), 0_u32);
        for (item, index) in items.iter().zip(0..) {
            let run = outline.stops.len();
            if let Item::Label { symbol, origin } = *item
                && let (true, Some(meaning)) = (is_label[symbol.index()], scope.symbols.get(symbol).meaning)
            {
                let place = RunOffset { run: run as u32, distance: size };
                places[symbol.index()] = place;
                outline.starts[run] = meaning.offset.wrapping_sub(size.into());
                outline.labels.push(OutlinedLabel { symbol, origin, place, offset: meaning.offset });
                continue;
            }
            if let Some(larger) = settled_size(item).and_then(|added| size.checked_add(added.try_into().ok()?)) {
                size = larger;
                continue;
            }
            let stop = match jump_to_symbol(item, scope) {
                Some((target, JumpSizing { short_size, near_size, .. })) if is_label[target.index()] => {
                    jumps.push((run, target));
                    Stop::Jump { target: RunOffset::default(), short_size, near_size }
                }
                _ => {
                    outline.reads_symbols |= !matches!(item, Item::Section(_) | Item::Warnings(_));
                    Stop::Other { item: index, labels_before: outline.labels.len() as u32 }
                }
            };
            outline.stops.push((std::mem::take(&mut size), stop));
            outline.starts.push(0);
        }
        for (run, symbol) in jumps {
            if let (_, Stop::Jump { target, .. }) = &mut outline.stops[run] {
                *target = places[symbol.index()];
            }
        }
        outline
    }

    #[inline(never)]
    pub fn replay(&mut self, items: &mut [Item], sweep: &mut Sweep, scope: &mut Scope) -> Replay {
        let (mut replay, mut here, mut labels_moved) = (Replay::Complete, sweep.cursor.here.offset, 0);
        for run in 0..self.stops.len() {
            here = here.wrapping_add(self.stops[run].0 as i64);
            match self.stops[run].1 {
                Stop::Jump { target, short_size, near_size } => {
                    let is_short = relax::reaches(here, short_size, target.in_section(&self.starts));
                    here = here.wrapping_add(std::hint::select_unpredictable(is_short, short_size, near_size) as i64);
                }
                Stop::Other { item, labels_before } => {
                    self.move_labels(labels_moved, labels_before as usize, sweep, scope);
                    (labels_moved, sweep.cursor.here.offset) = (labels_before as usize, here);
                    if let Replay::Stale = sweep.replay(&mut items[item as usize], scope) {
                        replay = Replay::Stale;
                    }
                    here = sweep.cursor.here.offset;
                }
            }
            self.starts[run + 1] = here;
        }
        self.move_labels(labels_moved, self.labels.len(), sweep, scope);
        replay
    }

    fn move_labels(&mut self, first: usize, end: usize, sweep: &mut Sweep, scope: &mut Scope) {
        for label in &mut self.labels[first..end] {
            let offset = label.place.in_section(&self.starts);
            if offset != label.offset {
                label.offset = offset;
                sweep.note_change(label.symbol, label.origin);
                if self.reads_symbols {
                    scope.symbols.move_label(label.symbol, offset);
                }
            }
        }
    }

    /// Brings the symbol table up to date.
    pub fn publish(&self, scope: &mut Scope) {
        for label in &self.labels {
            scope.symbols.move_label(label.symbol, label.offset);
        }
    }
}

/// For each symbol, whether one label defines it and nothing else does. That stays in its section, so only its offset
/// needs to be followed.
fn plain_labels(items: &[Item], scope: &Scope) -> Vec<bool> {
    let mut is_plain = vec![false; scope.symbols.all().len()];
    let mut is_defined = is_plain.clone();
    for item in items {
        let symbol = match *item {
            Item::Label { symbol, .. } | Item::Common { symbol, .. } | Item::Segment { symbol, .. } => symbol,
            Item::Equ(ref equ) => equ.symbol,
            _ => continue,
        };
        is_plain[symbol.index()] = matches!(item, Item::Label { .. }) && !is_defined[symbol.index()];
        is_defined[symbol.index()] = true;
    }
    is_plain
}

fn jump_to_symbol(item: &Item, scope: &Scope) -> Option<(SymbolId, JumpSizing)> {
    let Item::Branch(branch) = item else { return None };
    let KnownSize::Jump(sizing) = branch.sizing else { return None };
    Some((scope.programs.symbol(branch.target).0, sizing))
}

/// The size of an item that a sweep only steps over.
fn settled_size(item: &Item) -> Option<u64> {
    let fixed = |sizing| if let KnownSize::Fixed(size) = sizing { Some(size.into()) } else { None };
    match item {
        Item::Bytes(length) => Some(*length as u64),
        Item::Data(data) => data.fixed_size,
        Item::Instruction(instruction) => fixed(instruction.sizing),
        Item::Branch(branch) => fixed(branch.sizing),
        Item::External(_) | Item::Line(_) | Item::ElementSize(_) => Some(0),
        _ => None,
    }
}
