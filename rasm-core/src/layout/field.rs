//! Works out a field that holds an address: a number where that is known, and otherwise a relocation.

use super::Subsections;
use crate::diagnostic::{ByteCount, Problem, WarningClass};
use crate::expr::Address;
use crate::module::{Base, RelocationKind, SectionId};
use crate::parse;

causes! {
    enum FieldError {
        ShortJump { excess: ByteCount } => "the target of this short jump is {excess} out of its reach",
        Distance { distance: i64, bits: u32 } => "a distance of {distance} does not fit in {bits} bits, and is cut",
        TwiceRelative => "this operand is relative already, so `$` cannot be subtracted from it",
        Crossing { bits: u32, kind: &'static str } => "this needs a {bits}-bit {kind} relocation",
    }
}

/// A field at its place in a section.
pub(super) struct FieldSite {
    pub section: SectionId,
    pub offset: i64,
    pub width: u8,
    pub kind: RelocationKind,
    /// The distance from the field's start to the end of its instruction.
    pub to_end: i64,
}

pub(super) enum Filling {
    Number { value: i64, problem: Option<Problem> },
    Relocation { kind: RelocationKind, addend: i64, anchor: i64 },
}

impl FieldSite {
    pub fn fill(&self, address: &Address, subsections: &Subsections) -> Filling {
        let is_relative = self.kind == RelocationKind::Relative;
        let relative = |anchor: i64| Filling::Relocation {
            kind: RelocationKind::Relative,
            addend: address.offset.wrapping_sub(anchor),
            anchor,
        };
        match address.base {
            _ if is_relative && address.self_relative => {
                Filling::Number { value: 0, problem: Some(Problem::error(FieldError::TwiceRelative)) }
            }
            Some(Base::Section(section)) if is_relative && section == self.section && address.wrt.is_none() => {
                if subsections.separate(section, self.offset, address.offset) {
                    return relative(self.to_end);
                }
                let value = address.offset.wrapping_sub(self.offset).wrapping_sub(self.to_end);
                Filling::Number { value, problem: self.check_distance(value) }
            }
            _ if is_relative => relative(self.to_end),
            _ if address.self_relative => relative(-self.offset),
            None if address.wrt.is_none() => {
                Filling::Number { value: address.offset, problem: parse::overflow(address.offset, self.width) }
            }
            _ => Filling::Relocation { kind: self.kind, addend: address.offset, anchor: 0 },
        }
    }

    fn check_distance(&self, distance: i64) -> Option<Problem> {
        let fits = match self.width {
            1 => {
                let excess = distance.abs_diff(distance.clamp(-128, 127));
                return (excess > 0).then(|| {
                    Problem::error(FieldError::ShortJump { excess: ByteCount(excess) }).help(
                        "a short jump reaches 128 bytes back and 127 ahead; `loop` and `jcxz` have no longer form",
                    )
                });
            }
            // A 16-bit instruction pointer wraps, so every address of a segment is in reach.
            2 => distance.unsigned_abs() < 1 << 16,
            4 => i32::try_from(distance).is_ok(),
            _ => true,
        };
        let cause = FieldError::Distance { distance, bits: u32::from(self.width) * 8 };
        (!fits).then(|| Problem::warning(WarningClass::NumberOverflow, cause))
    }

    /// The class of the warning, off by default, that a relocation is needed here.
    pub fn crossing_class(&self, kind: RelocationKind) -> WarningClass {
        use WarningClass::*;
        let classes = match kind {
            RelocationKind::Relative => [RelocRelByte, RelocRelWord, RelocRelDword, RelocRelQword],
            _ => [RelocAbsByte, RelocAbsWord, RelocAbsDword, RelocAbsQword],
        };
        classes[self.width.trailing_zeros() as usize % classes.len()]
    }

    pub fn crossing_warning(&self, kind: RelocationKind) -> Problem {
        let name = if kind == RelocationKind::Relative { "relative" } else { "absolute" };
        Problem::warning(
            self.crossing_class(kind),
            FieldError::Crossing { bits: u32::from(self.width) * 8, kind: name },
        )
    }
}
