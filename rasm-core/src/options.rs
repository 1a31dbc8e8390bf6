//! The settings of one assembly.

mod frames;

use std::path::PathBuf;

pub use self::frames::Convention;
use self::frames::FrameOptions;
pub(crate) use self::frames::{TableFormat, Unwind};
use crate::diagnostic::Warnings;
use crate::embed::Embedding;
use crate::format::Format;
use crate::limits::{Limit, Limits};
use crate::listing::Verbosity;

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

/// Whether an object gets the marks that today's linkers look for and NASM leaves out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LinkerMarks {
    /// The oldest macOS that a Mach-O object is for, as major, minor and patch.
    pub macos_version: [u8; 3],
}

/// Text that is added to the names of symbols.
#[derive(Clone, Debug, Default)]
pub(crate) struct Affixes {
    /// The global prefix is the platform's, so every name that a linker sees has it. NASM's flags and pragmas give a
    /// `common` name the affixes of a local one.
    pub is_platform_prefix: bool,
    /// For the symbols that a directive such as `global` declares.
    pub global: Affix,
    pub local: Affix,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Affix {
    pub prefix: Option<Vec<u8>>,
    pub suffix: Option<Vec<u8>>,
}

impl Affixes {
    pub fn common(&self) -> &Affix {
        if self.is_platform_prefix { &self.global } else { &self.local }
    }

    /// The setting that a flag or a pragma of this name stands for.
    pub fn named(&mut self, name: &str) -> Option<&mut Option<Vec<u8>>> {
        Some(match name {
            "prefix" | "gprefix" => &mut self.global.prefix,
            "suffix" | "postfix" | "gsuffix" | "gpostfix" => &mut self.global.suffix,
            "lprefix" => &mut self.local.prefix,
            "lsuffix" | "lpostfix" => &mut self.local.suffix,
            _ => return None,
        })
    }
}

impl Affix {
    pub fn around(&self, name: &[u8]) -> Vec<u8> {
        [self.prefix.as_deref().unwrap_or_default(), name, self.suffix.as_deref().unwrap_or_default()].concat()
    }

    pub fn is_around(&self, name: &[u8]) -> bool {
        name.starts_with(self.prefix.as_deref().unwrap_or_default())
            && name.ends_with(self.suffix.as_deref().unwrap_or_default())
    }
}

/// The settings of one assembly. The defaults are NASM's.
///
/// ```
/// use rasm_core::{FileSystem, Format, Options, assemble};
///
/// let mut options = Options::new(Format::Bin);
/// options.define("ANSWER", "42").before("bits 32");
/// let assembly = assemble("answer.asm", "push ANSWER", &options, &FileSystem);
/// assert_eq!(assembly.output(), Some(&[0x6A, 42][..]));
/// ```
#[derive(Clone, Debug)]
pub struct Options {
    pub(crate) format: Format,
    pub(crate) optimization: Optimization,
    pub(crate) include_directories: Vec<PathBuf>,
    pub(crate) prelude: Vec<Prelude>,
    pub(crate) affixes: Affixes,
    pub(crate) warnings: Warnings,
    pub(crate) limits: Limits,
    pub(crate) debug_info: bool,
    /// The directory that debug information gives as the base of relative paths.
    pub(crate) debug_directory: Option<PathBuf>,
    /// What paths in debug information start with, and what takes its place.
    pub(crate) debug_prefixes: Vec<(PathBuf, PathBuf)>,
    /// The debug format that `-F` named.
    pub(crate) named_debug_format: Option<&'static str>,
    pub(crate) mingw: bool,
    pub(crate) cet: bool,
    pub(crate) link_once: Option<Vec<u8>>,
    pub(crate) linker_marks: Option<LinkerMarks>,
    pub(crate) keep_sections: bool,
    pub(crate) frames: FrameOptions,
    pub(crate) labels_need_colon: bool,
    pub(crate) embedding: Option<Embedding>,
    pub(crate) listing: bool,
    pub(crate) listing_details: Verbosity,
    /// `-MG`: a missing include is recorded as an input and skipped.
    pub(crate) missing_includes_are_generated: bool,
    /// `-a`: lines reach the parser as they are.
    pub(crate) skip_preprocessor: bool,
    /// `--no-line`: `%line` has no effect.
    pub(crate) ignore_line_directives: bool,
}

impl Options {
    /// The default settings for an output format.
    pub fn new(format: Format) -> Self {
        Options {
            format,
            optimization: Optimization::default(),
            include_directories: Vec::new(),
            prelude: Vec::new(),
            affixes: Affixes::default(),
            warnings: Warnings::default(),
            limits: Limits::default(),
            debug_info: false,
            debug_directory: None,
            debug_prefixes: Vec::new(),
            named_debug_format: None,
            mingw: false,
            cet: false,
            link_once: None,
            linker_marks: None,
            keep_sections: false,
            frames: FrameOptions::default(),
            labels_need_colon: false,
            embedding: None,
            listing: false,
            listing_details: Verbosity::default(),
            missing_includes_are_generated: false,
            skip_preprocessor: false,
            ignore_line_directives: false,
        }
    }

