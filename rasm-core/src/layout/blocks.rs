//! The blocks that a sweep is inside of: stretches that a late number repeats or leaves out.
//!
//! A sweep goes through each block once, so its offsets are those of one copy. What the other copies add, or a missing
//! one takes away, goes into the late part of the position.

use std::collections::HashMap;

use crate::embed::Block;
use crate::expr::{Binary, BlockId, Expr, Graph, Location, Node, Number};
use crate::module::SymbolId;
use crate::parse::Count;
use crate::source::Origin;

/// A line whose effect depends on a late number.
pub(crate) struct LateItem {
    pub action: LateAction,
    pub origin: Origin,
}

pub(crate) enum LateAction {
    If(Expr),
    IfNot(Expr),
    Else,
    Repeat(Count),
    Close,
    /// A `%error` inside a block.
    Error(String),
    AlignSection(Expr),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Copies {
    /// A count of 0 or 1.
    AtMostOne(Number),
    Any(Number),
}

struct Open {
    id: BlockId,
    copies: Copies,
    /// The position before it.
    outside: Location,
    /// The late part of the position at its start.
    inside: Number,
    guard: Number,
}

#[derive(Default)]
pub(super) struct Blocks {
    open: Vec<Open>,
    opened: u32,
    /// For each label in a block, whether that block is there. Like a label's value, it outlives the sweep.
    guards: HashMap<SymbolId, Number>,
}

impl Blocks {
    pub fn begin_sweep(&mut self) {
        self.open.clear();
        self.opened = 0;
    }

    /// Whether all the open blocks are there.
    pub fn guard(&self) -> Number {
        self.open.last().map_or(Number::TRUE, |block| block.guard)
    }

    pub fn guard_of(&self, label: SymbolId) -> Number {
        self.guards.get(&label).copied().unwrap_or(Number::TRUE)
    }

    pub fn note_label(&mut self, label: SymbolId) {
        if let Some(block) = self.open.last() {
            self.guards.insert(label, block.guard);
        }
    }

    pub fn is_open(&self, id: BlockId) -> bool {
        self.open.iter().any(|block| block.id == id)
    }

    pub fn open(&mut self, copies: Copies, here: &mut Location, graph: &mut Graph) {
        let (id, outside) = (BlockId(self.opened), *here);
        self.opened += 1;
        let (Copies::AtMostOne(count) | Copies::Any(count)) = copies;
        if let Copies::Any(_) = copies {
            let drift = graph.intern(Node::Drift(id));
            here.late = graph.add(here.late.into(), drift).late;
        }
        let guard = graph.binary(Binary::LogicalAnd, self.guard(), count);
        self.open.push(Open { id, copies, outside, inside: here.late.into(), guard });
    }

    /// Closes a `%if`, and opens the block that is there when that is not.
    pub fn switch(&mut self, here: &mut Location, graph: &mut Graph) -> Option<Block> {
        let block = self.close(here, graph)?;
        let otherwise = graph.subtract(Number::TRUE, block.count);
        self.open(Copies::AtMostOne(otherwise), here, graph);
        Some(block)
    }

    pub fn close(&mut self, here: &mut Location, graph: &mut Graph) -> Option<Block> {
        let Open { id, copies, outside, inside, .. } = self.open.pop()?;
        let (Copies::AtMostOne(count) | Copies::Any(count)) = copies;
        let once = here.offset.wrapping_sub(outside.offset);
        let stride = graph.subtract(here.late.into(), inside).plus(once);
        here.late = outside.late;
        if stride != 0.into() {
            // A drift stays outside the shift, so that a field's value stays linear in it.
            let before = graph.split_drift(outside.late.into())?.first;
            let size = graph.binary(Binary::Multiply, count, stride);
            // With no copies, it does not matter if their size divides by zero.
            let size = if stride.late.is_some() { graph.select(count, size, 0.into()) } else { size };
            let after = graph.add(before, size.plus(once.wrapping_neg()));
            let boundary =
                padded_boundary(count, outside, graph).filter(|_| self.open.is_empty() && stride == 1.into());
            let congruence = boundary.map(|boundary| (boundary, here.offset.wrapping_neg().rem_euclid(boundary)));
            let shift = graph.define_shift(id, after, congruence);
            let drift = graph.subtract(outside.late.into(), before);
            here.late = graph.add(drift, shift).late;
        }
        Some(Block { id, start: outside.offset as u64, end: here.offset as u64, count, stride })
    }
}

/// The boundary, if `count` is the padding that `align` asks for at `start`.
fn padded_boundary(count: Number, start: Location, graph: &mut Graph) -> Option<i64> {
    let &Node::Binary(Binary::Modulo, _, boundary) = graph.node(count.late?) else { return None };
    let excess = graph.binary(Binary::Modulo, Number { constant: start.offset, late: start.late }, boundary);
    let gap = graph.subtract(boundary, excess);
    let is_padding = graph.binary(Binary::Modulo, gap, boundary) == count;
    boundary.known().filter(|&boundary| is_padding && boundary > 0 && (boundary as u64).is_power_of_two())
}
