//! Reads all that comes before ModR/M: legacy prefixes, REX, REX2, VEX, XOP or EVEX, the escapes and the opcode.

use super::Mode;
use super::cursor::Cursor;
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
pub(super) struct Prefixes {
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

impl Prefixes {
    pub fn none(mode: Mode) -> Prefixes {
        Prefixes {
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

/// An instruction as far as its opcode.
pub(super) struct Head {
    pub prefixes: Prefixes,
    pub opcode: u8,
    pub opcode_number: usize,
    pub signs: u64,
}

impl Head {
    /// Gives nothing if the prefixes are malformed. `wishes` are the signs that come from the caller.
    #[inline(always)]
    pub fn read(cursor: &mut Cursor<'_>, mode: Mode, wishes: u64) -> Option<Head> {
        let mut head = Head::plain(mode, wishes);
        let (mut rex, mut resizes) = (0, false);
        loop {
            head.opcode = cursor.byte();
            if !IS_PREFIX[usize::from(head.opcode)] {
                break;
            }
            let prefixes = &mut head.prefixes;
            match head.opcode {
                0x40..0x50 if mode != Mode::Bits64 => break,
                _ if cursor.position >= LONGEST => {
                    cursor.position += 1;
                    return None;
                }
                0x40..0x50 => {
                    rex = head.opcode;
                    continue;
                }
                0x66 => resizes = true,
                0x67 => prefixes.address_size = if mode == Mode::Bits32 { 2 } else { 4 },
                0xF0 => prefixes.lock = true,
                0xF2 => prefixes.repeat = Some(Repeat::F2),
                0xF3 => prefixes.repeat = Some(Repeat::F3),
                0x64 | 0x65 => prefixes.segment = Some(head.opcode - 0x60),
                // 64-bit mode ignores the other segments, so they do not displace `fs` or `gs`.
                _ if mode == Mode::Bits64 && prefixes.segment >= Some(4) => {}
                _ => prefixes.segment = Some(head.opcode >> 3 & 3),
            }
            // REX counts only as the last prefix.
            rex = 0;
        }
        head.signs |= sign::ADDRESS_16 << (head.prefixes.address_size / 4);
        head.note(head.prefixes.address_size != mode.address_size(), sign::ADDRESS_PREFIX);
        head.note(head.prefixes.lock && wishes & sign::STRICT != 0, sign::LOCK);

        // Outside 64-bit mode these bytes are `bound`, `les` and `lds`, unless a register seems to follow.
        let is_vector_prefix = match head.opcode {
            0x62 | 0xC4 | 0xC5 => mode == Mode::Bits64 || cursor.peek() >= 0xC0,
            0x8F => cursor.peek() & 0x1F >= 8,
            _ => false,
        };
        if !is_vector_prefix {
            head.read_legacy(cursor, mode, rex, resizes)?;
        } else if rex != 0 || resizes || head.prefixes.repeat.is_some() || head.prefixes.lock {
            return None;
        } else {
            head.read_vector(cursor, mode)?;
        }
        let Prefixes { reg, base, .. } = head.prefixes;
        head.signs |= u64::from(reg >> 3) * sign::REG_8 + u64::from(base >> 3) * sign::RM_8;
        Some(head)
    }

    fn plain(mode: Mode, wishes: u64) -> Head {
        let prefixes = Prefixes { wait: wishes & sign::WAIT != 0, ..Prefixes::none(mode) };
        let signs = wishes | if mode == Mode::Bits64 { sign::MODE_64 } else { sign::MODE_16_OR_32 };
        Head { prefixes, opcode: 0, opcode_number: 0, signs }
    }

    fn note(&mut self, holds: bool, sign: u64) {
        self.signs |= u64::from(holds) * sign;
    }

    /// Takes the low three bits of `bits`, R, X and B, as the bit `value` of three register numbers.
    fn extend(&mut self, bits: u8, value: u8) {
        self.prefixes.reg |= (bits >> 2 & 1) * value;
        self.prefixes.index |= (bits >> 1 & 1) * value;
        self.prefixes.base |= (bits & 1) * value;
    }

    #[inline(always)]
    fn read_legacy(&mut self, cursor: &mut Cursor<'_>, mode: Mode, mut rex: u8, resizes: bool) -> Option<()> {
        self.prefixes.carrier = if rex == 0 { Carrier::None } else { Carrier::Rex };
        let mut map = 0;
        if self.opcode == 0x0F {
            (map, self.opcode) = (1, cursor.byte());
            // Cyrix gave these two bytes instructions of their own.
            if matches!(self.opcode, 0x38 | 0x3A) && self.signs & sign::NOT_CYRIX != 0 {
                (map, self.opcode) = (if self.opcode == 0x38 { 2 } else { 3 }, cursor.byte());
            }
        } else if self.opcode == 0xD5 && mode == Mode::Bits64 {
            if rex != 0 {
                return None;
            }
            rex = cursor.byte();
            (self.prefixes.carrier, map, self.opcode) = (Carrier::Rex2, rex >> 7, cursor.byte());
            self.extend(rex >> 4, 16);
        }
        self.extend(rex, 8);
        let size = match (rex & 8 != 0, resizes) {
            (true, _) => 8,
            (false, true) if mode == Mode::Bits16 => 4,
            (false, true) => 2,
            (false, false) => mode.operand_size(),
        };
        self.prefixes.operand_size = size;
        self.signs |= sign::OPERAND_16 << (size / 4);
        self.note(size != mode.operand_size(), sign::OPERAND_PREFIX);
        self.note(resizes, sign::HAS_66);
        self.signs |= sign::prefix(self.prefixes.repeat.map_or(u8::from(resizes), |repeat| repeat as u8));
        self.signs |= if self.prefixes.carrier == Carrier::Rex2 { sign::REX2 } else { sign::NO_REX2 };
        self.signs |= if self.prefixes.wait { sign::WAIT } else { sign::NO_WAIT };
        self.opcode_number = opcode_number(Scheme::Legacy as u8, map, self.opcode);
        Some(())
    }

    /// All three prefixes have a byte with R, X, B and the map, and then one with W, vvvv and the mandatory prefix.
    #[inline(always)]
    fn read_vector(&mut self, cursor: &mut Cursor<'_>, mode: Mode) -> Option<()> {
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
        self.signs |= sign::w(second >> 7) | sign::prefix(second & 3);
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

    fn read_evex(&mut self, cursor: &mut Cursor<'_>, mode: Mode, first: u8, second: u8) -> Option<()> {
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

/// Whether a byte is a legacy prefix, or REX in 64-bit mode.
static IS_PREFIX: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < table.len() {
        table[byte] = matches!(byte, 0x26 | 0x2E | 0x36 | 0x3E | 0x40..0x50 | 0x64..0x68 | 0xF0 | 0xF2 | 0xF3);
        byte += 1;
    }
    table
};
