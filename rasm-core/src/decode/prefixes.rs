//! Reads all that comes before ModR/M: legacy prefixes, REX, REX2, VEX, XOP or EVEX, the escapes and the opcode.

use super::Mode;
use super::cursor::ByteCursor;
use super::index::{MAPS, opcode_number, sign};
use crate::isa::Scheme;

/// The most bytes in an instruction.
pub(super) const LONGEST: u8 = 15;

/// The prefix that carries the higher bits of register numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Carrier {
    None,
    Rex,
    Rex2,
    Vex2,
    Vex3,
    Xop,
    Evex,
}

/// `F3` or `F2`, numbered as VEX numbers mandatory prefixes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Repeat {
    F3 = 2,
    F2 = 3,
}

/// The last byte of EVEX.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Decorators(u8);

impl Decorators {
    pub fn zeroes(self) -> bool {
        self.0 & 0x80 != 0
    }

    /// The vector length, or the rounding mode.
    pub fn length(self) -> u8 {
        self.0 >> 5 & 3
    }

    /// A broadcast, rounding, a new destination or `{zu}`.
    pub fn b(self) -> bool {
        self.0 & 0x10 != 0
    }

    pub fn mask(self) -> u8 {
        self.0 & 7
    }

    pub fn source_condition(self) -> u8 {
        self.0 & 0xF
    }
}

/// What the prefixes of an instruction say. Of two that contradict each other, the later counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct PrefixState {
    pub carrier: Carrier,
    /// The number of the segment register.
    pub segment: Option<u8>,
    pub repeat: Option<Repeat>,
    pub lock: bool,
    pub wait: bool,
    /// The sizes in bytes that hold after the prefixes.
    pub operand_size: u8,
    pub address_size: u8,
    pub decorators: Decorators,
    pub vvvv: u8,
    /// The higher bits of the numbers in reg, in SIB's index, and in r/m or SIB's base.
    pub reg: u8,
    pub index: u8,
    pub base: u8,
}

impl PrefixState {
    #[inline(always)]
    pub fn none(mode: Mode) -> PrefixState {
        PrefixState {
            carrier: Carrier::None,
            segment: None,
            repeat: None,
            lock: false,
            wait: false,
            operand_size: mode.operand_size(),
            address_size: mode.address_size(),
            decorators: Decorators::default(),
            vvvv: 0,
            reg: 0,
            index: 0,
            base: 0,
        }
    }
}

/// What the index needs to know of an instruction, as far as its opcode.
#[derive(Clone, Copy)]
pub(super) struct Head {
    pub opcode: u8,
    pub opcode_number: usize,
    pub signs: u64,
}

impl Head {
    /// Fills blank `prefixes`, and gives nothing if they are malformed. `wishes` are the signs that come from the caller.
    ///
    /// It starts with the signs of a legacy instruction with no prefix, so that only a prefix causes work.
    #[inline(always)]
    pub fn read(cursor: &mut ByteCursor<'_>, prefixes: &mut PrefixState, mode: Mode, wishes: u64) -> Option<Head> {
        let mut head =
            HeadReader { prefixes, opcode: cursor.byte(), opcode_number: 0, signs: wishes | PLAIN[mode as usize] };
        let mut rex = 0;
        while ROLES[usize::from(head.opcode)] == ByteRole::Prefix || mode == Mode::Bits64 && head.opcode >> 4 == 4 {
            if cursor.position >= LONGEST {
                cursor.position += 1;
                return None;
            } else if head.opcode >> 4 == 4 {
                rex = head.opcode;
            } else {
                // REX counts only as the last prefix.
                rex = 0;
                head.add_prefix(head.opcode, mode);
            }
            head.opcode = cursor.byte();
        }
        if rex != 0 {
            head.prefixes.carrier = Carrier::Rex;
            head.add_rex(rex);
        }
        head.opcode_number = head.opcode.into();
        if ROLES[usize::from(head.opcode)] == ByteRole::Escape {
            head.read_escape(cursor, mode)?;
        }
        Some(Head { opcode: head.opcode, opcode_number: head.opcode_number, signs: head.signs })
    }
}

/// A [`Head`] in the making, beside the prefixes that are filled in on the way.
struct HeadReader<'a> {
    prefixes: &'a mut PrefixState,
    opcode: u8,
    opcode_number: usize,
    signs: u64,
}

