//! What a jump or call to a label of its own section is made of. Only the distance differs from one to the next.

use super::{Encoded, EncodingMode, InstructionSite, encode};
use crate::expr::Address;
use crate::isa::Mnemonic;
use crate::module::{Base, SectionId};
use crate::parse::instruction::{OperandKind, ResolvedInstruction};

#[derive(Clone, Copy)]
pub(crate) struct BranchOpcodes {
    /// For a target in its reach, unless the branch has only one form.
    pub short: Option<BranchOpcode>,
    pub near: BranchOpcode,
}

/// All that comes before the distance.
#[derive(Clone, Copy)]
pub(crate) struct BranchOpcode {
    bytes: [u8; 4],
    length: u8,
    /// That of the distance.
    pub width: u8,
}

impl BranchOpcodes {
    /// Asks the encoder. `None` if this is no branch, or one that draws a message.
    pub fn of(mnemonic: Mnemonic, mode: EncodingMode) -> Option<Self> {
        let (section, mut encoded) = (SectionId(0), Encoded::default());
        let mut instruction =
            ResolvedInstruction { mnemonic: Some(mnemonic), operand_count: 1, ..ResolvedInstruction::default() };
        let target = Address { base: Some(Base::Section(section)), ..Address::constant(0) };
        instruction.operands[0].kind = OperandKind::Immediate(target);
        let mut opcode = |force_near| {
            let setting = InstructionSite { mode, section: Some(section), offset: 0, late: None, force_near };
            encode(&instruction, &setting, &mut encoded).ok()?;
            BranchOpcode::of(&encoded)
        };
        let (short, near) = (opcode(false)?, opcode(true)?);
        Some(BranchOpcodes { short: encoded.jump.map(|_| short), near })
    }
}

impl BranchOpcode {
    fn of(encoded: &Encoded) -> Option<Self> {
        let ([field], []) = (encoded.fields(), &*encoded.warnings) else { return None };
        let mut opcode = BranchOpcode { bytes: [0; 4], length: field.offset, width: field.width };
        let length = usize::from(field.offset);
        opcode.bytes.get_mut(..length)?.copy_from_slice(&encoded.bytes()[..length]);
        (field.is_branch && usize::from(opcode.size()) == encoded.bytes().len()).then_some(opcode)
    }

    /// That of the whole instruction.
    pub fn size(self) -> u8 {
        self.length + self.width
    }

    /// The instruction is the first [`size`](Self::size) of these bytes.
    pub fn with_distance(self, distance: i64) -> [u8; 16] {
        (u128::from(u32::from_le_bytes(self.bytes)) | (distance as u128) << (8 * self.length)).to_le_bytes()
    }
}
