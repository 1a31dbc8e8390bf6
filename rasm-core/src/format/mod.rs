//! Output formats. Each adds its own directives and `wrt` targets through [`Backend`], and writes the module out.

mod backend;

pub(crate) use backend::{Backend, Directive, Environment, Output};

/// An output format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A flat binary.
    Bin,
    /// No file: a [`Module`](crate::Module) to link or load in memory.
    Image,
}

impl Format {
    /// The format that `-f` calls `name`.
    pub fn from_name(name: &str) -> Option<Format> {
        (name == "bin").then_some(Format::Bin)
    }

    /// The name that `-f` takes and `__?OUTPUT_FORMAT?__` gives.
    pub fn name(self) -> &'static str {
        "bin"
    }

    /// Source text that defines the format's own macros, such as `org`. It is read after the standard macros.
    pub(crate) fn macros(self) -> &'static str {
        ""
    }

    pub(crate) fn backend(self) -> Box<dyn Backend> {
        unimplemented!()
    }
}
