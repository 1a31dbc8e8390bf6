//! The record with all that has a settled size summed up, for a program that needs many sweeps.
//!
//! A jump sees the previous sweep's value of a label ahead, so a change early in a long source takes dozens of sweeps
//! to die down. Those go over labels and jumps alone, and give each label the value that the whole record would.

use super::item::{JumpSizing, Sizing};
use super::sweep::Sweep;
use super::{Item, Replay, relax};
use crate::expr::Scope;
use crate::module::SymbolId;
use crate::source::Origin;

pub(super) struct Outline(Vec<Stop>);

/// Where a sweep has something to do, `gap` bytes after the stop before.
enum Stop {
    Label { gap: u32, symbol: SymbolId, origin: Origin },
    Jump { gap: u32, target: SymbolId, short_size: u8, near_size: u8 },
    Other { gap: u32, item: u32 },
}

impl Outline {
    pub fn new(items: &[Item], scope: &Scope) -> Outline {
        // A label stays in its section, so only its offset needs to be followed. Other symbols can go anywhere.
        let mut is_label = vec![None; scope.symbols.all().len()];
        for item in items {
            match *item {
                Item::Label { symbol, .. } => _ = is_label[symbol.index()].get_or_insert(true),
                Item::Equ(ref equ) => is_label[equ.symbol.index()] = Some(false),
                Item::Common { symbol, .. } | Item::Segment { symbol, .. } => is_label[symbol.index()] = Some(false),
                _ => {}
            }
        }
        let (mut stops, mut gap) = (Vec::new(), 0_u32);
        for (entry, item) in items.iter().zip(0..) {
            let is_last = item as usize + 1 == items.len();
            let widened = settled_size(entry).and_then(|size| gap.checked_add(size.try_into().ok()?));
            if let (Some(widened), false) = (widened, is_last) {
                gap = widened;
                continue;
            }
            stops.push(match *entry {
                Item::Label { symbol, origin } => Stop::Label { gap, symbol, origin },
                Item::Branch(branch) => match (branch.sizing, scope.programs.symbol(branch.target).0) {
                    (Sizing::Jump(JumpSizing { short_size, near_size, .. }), target)
                        if is_label[target.index()] == Some(true) =>
                    {
                        Stop::Jump { gap, target, short_size, near_size }
                    }
                    _ => Stop::Other { gap, item },
                },
                _ => Stop::Other { gap, item },
            });
            gap = 0;
        }
        Outline(stops)
    }

    #[inline(never)]
    pub fn replay(&self, items: &mut [Item], sweep: &mut Sweep, scope: &mut Scope) -> Replay {
        let mut replay = Replay::Complete;
        for stop in &self.0 {
            match *stop {
                Stop::Label { gap, symbol, origin } => {
                    sweep.cursor.advance(gap as u64);
                    if scope.symbols.move_label(symbol, sweep.cursor.here.offset) {
                        sweep.note_change(symbol, origin);
                    }
                }
                Stop::Jump { gap, target, short_size, near_size } => {
                    sweep.cursor.advance(gap as u64);
                    let target = scope.symbols.get(target).meaning.map_or(0, |label| label.offset);
                    let is_short = relax::reaches(sweep.cursor.here.offset, short_size, target);
                    sweep.cursor.advance(if is_short { short_size } else { near_size } as u64);
                }
                Stop::Other { gap, item } => {
                    sweep.cursor.advance(gap as u64);
                    if let Replay::Stale = sweep.replay(&mut items[item as usize], scope) {
                        replay = Replay::Stale;
                    }
                }
            }
        }
        replay
    }
}

/// The size of an item that a sweep only steps over.
fn settled_size(item: &Item) -> Option<u64> {
    let fixed = |sizing| if let Sizing::Fixed(size) = sizing { Some(size.into()) } else { None };
    match item {
        Item::Bytes(length) => Some(*length as u64),
        Item::Data(data) => data.fixed_size,
        Item::Instruction(instruction) => fixed(instruction.sizing),
        Item::Branch(branch) => fixed(branch.sizing),
        Item::External(_) | Item::Line(_) | Item::ElementSize(_) => Some(0),
        _ => None,
    }
}
