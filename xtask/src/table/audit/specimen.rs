//! Machine code made straight from a row, so that the rows that the assembler never picks are judged too.

use iced_x86::Register;

use crate::table::encoding::ModRm;
use crate::table::operand::Operand;
use crate::table::row::Row;
use crate::table::vocabulary::{Class, Immediate, Scheme, Trait, Width, place};

/// One instruction of a row, with another register in each place. Its address has no base.
pub struct Specimen<'a> {
    pub row: &'a Row,
    pub bits: u32,
    /// An operand that can be a register or memory is memory.
    pub prefers_memory: bool,
}

impl Specimen<'_> {
    pub fn is_memory(&self, operand: &Operand) -> bool {
        operand.is_memory() && (self.prefers_memory || operand.registers == Class::Nothing)
    }

    /// The whole register that a register operand names, or is part of.
    pub fn register(&self, operand: &Operand) -> Register {
        let first = match operand.registers.family() {
            Class::Segment => Register::ES,
            Class::Control => Register::CR0,
            Class::Debug => Register::DR0,
            Class::Test => Register::TR0,
            Class::X87 => Register::ST0,
            Class::Mmx => Register::MM0,
            Class::Xmm | Class::Ymm | Class::Zmm => Register::ZMM0,
            Class::Mask => Register::K0,
            Class::Bound => Register::BND0,
            Class::Tile => Register::TMM0,
            _ => Register::RAX,
        };
        first + u32::from(self.number(operand))
    }

    /// The vector register that indexes the address, if any.
    pub fn vector_index(&self) -> Option<u8> {
        let is_indexed = |operand: &Operand| (Class::XmmIndexed..=Class::ZmmIndexed).contains(&operand.others);
        self.row.operands.iter().any(is_indexed).then_some(7)
    }

    /// Where it can, this is a register that no instruction uses implicitly.
    fn number(&self, operand: &Operand) -> u8 {
        let low = match operand.registers {
            Class::Cl | Class::Cx | Class::Ecx | Class::Rcx | Class::Cs => return 1,
            Class::Dx | Class::Edx | Class::Ss => return 2,
            Class::Ds => return 3,
            Class::Fs => return 4,
            Class::Gs => return 5,
            _ if !operand.needs_place() => return 0,
            _ if operand.role == place::INDEX => return 5,
            _ if operand.role & place::RM != 0 => 1,
            _ if operand.role & place::REG != 0 => 2,
            _ if operand.role & place::VVVV != 0 => 4,
            _ => 5,
        };
        let has_sixteen = matches!(operand.registers, Class::Xmm | Class::Ymm | Class::Zmm)
            || (Class::R8..=Class::R32ButEax).contains(&operand.registers);
        if has_sixteen && self.bits == 64 { low + 8 } else { low }
    }

    fn number_in(&self, place: u8) -> Option<u8> {
        let mut registers =
            self.row.operands.iter().filter(|operand| operand.needs_place() && !self.is_memory(operand));
        registers.find(|operand| operand.role & place != 0).map(|operand| self.number(operand))
    }

    fn address_bits(&self) -> u32 {
        match self.row.encoding.address_width {
            Width::Word => 16,
            Width::Dword => 32,
            // VIA's multiplier works with no other size.
            _ if self.row.mnemonic == "montmul" => 32,
            _ => self.bits,
        }
    }

    pub fn bytes(&self) -> Vec<u8> {
        let encoding = &self.row.encoding;
        let mut bytes = self.prefixes();
        let mut opcode = encoding.bytes.clone();
        *opcode.last_mut().expect("a row has an opcode") += self.number_in(place::OPCODE).unwrap_or(0) & 7;
        bytes.push(opcode[0]);
        bytes.extend(self.address());
        bytes.extend(&opcode[1..]);
        if self.row.traits.contains(&Trait::Detour) {
            // A detour is two instructions, and its facts are those of the first.
            return bytes;
        }
        bytes.extend(self.number_in(place::IS4).map(|number| number << 4));
        let operand_bytes = if encoding.operand_width == Width::Word { 2 } else { 4 };
        for immediate in &encoding.immediates {
            let length = match immediate {
                Immediate::Segment if encoding.immediates.len() == 1 => operand_bytes + 2,
                Immediate::Word | Immediate::Segment => 2,
                Immediate::Dword | Immediate::SignedDword => 4,
                Immediate::Qword => 8,
                Immediate::OperandSized | Immediate::NearBranch => operand_bytes,
                _ => 1,
            };
            bytes.extend(&2_u64.to_le_bytes()[..length]);
        }
        bytes
    }

    /// All that comes before the opcode.
    fn prefixes(&self) -> Vec<u8> {
        let encoding = &self.row.encoding;
        let mut bytes = Vec::new();
        bytes.extend((self.address_bits() != self.bits).then_some(0x67));
        let high = |place| self.number_in(place).unwrap_or(0) >> 3;
        let rxb = high(place::REG) << 2 | high(place::RM) | high(place::OPCODE);
        let w_vvvv_pp = encoding.w << 7 | (!self.number_in(place::VVVV).unwrap_or(0) & 15) << 3 | encoding.prefix;
        let rxb_map = !rxb << 5 | encoding.map;
        match encoding.scheme {
            Scheme::Vex => bytes.extend([0xC4, rxb_map, w_vvvv_pp | encoding.vector_length << 2]),
            Scheme::Xop => bytes.extend([0x8F, rxb_map, w_vvvv_pp | encoding.vector_length << 2]),
            Scheme::Evex => {
                let mask = u8::from(self.vector_index().is_some());
                bytes.extend([0x62, rxb_map | 0x10, w_vvvv_pp | 4, encoding.vector_length << 5 | 8 | mask]);
            }
            Scheme::Legacy => {
                bytes.extend((encoding.operand_width == Width::Word).then_some(0x66));
                bytes.extend(self.row.traits.contains(&Trait::Repeats).then_some(0xF3));
                bytes.extend([None, Some(0x66), Some(0xF3), Some(0xF2)][usize::from(encoding.prefix)]);
                let rex = u8::from(encoding.operand_width == Width::Qword) << 3 | rxb;
                bytes.extend((rex != 0).then_some(0x40 | rex));
                bytes.extend([&[][..], &[0x0F], &[0x0F, 0x38], &[0x0F, 0x3A]][usize::from(encoding.map)]);
            }
        }
        bytes
    }

    /// ModR/M, SIB and the displacement.
    fn address(&self) -> Vec<u8> {
        let memory = self.row.operands.iter().find(|operand| self.is_memory(operand));
        let reg = match self.row.encoding.mod_rm {
            ModRm::Absent => return vec![0; memory.map_or(0, |_| self.address_bits() as usize / 8)],
            ModRm::Register => (self.number_in(place::REG).unwrap_or(0) & 7) << 3,
            ModRm::Digit(digit) => digit << 3,
        };
        match (memory, self.address_bits()) {
            (None, _) => vec![0xC0 | reg | self.number_in(place::RM).unwrap_or(0) & 7],
            (Some(_), 16) => vec![reg | 6, 0, 0],
            (Some(_), _) => {
                let index = self.vector_index().or(self.number_in(place::INDEX));
                vec![reg | 4, index.unwrap_or(4) << 3 | 5, 0, 0, 0, 0]
            }
        }
    }
}
