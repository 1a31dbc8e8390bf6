//! The settings of one assembly.

use std::path::PathBuf;

use crate::diagnostic::Warnings;
use crate::format::Format;
use crate::limits::{Limit, Limits};

/// How hard the assembler looks for short encodings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Optimization {
    /// `-O0`: operands keep their long form unless a short one is written.
    None,
    /// `-O1`: immediates shrink, but jumps do not.
    Immediates,
    /// `-Ox`: immediates and jumps shrink.
    #[default]
    Full,
}

/// Something that takes effect before the first line of the source.
#[derive(Clone, Debug)]
pub(crate) enum Prelude {
    /// `name` may carry a parameter list.
    Define {
        name: Vec<u8>,
        value: Vec<u8>,
    },
    Undefine(Vec<u8>),
    Include(PathBuf),
    Line(Vec<u8>),
}

/// The kind of debug information to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DebugFormat {
    Dwarf,
    CodeView,
}

/// Whether an object gets the marks that today's linkers look for and NASM leaves out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LinkerMarks {
    /// The oldest macOS that a Mach-O object is for, as major, minor and patch.
    pub macos_version: [u8; 3],
}

/// The settings of one assembly. The defaults are NASM's.
#[derive(Clone, Debug)]
pub struct Options {
    pub(crate) format: Format,
    pub(crate) optimization: Optimization,
    pub(crate) include_directories: Vec<PathBuf>,
    pub(crate) prelude: Vec<Prelude>,
    pub(crate) global_prefix: Vec<u8>,
    pub(crate) global_suffix: Vec<u8>,
    pub(crate) local_prefix: Vec<u8>,
    pub(crate) local_suffix: Vec<u8>,
    pub(crate) warnings: Warnings,
    pub(crate) limits: Limits,
    pub(crate) debug_info: bool,
    /// The directory that debug information gives as the base of relative paths.
    pub(crate) debug_directory: Option<PathBuf>,
    pub(crate) linker_marks: Option<LinkerMarks>,
    pub(crate) listing: bool,
    /// `-MG`: a missing include is recorded as an input and skipped.
    pub(crate) missing_includes_are_generated: bool,
    /// `-a`: lines reach the parser as they are.
    pub(crate) skip_preprocessor: bool,
}

impl Options {
    /// The default settings for an output format.
    pub fn new(format: Format) -> Self {
        Options {
            format,
            optimization: Optimization::default(),
            include_directories: Vec::new(),
            prelude: Vec::new(),
            global_prefix: Vec::new(),
            global_suffix: Vec::new(),
            local_prefix: Vec::new(),
            local_suffix: Vec::new(),
            warnings: Warnings::default(),
            limits: Limits::default(),
            debug_info: false,
            debug_directory: None,
            linker_marks: None,
            listing: false,
            missing_includes_are_generated: false,
            skip_preprocessor: false,
        }
    }

    /// Adds a directory to search for `%include` and `incbin` files, like `-I`.
    pub fn include_directory(&mut self, directory: impl Into<PathBuf>) -> &mut Self {
        self.include_directories.push(directory.into());
        self
    }

    /// Defines a single-line macro, like `-D`.
    pub fn define(&mut self, name: impl Into<Vec<u8>>, value: impl Into<Vec<u8>>) -> &mut Self {
        self.prelude.push(Prelude::Define { name: name.into(), value: value.into() });
        self
    }

    /// Adds a line before the source, like `--before`.
    pub fn before(&mut self, line: impl Into<Vec<u8>>) -> &mut Self {
        self.prelude.push(Prelude::Line(line.into()));
        self
    }

    /// Sets how hard the assembler looks for short encodings, like `-O`.
    pub fn optimization(&mut self, optimization: Optimization) -> &mut Self {
        self.optimization = optimization;
        self
    }

    /// Sets a limit, like `--limit-*`.
    pub fn limit(&mut self, limit: Limit, value: u64) -> &mut Self {
        self.limits.set(limit, value);
        self
    }
}
