//! Late numbers: those that are known only after assembly, as a Rust constant is.
//!
//! The assembler does not work such a number out, but records how to: as a node in a graph whose leaves are the
//! caller's operands. Equal nodes share an id, so a late part cancels in `b - a` as a section's base does.

use std::collections::HashMap;
use std::num::NonZeroU32;

use super::operator::{Binary, Unary};
use super::terms::combine_like_terms;
use crate::diagnostic::Problem;

causes! {
    enum LateNumberError {
        NeededNow => "the assembler needs a value here, but a Rust value is known only after assembly",
    }
}

/// The error for a late number where a known one is needed.
pub(crate) fn needed_now() -> Problem {
    Problem::error(LateNumberError::NeededNow)
        .help("it can be an operand, data, an `equ`, a count, an alignment, an `org`, or the test of a `%if`")
        .help("to give it a name, use `%define` or `equ`; to choose other things by it, use `#[cfg(…)]`")
}

/// The index of a node in a [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(NonZeroU32);

impl NodeId {
    /// The index as a number.
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// A stretch of a section that a late number repeats or leaves out, counted in the order of the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockId(pub(crate) u32);

impl BlockId {
    /// The count as a number.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// `constant + late`, in NASM's wrapping arithmetic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Number {
    /// The part that is known.
    pub constant: i64,
    /// The part that is not.
    pub late: Option<NodeId>,
}

impl From<i64> for Number {
    fn from(constant: i64) -> Self {
        Number { constant, late: None }
    }
}

impl From<Option<NodeId>> for Number {
    fn from(late: Option<NodeId>) -> Self {
        Number { constant: 0, late }
    }
}

impl Number {
    /// The condition that always holds.
    pub const TRUE: Number = Number { constant: 1, late: None };

    /// The value, if it has no late part.
    pub fn known(self) -> Option<i64> {
        self.late.is_none().then_some(self.constant)
    }

    /// The sum with a known number.
    pub fn plus(self, addend: i64) -> Number {
        Number { constant: self.constant.wrapping_add(addend), ..self }
    }
}

/// How a late number is worked out.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// The caller's operand with this index.
    Operand(usize),
    /// Nodes with their factors, in the order of their ids. None of them is a sum.
    Sum(Vec<(NodeId, i64)>),
    /// An operator with one operand.
    Unary(Unary, Number),
    /// An operator with two operands.
    Binary(Binary, Number, Number),
    /// `condition ? yes : no`.
    Select(Number, Number, Number),
    /// How far what follows a block lies from where it would if every block had one copy: see [`Graph::shift`].
    /// The id stays the same while sweeps change the definition, so labels settle as soon as plain ones do.
    Shift(BlockId),
    /// How far the current copy of a repeated block lies from its first.
    Drift(BlockId),
}

/// A number without the drift of the copies that it is in, and the factor of each drift.
pub(crate) struct Drifting {
    pub first: Number,
    pub drifts: Vec<(BlockId, i64)>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Shift {
    value: Number,
    /// After an `align`, its boundary and the remainder that the value leaves.
    congruence: Option<(i64, i64)>,
}

/// All late numbers of one assembly.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    nodes: Vec<Node>,
    /// For each node, whether a [`Node::Drift`] is part of it.
    drifts: Vec<bool>,
    ids: HashMap<Node, NodeId>,
    shifts: Vec<Shift>,
}

