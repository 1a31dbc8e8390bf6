//! An instruction whose operands have values: what the parser hands to the encoder.

use crate::expr::{Address, BaseHint};
use crate::isa::{MOST_OPERANDS, Mnemonic, Prefixes, Register};
use crate::source::Pos;

#[derive(Clone, Debug)]
pub(crate) struct ResolvedInstruction {
    pub prefixes: Prefixes,
    /// `None` for a line of prefixes alone.
    pub mnemonic: Option<Mnemonic>,
    pub pos: Pos,
    pub operand_count: usize,
    pub operands: [Operand; MOST_OPERANDS],
}

impl Default for ResolvedInstruction {
    fn default() -> Self {
        const UNUSED: Operand =
            Operand { kind: OperandKind::Register(Register::AL), modifiers: Modifiers::NONE, pos: Pos(0) };
        let operands = [UNUSED; MOST_OPERANDS];
        ResolvedInstruction { prefixes: Prefixes::NONE, mnemonic: None, pos: Pos(0), operand_count: 0, operands }
    }
}

impl ResolvedInstruction {
    pub fn operands(&self) -> &[Operand] {
        &self.operands[..self.operand_count]
    }

    pub fn has_memory(&self) -> bool {
        self.operands().iter().any(Operand::is_memory)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Operand {
    pub kind: OperandKind,
    pub modifiers: Modifiers,
    pub pos: Pos,
}

impl Operand {
    pub fn is_memory(&self) -> bool {
        matches!(self.kind, OperandKind::Memory(_))
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum OperandKind {
    Register(Register),
    Immediate(Address),
    Memory(Memory),
}

/// The keywords and decorators around an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Modifiers {
    /// The size keyword in bytes, or 0.
    pub size: u8,
    /// [`mark`](crate::isa::mark) bits.
    pub marks: u8,
    pub strict: bool,
    /// The number of the mask register, or 0.
    pub mask: u8,
    pub zeroing: bool,
    /// The `N` of `{1toN}`, or 0.
    pub broadcast: u8,
    /// The number of the rounding mode, if the marks say that there is one.
    pub rounding: u8,
    /// The `N` of a register group written `zmm4+N`, or 0.
    pub group: u8,
}

impl Modifiers {
    pub const NONE: Modifiers =
        Modifiers { size: 0, marks: 0, strict: false, mask: 0, zeroing: false, broadcast: 0, rounding: 0, group: 0 };
}

/// An address in memory, as it was written.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Memory {
    pub base: Option<Register>,
    pub index: Option<Register>,
    pub scale: i64,
    pub displacement: Address,
    pub hint: BaseHint,
    pub style: AddressStyle,
}

impl Memory {
    /// An address that has no registers yet.
    pub fn at(displacement: Address, hint: BaseHint, style: AddressStyle) -> Self {
        Memory { base: None, index: None, scale: 0, displacement, hint, style }
    }
}

/// The keywords inside an address's brackets.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AddressStyle {
    /// The size of the displacement in bytes, or 0.
    pub displacement_size: u8,
    /// `Some(true)` for `rel` and `Some(false)` for `abs`.
    pub relative: Option<bool>,
    pub no_split: bool,
    /// The address names `fs` or `gs`, so `default rel` passes it by.
    pub thread_local: bool,
}

impl AddressStyle {
    pub const PLAIN: AddressStyle =
        AddressStyle { displacement_size: 0, relative: None, no_split: false, thread_local: false };
}
