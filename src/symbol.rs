//! The names that assembled code defines.

/// A named place in a section.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label {
    pub(crate) name: &'static str,
    pub(crate) section: usize,
    /// It wraps around, since `equ` can name a place at any distance from a section.
    pub(crate) offset: u64,
}

impl Label {
    /// The full name, as in `main.next`.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// The index of its section in [`Code::sections`](crate::Code::sections).
    pub const fn section(&self) -> usize {
        self.section
    }

    /// Where it lies in [`Code::bytes`](crate::Code::bytes).
    pub const fn offset(&self) -> usize {
        self.offset as usize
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
