//! The instructions and the tables of labels where they ended up. It is kept only for the analysis of frames.

use crate::diagnostic::Warnings;
use crate::encode::Recorded;
use crate::module::SectionId;
use crate::source::Origin;

/// A byte of a section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Spot {
    pub section: SectionId,
    pub offset: u64,
}

/// What a line says to the analysis: `%pragma unwind`, or a use of the depth of the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnwindPragma {
    On,
    Off,
    Outermost,
    /// The statement with this number needs the depth.
    AsksDepth(u64),
}

/// An instruction among the record's finished bytes, which has no place yet.
pub(crate) struct Unplaced {
    /// Where it starts in those bytes.
    pub start: usize,
    pub instruction: Recorded,
    pub origin: Origin,
}

pub(crate) struct Placed {
    pub spot: Spot,
    pub instruction: Recorded,
    pub origin: Origin,
    /// The index of its item, which orders diagnostics.
    pub sequence: u32,
    /// The label that its operands add, as `table` in `[rbx + table - base]`.
    pub label: Option<Spot>,
    pub is_off: bool,
    pub is_outermost: bool,
    pub asks_depth: Option<u64>,
}

/// Data that names a label, as an entry of a jump table does.
pub(crate) struct Pointer {
    /// The start of its statement.
    pub from: Spot,
    pub to: Spot,
}

#[derive(Default)]
pub(crate) struct Trail {
    /// In source order.
    pub instructions: Vec<Placed>,
    pub pointers: Vec<Pointer>,
    /// Each `[warning]` directive's item, with the settings from there on.
    pub warnings: Vec<(u32, Warnings)>,
}
