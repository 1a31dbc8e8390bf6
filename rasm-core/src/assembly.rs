//! The entry points, and what they give back.

use std::path::{Path, PathBuf};

use crate::diagnostic::Diagnostic;
use crate::host::Host;
use crate::module::Module;
use crate::options::Options;

/// The result of [`assemble`] or [`preprocess`].
#[derive(Debug, Default)]
pub struct Assembly {
    output: Option<Vec<u8>>,
    module: Option<Module>,
    map: Option<(PathBuf, Vec<u8>)>,
    listing: Option<Vec<u8>>,
    diagnostics: Vec<Diagnostic>,
    files_read: Vec<PathBuf>,
    variables_read: Vec<String>,
}

impl Assembly {
    /// The contents of the output file, unless there was an error.
    pub fn output(&self) -> Option<&[u8]> {
        self.output.as_deref()
    }

    /// The sections, symbols and relocations, unless there was an error.
    pub fn module(&self) -> Option<&Module> {
        self.module.as_ref()
    }

    /// What a `[map]` directive asked for, and where it is to go: a file, `stdout` or `stderr`.
    pub fn map(&self) -> Option<(&Path, &[u8])> {
        self.map.as_ref().map(|(path, text)| (path.as_path(), text.as_slice()))
    }

    /// The listing, if the options asked for one.
    pub fn listing(&self) -> Option<&[u8]> {
        self.listing.as_deref()
    }

    /// The errors and warnings, in source order.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The files that the source included or depends on, without the source itself.
    pub fn files_read(&self) -> &[PathBuf] {
        &self.files_read
    }

    /// The environment variables that the source read.
    pub fn variables_read(&self) -> &[String] {
        &self.variables_read
    }
}

/// Assembles `source`. `path` is what diagnostics and debug information call it; it is not opened.
pub fn assemble(_path: impl AsRef<Path>, _source: impl AsRef<[u8]>, _options: &Options, _host: &dyn Host) -> Assembly {
    Assembly::default()
}

/// Expands the macros and includes of `source`, like `-E`. The text is the result's output.
pub fn preprocess(
    _path: impl AsRef<Path>,
    _source: impl AsRef<[u8]>,
    _options: &Options,
    _host: &dyn Host,
) -> Assembly {
    Assembly::default()
}
