//! What an expression comes to.

use super::{NodeId, Number};
use crate::isa::Register;
use crate::module::{Base, SymbolId};

/// What follows `wrt`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wrt {
    /// The index of one of the format's special targets.
    Special(u8),
    /// As in [`Base::Segment`].
    Segment(SymbolId),
}

/// How much of a value is known on this pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Certainty {
    #[default]
    Known,
    /// The expression names symbols that have no value yet, but they cancel out, as in `b - a`.
    Cancelled,
    /// The value depends on a symbol that has no value yet.
    Unknown,
}

/// A number, or a distance from an address that only a linker knows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Address {
    pub offset: i64,
    pub base: Option<Base>,
    /// The part of the offset that is known only after assembly.
    pub late: Option<NodeId>,
    /// The start of the current section is subtracted, as in `elsewhere - $`.
    pub self_relative: bool,
    pub wrt: Option<Wrt>,
    pub certainty: Certainty,
}

impl Address {
    pub fn constant(offset: i64) -> Self {
        Address { offset, base: None, late: None, self_relative: false, wrt: None, certainty: Certainty::Known }
    }

    /// The value, if it is a plain number that is known.
    pub fn as_constant(&self) -> Option<i64> {
        let plain = self.base.is_none() && self.late.is_none() && !self.self_relative && self.wrt.is_none();
        (plain && self.certainty != Certainty::Unknown).then_some(self.offset)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RegisterTerm {
    pub register: Register,
    /// Never zero.
    pub scale: i64,
}

/// What the way a sum was written says about which register is the base of an address.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum BaseHint {
    #[default]
    None,
    /// This register was written first, unscaled.
    Base(Register),
    /// This register was written first, and multiplied.
    Index(Register),
    /// Two like terms, constants included, were summed to something other than zero, which loses the written order.
    Summed,
}

/// An address plus at most two scaled registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Value {
    pub address: Address,
    /// In the order written; the second is only set if the first is.
    pub registers: [Option<RegisterTerm>; 2],
    pub hint: BaseHint,
}

impl Value {
    pub fn of(address: Address) -> Self {
        Value { address, registers: [None, None], hint: BaseHint::None }
    }

    pub fn unknown() -> Self {
        Value::of(Address { certainty: Certainty::Unknown, ..Address::default() })
    }

    /// The value, if it is a plain number that is known.
    pub fn as_constant(&self) -> Option<i64> {
        if self.registers[0].is_some() { None } else { self.address.as_constant() }
    }

    /// The value, if it is a plain number, known or late.
    pub fn as_number(&self) -> Option<Number> {
        let constant = Value { address: Address { late: None, ..self.address }, ..*self }.as_constant()?;
        Some(Number { constant, late: self.address.late })
    }
}
