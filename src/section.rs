//! The sections of assembled code.

/// What a section holds, which decides how its pages are protected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SectionKind {
    /// Executable code, as in `.text`.
    Code,
    /// Read-only data, as in `.rodata`.
    Constants,
    /// Writable data, as in `.data`.
    Variables,
    /// Writable data that starts as zeros and is not among the bytes, as in `.bss`.
    Zeroed,
}

/// A named run of code or data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Section {
    pub(crate) name: &'static str,
    pub(crate) kind: SectionKind,
    pub(crate) alignment: usize,
    pub(crate) offset: usize,
    pub(crate) size: usize,
    /// The address that the section runs at, in code with an origin.
    pub(crate) address: Option<u64>,
}

impl Section {
    /// The name, such as `.text`.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    /// What the section holds.
    pub const fn kind(&self) -> SectionKind {
        self.kind
    }

    /// The power of two that its address must be a multiple of.
    pub const fn alignment(&self) -> usize {
        self.alignment
    }

    /// Where it starts in [`Code::bytes`](crate::Code::bytes). A [`SectionKind::Zeroed`] lies past their end.
    pub const fn offset(&self) -> usize {
        self.offset
    }

    /// Its size in memory.
    pub const fn size(&self) -> usize {
        self.size
    }
}
