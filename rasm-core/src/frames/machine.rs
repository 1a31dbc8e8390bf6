//! The registers that the analysis follows, and what each calling convention says of them.

use crate::isa::{Bank, Bits, Register};
pub(super) use crate::options::Convention;

/// A part of the processor's state that a caller may count on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Reg(u8);

impl Reg {
    pub const AX: Reg = Reg(0);
    pub const CX: Reg = Reg(1);
    pub const SP: Reg = Reg(4);
    pub const BP: Reg = Reg(5);
    pub const SI: Reg = Reg(6);
    pub const DI: Reg = Reg(7);
    /// No register: it names the return address, which is saved and found like one.
    pub const RETURN: Reg = Reg(16);
    const XMM6: Reg = Reg(17);
    pub const DIRECTION: Reg = Reg(27);
    /// The bits of the vector registers that `vzeroupper` clears.
    pub const UPPER_HALVES: Reg = Reg(28);
    pub const COUNT: usize = 29;

    /// What a write to `register` changes. No convention keeps the registers that give `None`.
    pub fn holding(register: Register) -> Option<Reg> {
        match (register.bank, register.number) {
            (Bank::HighByte, number) => Some(Reg(number - 4)),
            (Bank::Byte | Bank::Word | Bank::Dword | Bank::Qword, number @ ..16) => Some(Reg(number)),
            (Bank::Xmm | Bank::Ymm | Bank::Zmm, number @ 6..16) => Some(Reg(Self::XMM6.0 + number - 6)),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline(always)]
    pub fn is_general(self) -> bool {
        self.0 < 16
    }

    #[inline(always)]
    pub fn is_vector(self) -> bool {
        RegSet::VECTORS.contains(self)
    }

    /// The number that encodes a general or a vector register.
    pub fn number(self) -> u8 {
        if self.is_vector() { self.0 - Self::XMM6.0 + 6 } else { self.0 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RegSet(u32);

impl RegSet {
    pub const NONE: RegSet = RegSet(0);
    pub const ALL: RegSet = RegSet((1 << Reg::COUNT) - 1);
    pub const GENERAL: RegSet = RegSet(0xFFFF);
    /// `xmm6` to `xmm15`.
    pub const VECTORS: RegSet = RegSet(0x3FF << Reg::XMM6.0);

    #[inline(always)]
    pub const fn of(reg: Reg) -> RegSet {
        RegSet(1 << reg.0)
    }

    pub const fn numbered(numbers: &[u8]) -> RegSet {
        match numbers {
            [] => RegSet::NONE,
            [first, rest @ ..] => RegSet(1 << *first).or(RegSet::numbered(rest)),
        }
    }

    #[inline(always)]
    pub const fn or(self, other: RegSet) -> RegSet {
        RegSet(self.0 | other.0)
    }

    #[inline(always)]
    pub const fn and(self, other: RegSet) -> RegSet {
        RegSet(self.0 & other.0)
    }

    #[inline(always)]
    pub const fn without(self, other: RegSet) -> RegSet {
        RegSet(self.0 & !other.0)
    }

    #[inline(always)]
    pub fn contains(self, reg: Reg) -> bool {
        self.0 >> reg.0 & 1 != 0
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn insert(&mut self, reg: Reg) {
        self.0 |= 1 << reg.0;
    }

    pub fn extend(&mut self, reg: Option<Reg>) {
        if let Some(reg) = reg {
            self.insert(reg);
        }
    }

    #[inline(always)]
    pub fn remove(&mut self, reg: Reg) {
        self.0 &= !(1 << reg.0);
    }
}

impl Iterator for RegSet {
    type Item = Reg;

    #[inline(always)]
    fn next(&mut self) -> Option<Reg> {
        if self.0 == 0 {
            return None;
        }
        let lowest = Reg(self.0.trailing_zeros() as u8);
        self.remove(lowest);
        Some(lowest)
    }
}

impl FromIterator<Reg> for RegSet {
    fn from_iter<I: IntoIterator<Item = Reg>>(regs: I) -> Self {
        regs.into_iter().fold(RegSet::NONE, |set, reg| set.or(RegSet::of(reg)))
    }
}

impl Convention {
    pub(crate) fn bits(self) -> Bits {
        if self == Convention::I386 { Bits::B32 } else { Bits::B64 }
    }

    /// The size of a general register and of a return address.
    #[inline(always)]
    pub(crate) fn word(self) -> i32 {
        if matches!(self, Convention::I386) { 4 } else { 8 }
    }

    /// What a function must give back as it got it, apart from the stack pointer.
    #[inline(always)]
    pub(crate) fn saved(self) -> RegSet {
        const SYSTEM_V: RegSet = RegSet::numbered(&[3, 5, 12, 13, 14, 15]);
        match self {
            Convention::SystemV => SYSTEM_V,
            Convention::Microsoft => const { SYSTEM_V.or(RegSet::numbered(&[6, 7])).or(RegSet::VECTORS) },
            Convention::I386 => const { RegSet::numbered(&[3, 5, 6, 7]) },
        }
    }

    /// The general registers that a call may change.
    pub(crate) fn scratch(self) -> RegSet {
        RegSet::GENERAL.without(self.saved()).without(RegSet::of(Reg::SP))
    }

    /// How many bytes below the stack pointer the system leaves alone.
    pub(crate) fn red_zone(self) -> i32 {
        if self == Convention::SystemV { 128 } else { 0 }
    }

    pub(crate) fn name_of(self, reg: Reg) -> &'static str {
        let general = if self == Convention::I386 { Bank::Dword } else { Bank::Qword };
        match reg {
            Reg::RETURN => "the return address",
            _ => Register { bank: if reg.is_vector() { Bank::Xmm } else { general }, number: reg.number() }.name(),
        }
    }
}