impl HeadReader<'_> {
    #[inline(always)]
    fn note(&mut self, holds: bool, sign: u64) {
        self.signs |= u64::from(holds) * sign;
    }

    #[inline(always)]
    fn replace(&mut self, group: u64, signs: u64) {
        self.signs = self.signs & !group | signs;
    }

    #[inline(always)]
    fn add_prefix(&mut self, byte: u8, mode: Mode) {
        match byte {
            0x66 => {
                self.resize(if mode == Mode::Bits16 { 4 } else { 2 });
                self.signs |= sign::HAS_66;
                if self.prefixes.repeat.is_none() {
                    self.replace(sign::PREFIXES, sign::prefix(1));
                }
            }
            0x67 => {
                let (size, sign) = if mode == Mode::Bits32 { (2, sign::ADDRESS_16) } else { (4, sign::ADDRESS_32) };
                self.prefixes.address_size = size;
                self.replace(sign::ADDRESS_SIZES, sign | sign::ADDRESS_PREFIX);
            }
            0xF0 => {
                self.prefixes.lock = true;
                self.note(self.signs & sign::STRICT != 0, sign::LOCK);
            }
            0xF2 | 0xF3 => {
                let repeat = if byte == 0xF2 { Repeat::F2 } else { Repeat::F3 };
                self.prefixes.repeat = Some(repeat);
                self.replace(sign::PREFIXES, sign::prefix(repeat as u8));
            }
            0x64 | 0x65 => self.prefixes.segment = Some(byte - 0x60),
            // 64-bit mode ignores the other segments, so they do not displace `fs` or `gs`.
            _ if mode == Mode::Bits64 && self.prefixes.segment >= Some(4) => {}
            _ => self.prefixes.segment = Some(byte >> 3 & 3),
        }
    }

    /// Gives the operands another size than the mode's.
    #[inline(always)]
    fn resize(&mut self, bytes: u8) {
        self.prefixes.operand_size = bytes;
        self.replace(sign::OPERAND_SIZES, sign::OPERAND_16 << (bytes / 4) | sign::OPERAND_PREFIX);
    }

    #[inline(always)]
    fn add_rex(&mut self, rex: u8) {
        self.extend(rex, 8);
        if rex & 8 != 0 {
            self.resize(8);
        }
    }

    /// Takes the low three bits of `bits`, R, X and B, as the bit `value` of three register numbers.
    #[inline(always)]
    fn extend(&mut self, bits: u8, value: u8) {
        let (reg, index, base) = (bits >> 2 & 1, bits >> 1 & 1, bits & 1);
        self.prefixes.reg |= reg * value;
        self.prefixes.index |= index * value;
        self.prefixes.base |= base * value;
        self.note(reg != 0, if value == 8 { sign::REG_8 } else { sign::REG_16 });
        self.note(base != 0, if value == 8 { sign::RM_8 } else { sign::RM_16 });
    }

    #[inline(always)]
    fn read_escape(&mut self, cursor: &mut ByteCursor<'_>, mode: Mode) -> Option<()> {
        let mut map = 1;
        match self.opcode {
            0x0F => {
                self.opcode = cursor.byte();
                // Cyrix gave these two bytes instructions of their own.
                if matches!(self.opcode, 0x38 | 0x3A) && self.signs & sign::NOT_CYRIX != 0 {
                    (map, self.opcode) = (if self.opcode == 0x38 { 2 } else { 3 }, cursor.byte());
                }
            }
            // These are `aad` and `pop`, and outside 64-bit mode `bound`, `les` and `lds` unless a register follows.
            0xD5 if mode != Mode::Bits64 => return Some(()),
            0x8F if cursor.peek() & 0x1F < 8 => return Some(()),
            0x62 | 0xC4 | 0xC5 if mode != Mode::Bits64 && cursor.peek() < 0xC0 => return Some(()),
            _ if self.prefixes.carrier == Carrier::Rex => return None,
            0xD5 => {
                let payload = cursor.byte();
                (self.prefixes.carrier, map, self.opcode) = (Carrier::Rex2, payload >> 7, cursor.byte());
                self.add_rex(payload);
                self.extend(payload >> 4, 16);
                self.replace(sign::NO_REX2, sign::REX2);
            }
            _ if self.signs & sign::prefix(0) == 0 || self.prefixes.lock => return None,
            _ => return self.read_vector(cursor, mode),
        }
        self.opcode_number = opcode_number(Scheme::Legacy as u8, map, self.opcode);
        Some(())
    }

    /// All three prefixes have a byte with R, X, B and the map, and then one with W, vvvv and the mandatory prefix.
    #[inline(always)]
    fn read_vector(&mut self, cursor: &mut ByteCursor<'_>, mode: Mode) -> Option<()> {
        let first = cursor.byte();
        let (scheme, carrier, first, second) = match self.opcode {
            0xC5 => (Scheme::Vex, Carrier::Vex2, first & 0x80 | 0x61, first & 0x7F),
            0xC4 => (Scheme::Vex, Carrier::Vex3, first, cursor.byte()),
            0x8F => (Scheme::Xop, Carrier::Xop, first, cursor.byte()),
            _ => (Scheme::Evex, Carrier::Evex, first, cursor.byte()),
        };
        let vvvv = !second >> 3 & 0xF;
        (self.prefixes.carrier, self.prefixes.vvvv) = (carrier, vvvv & 7);
        if mode == Mode::Bits64 {
            self.extend(!first >> 5, 8);
            self.prefixes.vvvv = vvvv;
        }
        self.replace(sign::PREFIXES, sign::w(second >> 7) | sign::prefix(second & 3));
        self.note(vvvv != 0, sign::VVVV);
        self.note(self.prefixes.vvvv >= 8, sign::VVVV_8);
        let map = if scheme == Scheme::Evex { first & 7 } else { first & 0x1F };
        if scheme == Scheme::Evex {
            self.read_evex(cursor, mode, first, second)?;
        } else {
            self.signs |= sign::length(second >> 2 & 1);
            self.opcode = cursor.byte();
        }
        self.opcode_number = opcode_number(scheme as u8, map, self.opcode);
        (map < MAPS).then_some(())
    }

    #[inline(always)]
    fn read_evex(&mut self, cursor: &mut ByteCursor<'_>, mode: Mode, first: u8, second: u8) -> Option<()> {
        let decorators = Decorators(cursor.byte());
        (self.prefixes.decorators, self.opcode) = (decorators, cursor.byte());
        let is_register = cursor.peek() >= 0xC0;
        let (r4, x4, b4, v4) = (!first >> 4 & 1, !second >> 2 & 1, first >> 3 & 1, !decorators.0 >> 3 & 1);
        if mode == Mode::Bits64 {
            self.extend(r4 << 2 | x4 << 1 | b4, 16);
            self.prefixes.vvvv |= v4 << 4;
        } else if x4 | b4 | v4 != 0 {
            return None;
        }
        if is_register && x4 != 0 || decorators.zeroes() && decorators.mask() == 0 {
            // ModR/M has been looked at.
            cursor.position += 1;
            return None;
        }
        let (b, zeroed) =
            if is_register { (sign::B_REGISTER, sign::ZEROED_REGISTER) } else { (sign::B_MEMORY, sign::ZEROED_MEMORY) };
        self.signs |= sign::length(decorators.length()) | if decorators.b() { b } else { sign::NO_B };
        self.signs |= match decorators.mask() {
            0 => sign::NO_MASK,
            4 => sign::MASK_4,
            _ => sign::OTHER_MASK,
        };
        self.note(decorators.zeroes(), zeroed);
        self.note(v4 != 0, sign::VVVV_16);
        Some(())
    }
}

/// The signs of an instruction with no prefix, in each mode.
const PLAIN: [u64; 3] = {
    let common = sign::prefix(0) | sign::NO_REX2;
    [
        common | sign::MODE_16_OR_32 | sign::OPERAND_16 | sign::ADDRESS_16,
        common | sign::MODE_16_OR_32 | sign::OPERAND_32 | sign::ADDRESS_32,
        common | sign::MODE_64 | sign::OPERAND_32 | sign::ADDRESS_64,
    ]
};

/// What a byte may be at the start of an instruction, REX aside.
#[derive(Clone, Copy, PartialEq)]
enum ByteRole {
    Opcode,
    Prefix,
    Escape,
}

static ROLES: [ByteRole; 256] = {
    let (mut roles, mut byte) = ([ByteRole::Opcode; 256], 0);
    while byte < roles.len() {
        roles[byte] = match byte {
            0x26 | 0x2E | 0x36 | 0x3E | 0x64..0x68 | 0xF0 | 0xF2 | 0xF3 => ByteRole::Prefix,
            0x0F | 0x62 | 0x8F | 0xC4 | 0xC5 | 0xD5 => ByteRole::Escape,
            _ => ByteRole::Opcode,
        };
        byte += 1;
    }
    roles
};
