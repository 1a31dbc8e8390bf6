//! A NASM-dialect x86 assembler as a library: source in; sections, symbols, relocations and diagnostics out.

#[macro_use]
mod cause;

mod assembly;
mod context;
mod diagnostic;
mod encode;
mod expr;
#[cfg(feature = "flags")]
pub mod flags;
mod format;
mod host;
mod isa;
mod layout;
mod lex;
mod limits;
mod listing;
mod module;
mod options;
mod parse;
mod preprocess;
mod source;

pub use assembly::{Assembly, assemble, preprocess};
pub use diagnostic::{Diagnostic, Frame, FrameKind, Severity, Span, Style, WarningClass};
pub use format::Format;
pub use host::{FileSystem, Host};
pub use limits::Limit;
pub use module::{
    Base, Binding, Module, Place, Relocation, RelocationKind, Section, SectionId, SectionKind, Symbol, SymbolId,
};
pub use options::{Optimization, Options};
