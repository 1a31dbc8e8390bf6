//! What selection needs to know about an instruction, worked out once.

use super::{EncodingMode, address};
use crate::diagnostic::Problem;
use crate::expr::{Address, Certainty};
use crate::isa::{Bank, Bits, Class, MOST_OPERANDS, Prefix, Register};
use crate::options::Optimization;
use crate::parse::instruction::{Memory, Modifiers, OperandKind, ResolvedInstruction};

/// An instruction to encode in a mode.
pub(super) struct EncodingRequest<'a> {
    pub instruction: &'a ResolvedInstruction,
    pub mode: &'a EncodingMode,
    /// For each operand, a bit for each [`Class`] that it belongs to.
    pub classes: [u64; MOST_OPERANDS],
    pub address_bits: Bits,
    pub has_prefixes: bool,
    /// Some operand has a decorator or a keyword other than a size.
    pub is_decorated: bool,
    /// A vector register above 15 is named, which only EVEX can do.
    pub has_high_vector: bool,
    /// A general-purpose register above 15 is named, which takes REX2 or EVEX.
    pub has_high_general: bool,
    /// Such a register or `{rex2}` is named, so that even an old form needs APX.
    pub names_apx: bool,
}

macro_rules! classes {
    ($($class:ident)|*) => { const { 0 $(| 1 << Class::$class as u8)* } };
}

impl<'a> EncodingRequest<'a> {
    pub fn new(instruction: &'a ResolvedInstruction, mode: &'a EncodingMode) -> Result<Self, Problem> {
        let mut request = EncodingRequest {
            instruction,
            mode,
            classes: [0; MOST_OPERANDS],
            address_bits: mode.bits,
            has_prefixes: !instruction.prefixes.are_absent(),
            is_decorated: false,
            has_high_vector: false,
            has_high_general: false,
            names_apx: false,
        };
        if let Some(prefix) = instruction.prefixes.address_size {
            request.address_bits =
                address::prefixed_bits(prefix, mode.bits).map_err(|error| error.at(instruction.pos))?;
        }
        let mut index = 0;
        while index < instruction.operand_count {
            let operand = &instruction.operands[index];
            let Modifiers { marks, mask, zeroing, broadcast, group, strict, .. } = operand.modifiers;
            request.is_decorated |= marks | mask | broadcast | group | zeroing as u8 != 0;
            request.classes[index] = match &operand.kind {
                OperandKind::Register(register) => {
                    request.note(*register);
                    register_classes(*register)
                }
                OperandKind::Immediate(value) => {
                    immediate_classes(value, !strict && !matches!(mode.optimization, Optimization::None))
                }
                OperandKind::Memory(memory) => match request.memory_classes(memory) {
                    Ok(classes) => classes,
                    Err(problem) => return Err(problem.at(operand.pos)),
                },
            };
            index += 1;
        }
        request.names_apx = request.has_high_general || matches!(instruction.prefixes.scheme, Some(Prefix::Rex2));
        Ok(request)
    }

    pub fn asks_for_apx(&self) -> bool {
        let prefixes = &self.instruction.prefixes;
        self.has_high_general || prefixes.scheme.or(prefixes.no_flags).or(prefixes.zero_upper).is_some()
    }

    #[inline(always)]
    fn note(&mut self, register: Register) {
        if register.number >= 16 {
            self.has_high_general |= register.is_general();
            self.has_high_vector |= register.is_vector();
        }
    }

    fn memory_classes(&mut self, memory: &Memory) -> Result<u64, Problem> {
        self.address_bits = address::bits(memory, self.instruction.prefixes.address_size, self.mode.bits)?;
        if let Some(base) = memory.base {
            self.note(base);
        }
        if let Some(index) = memory.index {
            self.note(index);
        }
        Ok(match (memory.base, memory.index) {
            (_, Some(Register { bank: Bank::Xmm, .. })) => classes!(XmmIndexed),
            (_, Some(Register { bank: Bank::Ymm, .. })) => classes!(YmmIndexed),
            (_, Some(Register { bank: Bank::Zmm, .. })) => classes!(ZmmIndexed),
            (None, None) if address::is_offset(memory, self.address_bits, self.mode) => classes!(Memory | Offset),
            _ => classes!(Memory),
        })
    }
}

fn register_classes(register: Register) -> u64 {
    const SEGMENTS: &[u64] =
        &[classes!(Es), classes!(Cs), classes!(Ss), classes!(Ds), classes!(Fs), classes!(Gs), 0, 0];
    match (register.bank, register.number) {
        (Bank::Byte, 0) => classes!(R8 | Al),
        (Bank::Byte, 1) => classes!(R8 | Cl),
        (Bank::Byte | Bank::HighByte, _) => classes!(R8),
        (Bank::Word, 0) => classes!(R16 | Ax),
        (Bank::Word, 1) => classes!(R16 | Cx),
        (Bank::Word, 2) => classes!(R16 | Dx),
        (Bank::Word, _) => classes!(R16),
        (Bank::Dword, 0) => classes!(R32 | Eax),
        (Bank::Dword, 1) => classes!(R32 | R32ButEax | Ecx),
        (Bank::Dword, 2) => classes!(R32 | R32ButEax | Edx),
        (Bank::Dword, _) => classes!(R32 | R32ButEax),
        (Bank::Qword, 0) => classes!(R64 | Rax),
        (Bank::Qword, 1) => classes!(R64 | Rcx),
        (Bank::Qword, _) => classes!(R64),
        (Bank::Segment, number) => classes!(Segment) | SEGMENTS[number as usize],
        (Bank::Control, _) => classes!(Control),
        (Bank::Debug, _) => classes!(Debug),
        (Bank::Test, _) => classes!(Test),
        (Bank::X87, 0) => classes!(X87 | St0),
        (Bank::X87, _) => classes!(X87),
        (Bank::Mmx, _) => classes!(Mmx),
        (Bank::Xmm, 0) => classes!(Xmm | Xmm0),
        (Bank::Xmm, _) => classes!(Xmm),
        (Bank::Ymm, _) => classes!(Ymm),
        (Bank::Zmm, _) => classes!(Zmm),
        (Bank::Mask, _) => classes!(Mask),
        (Bank::Bound, _) => classes!(Bound),
        (Bank::Tile, _) => classes!(Tile),
    }
}

fn immediate_classes(value: &Address, may_shrink: bool) -> u64 {
    let number = match value.as_constant() {
        Some(number) => number,
        // A value that is not known yet is taken to fit the shortest form, as 1 does.
        None if may_shrink && matches!(value.certainty, Certainty::Unknown) => 1,
        None => return classes!(Immediate),
    };
    let mut classes = if number == 1 { classes!(Immediate | One) } else { classes!(Immediate) };
    if may_shrink {
        classes |= if number as i16 == number as i8 as i16 { classes!(ByteInWord) } else { 0 };
        classes |= if number as i32 == number as i8 as i32 { classes!(ByteInDword) } else { 0 };
        classes |= if number == number as i32 as i64 { classes!(SignedDword) } else { 0 };
        classes |= if number == number as u32 as i64 { classes!(UnsignedDword) } else { 0 };
    }
    classes
}
