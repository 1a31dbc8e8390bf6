//! The names that assembled code defines.

use core::fmt;

/// A named place in a section.
// A literal needs no `const` item around it, as a call would, which makes the macros' expansions quicker to check.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Label(#[doc(hidden)] pub (&'static str, usize, u64));

impl Label {
    /// The full name, as in `main.next`.
    pub const fn name(&self) -> &'static str {
        self.0.0
    }

    /// The index of its section in [`Code::sections`](crate::Code::sections).
    pub const fn section(&self) -> usize {
        self.0.1
    }

    /// Where it lies in [`Code::bytes`](crate::Code::bytes).
    pub const fn offset(&self) -> usize {
        self.wide_offset() as usize
    }

    /// It wraps around, since `equ` can name a place at any distance from a section.
    pub(crate) const fn wide_offset(&self) -> u64 {
        self.0.2
    }
}

impl fmt::Debug for Label {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Label((name, section, offset)) = self;
        formatter.debug_struct("Label").field("name", name).field("section", section).field("offset", offset).finish()
    }
}

/// A named number, from `equ`, `struc` or `absolute`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Constant {
    pub(crate) name: &'static str,
    pub(crate) value: i64,
}

impl Constant {
    /// The full name, as in `point.x`.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The number.
    pub const fn value(&self) -> i64 {
        self.value
    }
}