    /// The output format.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The value of a limit.
    pub fn limit_value(&self, limit: Limit) -> u64 {
        self.limits.get(limit)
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

    /// Removes a single-line macro that is built in or was defined earlier, like `-U`.
    pub fn undefine(&mut self, name: impl Into<Vec<u8>>) -> &mut Self {
        self.prelude.push(Prelude::Undefine(name.into()));
        self
    }

    /// Includes a file before the source, like `-P`.
    pub fn pre_include(&mut self, path: impl Into<PathBuf>) -> &mut Self {
        self.prelude.push(Prelude::Include(path.into()));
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

    /// Puts `prefix` before the name of every `global`, `extern` and `common` symbol. `--prefix` leaves out the last.
    pub fn global_prefix(&mut self, prefix: impl Into<Vec<u8>>) -> &mut Self {
        self.affixes.global.prefix = Some(prefix.into());
        self.affixes.is_platform_prefix = true;
        self
    }

    /// Sets whether an object gets line information for debuggers, like `-g`.
    pub fn debug_info(&mut self, wanted: bool) -> &mut Self {
        self.debug_info = wanted;
        self
    }

    /// Sets the directory that debug information gives as the base of relative paths.
    pub fn debug_directory(&mut self, directory: impl Into<PathBuf>) -> &mut Self {
        self.debug_directory = Some(directory.into());
        self
    }

    /// Writes `new` in place of the directory `old` where a path in an object starts with it, like
    /// `--debug-prefix-map`. Of several that match, the last one counts.
    pub fn debug_prefix_map(&mut self, old: impl Into<PathBuf>, new: impl Into<PathBuf>) -> &mut Self {
        self.debug_prefixes.push((old.into(), new.into()));
        self
    }

    /// Sets whether a Windows object is for MinGW's tools and not Microsoft's. They read DWARF, and their linker adds
    /// the underscore to the names in `export` itself.
    pub fn mingw(&mut self, wanted: bool) -> &mut Self {
        self.mingw = wanted;
        self
    }

    /// Sets whether an ELF object declares that its code works under Intel's CET, with both indirect branch tracking
    /// and a shadow stack. The code is not checked.
    pub fn cet(&mut self, wanted: bool) -> &mut Self {
        self.cet = wanted;
        self
    }

    /// For `rasm-build` alone: has a linker take an ELF object only once, however often it is given. Objects count as
    /// the same if their contents and this `name` are.
    #[doc(hidden)]
    pub fn link_once(&mut self, name: impl Into<Vec<u8>>) -> &mut Self {
        self.link_once = Some(name.into());
        self
    }

    /// Adds the marks that today's linkers look for and NASM leaves out: `.note.GNU-stack` in ELF, and in Mach-O a
    /// build version with the oldest macOS that the object is for, as major, minor and patch.
    pub fn linker_marks(&mut self, macos_version: [u8; 3]) -> &mut Self {
        self.linker_marks = Some(LinkerMarks { macos_version });
        self
    }

    /// Sets whether the sections of an ELF or Mach-O object are marked so that a linker keeps them even if nothing
    /// refers to them.
    pub fn keep_sections(&mut self, wanted: bool) -> &mut Self {
        self.keep_sections = wanted;
        self
    }

    /// Sets whether a label without a colon is an error.
    pub fn labels_need_colon(&mut self, wanted: bool) -> &mut Self {
        self.labels_need_colon = wanted;
        self
    }

    /// Sets whether the result has a listing. The flag `-l` does too, and also puts the diagnostics into it.
    pub fn listing(&mut self, wanted: bool) -> &mut Self {
        self.listing = wanted;
        self
    }

    /// Sets a limit, like `--limit-*`.
    pub fn limit(&mut self, limit: Limit, value: u64) -> &mut Self {
        self.limits.set(limit, value);
        self
    }

    /// The name of the debug format that the output gets, if it gets one.
    pub(crate) fn debug_format(&self) -> Option<&'static str> {
        let usual = match self.format.debug_format()? {
            "cv8" if self.mingw => "dwarf",
            own => own,
        };
        self.debug_info.then_some(self.named_debug_format.unwrap_or(usual))
    }

    /// A path as an object holds it.
    #[cfg(feature = "objects")]
    pub(crate) fn recorded_path(&self, path: &std::path::Path) -> Vec<u8> {
        let replace = |(old, new): &(PathBuf, PathBuf)| {
            let rest = path.strip_prefix(old).ok()?;
            Some(if rest.as_os_str().is_empty() { new.clone() } else { new.join(rest) })
        };
        let mapped = self.debug_prefixes.iter().rev().find_map(replace);
        mapped.unwrap_or_else(|| path.into()).into_os_string().into_encoded_bytes()
    }
}
