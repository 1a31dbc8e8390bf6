//! What is kept of an instruction once it is encoded, for the analysis of frames.

use super::Encoded;
use crate::expr::Address;
use crate::isa::{Bits, Form, MOST_OPERANDS, Mnemonic, Prefixes, Register};
use crate::parse::instruction::{OperandKind, ResolvedInstruction};

#[derive(Clone, Copy)]
pub(crate) struct Recorded {
    pub mnemonic: Mnemonic,
    pub form: Form,
    pub bits: Bits,
    pub length: u8,
    pub prefixes: Prefixes,
    /// One for each of the form's slots.
    pub operands: [Given; MOST_OPERANDS],
    /// Of the first operand that is a number.
    pub immediate: Address,
    /// Of the operand in memory.
    pub displacement: Address,
    /// A mask register chooses what is written.
    pub is_masked: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Given {
    Register(Register),
    Memory { base: Option<Register>, index: Option<Register> },
    Immediate { is_zero: bool },
}

impl Recorded {
    /// `None` for a line of prefixes alone.
    pub fn new(instruction: &ResolvedInstruction, bits: Bits, encoded: &Encoded) -> Option<Self> {
        let mut recorded = Recorded {
            mnemonic: instruction.mnemonic?,
            form: encoded.form?,
            bits,
            length: encoded.bytes().len() as u8,
            prefixes: instruction.prefixes,
            operands: [Given::Immediate { is_zero: true }; MOST_OPERANDS],
            immediate: Address::constant(0),
            displacement: Address::constant(0),
            is_masked: false,
        };
        let mut index = instruction.operand_count;
        while index > 0 {
            index -= 1;
            let operand = &instruction.operands[index];
            recorded.is_masked |= operand.modifiers.mask != 0;
            recorded.operands[index] = match &operand.kind {
                OperandKind::Register(register) => Given::Register(*register),
                OperandKind::Immediate(value) => {
                    recorded.immediate = *value;
                    Given::Immediate { is_zero: value.as_constant() == Some(0) }
                }
                OperandKind::Memory(memory) => {
                    recorded.displacement = memory.displacement;
                    if memory.style.displacement_size == 1 {
                        recorded.displacement.offset = (memory.displacement.offset as i8).into();
                    }
                    Given::Memory { base: memory.base, index: memory.index }
                }
            };
        }
        Some(recorded)
    }
}