impl Graph {
    /// What an id stands for.
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }

    /// The value of a [`Node::Shift`].
    pub fn shift(&self, block: BlockId) -> Number {
        self.shifts.get(block.index()).map_or(Number::default(), |shift| shift.value)
    }

    /// The nodes that a node is worked out from.
    pub fn inputs(&self, id: NodeId) -> Vec<NodeId> {
        let numbers = match *self.node(id) {
            Node::Operand(_) | Node::Drift(_) => vec![],
            Node::Sum(ref terms) => return terms.iter().map(|term| term.0).collect(),
            Node::Unary(_, operand) => vec![operand],
            Node::Binary(_, left, right) => vec![left, right],
            Node::Select(condition, yes, no) => vec![condition, yes, no],
            Node::Shift(block) => vec![self.shift(block)],
        };
        numbers.iter().filter_map(|number| number.late).collect()
    }

    /// The nodes that `numbers` need, each after its inputs. `None` if one needs itself.
    pub fn order(&self, numbers: impl IntoIterator<Item = Number>) -> Option<Vec<NodeId>> {
        enum Visit {
            Enter(NodeId),
            Leave(NodeId),
        }
        let mut pending: Vec<Visit> = numbers.into_iter().filter_map(|it| it.late).map(Visit::Enter).collect();
        pending.reverse();
        let (mut order, mut is_done) = (Vec::new(), HashMap::new());
        while let Some(visit) = pending.pop() {
            match visit {
                Visit::Enter(id) => match is_done.get(&id) {
                    Some(true) => {}
                    Some(false) => return None,
                    None => {
                        is_done.insert(id, false);
                        pending.push(Visit::Leave(id));
                        pending.extend(self.inputs(id).into_iter().rev().map(Visit::Enter));
                    }
                },
                Visit::Leave(id) => {
                    is_done.insert(id, true);
                    order.push(id);
                }
            }
        }
        Some(order)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    pub(crate) fn intern(&mut self, node: Node) -> Number {
        if let Some(&id) = self.ids.get(&node) {
            return Some(id).into();
        }
        let id = NodeId(NonZeroU32::MIN.saturating_add(self.nodes.len() as u32));
        self.nodes.push(node.clone());
        let drifts = match node {
            Node::Drift(_) => true,
            Node::Shift(_) => false,
            _ => self.inputs(id).iter().any(|input| self.drifts[input.index()]),
        };
        self.drifts.push(drifts);
        self.ids.insert(node, id);
        Some(id).into()
    }

    pub(crate) fn define_shift(&mut self, block: BlockId, value: Number, congruence: Option<(i64, i64)>) -> Number {
        if self.shifts.len() <= block.index() {
            self.shifts.resize(block.index() + 1, Shift::default());
        }
        self.shifts[block.index()] = Shift { value, congruence };
        self.intern(Node::Shift(block))
    }

    /// A late part as nodes with their factors.
    pub(crate) fn terms(&self, late: Option<NodeId>) -> Vec<(NodeId, i64)> {
        match late.map(|id| (id, self.node(id))) {
            None => Vec::new(),
            Some((_, Node::Sum(terms))) => terms.clone(),
            Some((id, _)) => vec![(id, 1)],
        }
    }

    /// The reverse of [`Graph::terms`].
    pub(crate) fn sum(&mut self, mut terms: Vec<(NodeId, i64)>) -> Option<NodeId> {
        combine_like_terms(&mut terms);
        match terms[..] {
            [] => None,
            [(id, 1)] => Some(id),
            _ => self.intern(Node::Sum(terms)).late,
        }
    }

    /// `left + right * factor`.
    fn add_scaled(&mut self, left: Number, right: Number, factor: i64) -> Number {
        let mut terms = self.terms(left.late);
        terms.extend(self.terms(right.late).into_iter().map(|(id, scale)| (id, scale.wrapping_mul(factor))));
        Number { constant: left.constant.wrapping_add(right.constant.wrapping_mul(factor)), late: self.sum(terms) }
    }

    pub(crate) fn add(&mut self, left: Number, right: Number) -> Number {
        self.add_scaled(left, right, 1)
    }

    pub(crate) fn subtract(&mut self, left: Number, right: Number) -> Number {
        self.add_scaled(left, right, -1)
    }

    pub(crate) fn binary(&mut self, operator: Binary, left: Number, right: Number) -> Number {
        match (operator, left.known(), right.known()) {
            (Binary::Add, ..) => return self.add(left, right),
            (Binary::Subtract, ..) => return self.subtract(left, right),
            (Binary::Multiply, Some(factor), _) => return self.add_scaled(0.into(), right, factor),
            (Binary::Multiply, _, Some(factor)) => return self.add_scaled(0.into(), left, factor),
            (Binary::Modulo, None, Some(modulus)) => {
                if let Some(remainder) = self.remainder(left, modulus) {
                    return remainder.into();
                }
            }
            (_, Some(left), Some(right)) => {
                if let Ok(result) = operator.apply(left, right) {
                    return result.into();
                }
            }
            _ => {}
        }
        self.intern(Node::Binary(operator, left, right))
    }

    /// After one `align` at a late position, the padding of the next is known. That keeps its jumps short, and spares
    /// rustc a chain of operands that grows with the square of their number.
    fn remainder(&self, number: Number, modulus: i64) -> Option<i64> {
        let &Node::Shift(block) = self.node(number.late?) else { return None };
        let (boundary, remainder) = self.shifts.get(block.index())?.congruence?;
        (modulus > 0 && boundary % modulus == 0).then(|| number.constant.wrapping_add(remainder).rem_euclid(modulus))
    }

    pub(crate) fn select(&mut self, condition: Number, yes: Number, no: Number) -> Number {
        match condition.known() {
            Some(0) => no,
            Some(_) => yes,
            None => self.intern(Node::Select(condition, yes, no)),
        }
    }

    pub(crate) fn max(&mut self, left: Number, right: Number) -> Number {
        let is_greater = self.binary(Binary::Greater, left, right);
        self.select(is_greater, left, right)
    }

    /// The first multiple of `alignment`, a power of two, from `address` on.
    pub(crate) fn align(&mut self, address: Number, alignment: Number) -> Number {
        if alignment.known() == Some(1) {
            return address;
        }
        let (beyond, mask) = (self.add(address, alignment.plus(-1)), self.subtract(0.into(), alignment));
        self.binary(Binary::And, beyond, mask)
    }

    pub(crate) fn drifts(&self, number: Number) -> bool {
        number.late.is_some_and(|id| self.drifts[id.index()])
    }

    /// `None` if the number does not change by the same amount from each copy to the next.
    pub(crate) fn split_drift(&mut self, number: Number) -> Option<Drifting> {
        let (mut steady, mut drifts) = (Vec::new(), Vec::new());
        for (id, factor) in self.terms(number.late) {
            match self.node(id) {
                &Node::Drift(block) => drifts.push((block, factor)),
                _ if self.drifts[id.index()] => return None,
                _ => steady.push((id, factor)),
            }
        }
        Some(Drifting { first: Number { late: self.sum(steady), ..number }, drifts })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn like_terms_cancel_in_any_order() {
        let mut graph = Graph::default();
        let [a, b] = [0, 1].map(|index| graph.intern(Node::Operand(index)));
        let (one_way, other_way) = (graph.add(a.plus(3), b), graph.add(b, a));
        assert_eq!(graph.subtract(one_way, other_way), Number::from(3));
    }

    #[test]
    fn a_shift_that_needs_itself_has_no_order() {
        let mut graph = Graph::default();
        let operand = graph.intern(Node::Operand(0));
        let shift = graph.define_shift(BlockId(0), operand, None);
        assert_eq!(graph.order([shift]), Some([operand, shift].map(|it| it.late.unwrap()).to_vec()));
        graph.define_shift(BlockId(0), shift.plus(1), None);
        assert_eq!(graph.order([shift]), None);
    }

    #[test]
    fn a_known_remainder_is_that_of_every_value_with_it() {
        let mut graph = Graph::default();
        let shift = graph.define_shift(BlockId(0), 0.into(), Some((16, 5)));
        for (offset, value, modulus) in [(0, 5, 16), (14, 21, 8), (40, -11, 4)] {
            let plain = Binary::Modulo.apply(offset + value, modulus).unwrap();
            assert_eq!(graph.binary(Binary::Modulo, shift.plus(offset), modulus.into()), plain.into());
        }
        assert_eq!(graph.binary(Binary::Modulo, shift, 32.into()).known(), None);
    }
}
