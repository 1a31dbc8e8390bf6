//! The settings of the analysis of frames.

use super::Options;
use crate::diagnostic::{WarningClass, Warnings};
use crate::embed::{Depths, Function};

/// The rules that functions follow towards their callers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Convention {
    /// x86-64 everywhere but on Windows.
    SystemV,
    /// x86-64 on Windows.
    Microsoft,
    /// 32-bit code. Its conventions differ in their arguments, and agree on all that is checked.
    I386,
}

/// The kind of unwind tables that a system reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TableFormat {
    /// DWARF's call frame information.
    Dwarf,
    /// `.pdata` and `.xdata`.
    Windows,
}

/// Which sections get unwind tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Unwind {
    #[default]
    Nowhere,
    /// Those that a linker is sure to put near the rest of the code.
    OrdinaryCode,
    Everywhere,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct FrameOptions {
    pub unwind: Unwind,
    pub function: Option<Function>,
    /// Without them, [`DEPTH`](crate::embed::DEPTH) is not defined.
    pub depths: Option<Depths>,
}

impl Options {
    /// Sets whether an ELF, Mach-O or win64 object gets unwind tables, like `--unwind`. They are worked out from the
    /// instructions, whose bytes do not change.
    pub fn unwind(&mut self, wanted: bool) -> &mut Self {
        self.frames.unwind = if wanted { Unwind::Everywhere } else { Unwind::Nowhere };
        self
    }

    /// For `rasm-build` and the macros alone: tables that nobody asked for, so only where they cannot break a link.
    #[doc(hidden)]
    pub fn unwind_by_default(&mut self) -> &mut Self {
        self.frames.unwind = Unwind::OrdinaryCode;
        self
    }

    /// Whether the frames must be worked out, with these settings of the warnings.
    pub(crate) fn needs_frames(&self, warnings: &Warnings) -> bool {
        self.frames.unwind != Unwind::Nowhere
            || self.frames.depths.is_some()
            || warnings.is_enabled(WarningClass::Abi)
            || warnings.is_enabled(WarningClass::Vzeroupper)
    }
}
