//! The padding of `align` under `%use smartalign`: long no-ops, or a jump over short ones.

use super::relax::reaches;
use crate::isa::Bits;
use crate::module::SymbolId;
use crate::source::Origin;

/// The processors that the no-ops are chosen for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NopStyle {
    Plain,
    Generic,
    K7,
    K8,
    P6,
}

/// No-ops of one byte, two bytes and so on.
type Nops = &'static [&'static [u8]];

const PLAIN: Nops = &[b"\x90"];
/// `mov si,si` and `lea si,[si+0]`, then the same on `di`.
const MOVES_16: Nops = &[
    b"\x90",
    b"\x89\xf6",
    b"\x8d\x74\0",
    b"\x8d\xb4\0\0",
    b"\x8d\xb4\0\0\x90",
    b"\x8d\xb4\0\0\x89\xff",
    b"\x8d\xb4\0\0\x8d\x7d\0",
    b"\x8d\xb4\0\0\x8d\xbd\0\0",
];
const MOVES_ESI: Nops = &[
    b"\x90",
    b"\x89\xf6",
    b"\x8d\x76\0",
    b"\x8d\x74\x26\0",
    b"\x90\x8d\x74\x26\0",
    b"\x8d\xb6\0\0\0\0",
    b"\x8d\xb4\x26\0\0\0\0",
];
const MOVES_EAX: Nops = &[
    b"\x90",
    b"\x8b\xc0",
    b"\x8d\x04\x20",
    b"\x8d\x44\x20\0",
    b"\x8d\x44\x20\0\x90",
    b"\x8d\x80\0\0\0\0",
    b"\x8d\x04\x05\0\0\0\0",
];
/// `nop` with operand-size prefixes.
const PREFIXED: Nops = &[b"\x90", b"\x66\x90", b"\x66\x66\x90", b"\x66\x66\x66\x90"];
const PREFIXED_THEN_MOVES: Nops =
    &[PREFIXED[0], PREFIXED[1], PREFIXED[2], PREFIXED[3], MOVES_16[4], MOVES_16[5], MOVES_16[6], MOVES_16[7]];
/// The multi-byte `nop` that Intel recommends.
const LONG: Nops = &[
    b"\x90",
    b"\x66\x90",
    b"\x0f\x1f\0",
    b"\x0f\x1f\x40\0",
    b"\x0f\x1f\x44\0\0",
    b"\x66\x0f\x1f\x44\0\0",
    b"\x0f\x1f\x80\0\0\0\0",
    b"\x0f\x1f\x84\0\0\0\0\0",
];

impl NopStyle {
    pub fn named(name: &[u8]) -> Option<NopStyle> {
        Some(match name.strip_prefix(b"$").unwrap_or(name) {
            b"nop" => NopStyle::Plain,
            b"generic" => NopStyle::Generic,
            b"k7" => NopStyle::K7,
            b"k8" => NopStyle::K8,
            b"p6" => NopStyle::P6,
            _ => return None,
        })
    }

    fn nops(self, bits: Bits) -> Nops {
        match (self, bits) {
            (NopStyle::Plain, _) => PLAIN,
            (NopStyle::Generic, Bits::B16) => MOVES_16,
            (NopStyle::Generic, Bits::B32) => MOVES_ESI,
            (NopStyle::K7, Bits::B16) => PREFIXED_THEN_MOVES,
            (NopStyle::K7, Bits::B32) => MOVES_EAX,
            (NopStyle::Generic | NopStyle::K7 | NopStyle::K8, _) => PREFIXED,
            (NopStyle::P6, Bits::B16) => &LONG[..4],
            (NopStyle::P6, _) => LONG,
        }
    }
}

pub(crate) struct Padding {
    pub alignment: std::num::NonZeroU64,
    pub style: NopStyle,
    /// More padding than this is jumped over.
    pub threshold: Option<i64>,
    /// The label after the padding. The jump is sized by its value like any other, so it has the same history.
    pub end: SymbolId,
    pub bits: Bits,
    pub may_jump_short: bool,
    pub origin: Origin,
}

impl Padding {
    fn gap(&self, offset: i64) -> u64 {
        let alignment = self.alignment.get();
        (alignment - offset as u64 % alignment) % alignment
    }

    /// The size of the jump at `offset`, or 0 for none. `end` is the value of the end label, if it has one.
    fn jump_size(&self, offset: i64, end: Option<i64>) -> u8 {
        match self.threshold {
            Some(threshold) if self.gap(offset) as i64 > threshold => match self.bits {
                _ if self.may_jump_short && end.is_none_or(|end| reaches(offset, 2, end)) => 2,
                Bits::B16 => 3,
                Bits::B32 | Bits::B64 => 5,
            },
            _ => 0,
        }
    }

    pub(super) fn size(&self, offset: i64, end: Option<i64>) -> u64 {
        let jump = self.jump_size(offset, end);
        self.gap(offset.wrapping_add(jump.into())).saturating_add(jump.into())
    }

    /// The padding as two instructions, each with its number of copies.
    pub(super) fn runs(&self, offset: i64, end: Option<i64>) -> [(Vec<u8>, u64); 2] {
        let jump = self.jump_size(offset, end);
        let gap = self.gap(offset.wrapping_add(jump.into()));
        if jump > 0 {
            let opcode = if jump == 2 { 0xEB } else { 0xE9 };
            return [([&[opcode], &gap.to_le_bytes()[..jump as usize - 1]].concat(), 1), (PLAIN[0].into(), gap)];
        }
        let nops = self.style.nops(self.bits);
        let (longest, rest) = (nops.len() as u64, (gap % nops.len() as u64) as usize);
        [(nops[nops.len() - 1].into(), gap / longest), (nops[rest.saturating_sub(1)].into(), u64::from(rest > 0))]
    }
}
