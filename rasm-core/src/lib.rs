//! A NASM-dialect x86 assembler as a library: source in; sections, symbols, relocations and diagnostics out.
//!
//! [`assemble`] gives the sections, relocations and symbols that NASM 2.16.03 does. It has no globals and prints
//! nothing, and it reaches files, variables and the clock only through a [`Host`]. So it can be a compiler's back end,
//! on any number of threads.
//!
//! ```
//! use std::{io, path::Path};
//!
//! use rasm_core::{Format, Host, Options, assemble};
//!
//! struct Runtime;
//!
//! impl Host for Runtime {
//!     fn read(&self, path: &Path, _limit: u64) -> io::Result<Vec<u8>> {
//!         match path.to_str() {
//!             Some("runtime.inc") => Ok(b"%define ANSWER 42".to_vec()),
//!             _ => Err(io::ErrorKind::NotFound.into()),
//!         }
//!     }
//! }
//!
//! let assembly = assemble("main.asm", "%include 'runtime.inc'\nmov al, ANSWER", &Options::new(Format::Bin), &Runtime);
//! assert_eq!(assembly.output(), Some(&[0xB0, 42][..]));
//! ```
//!
//! | Feature | Adds |
//! |---|---|
//! | `objects` (default) | The ELF, COFF and Mach-O formats |
//! | `debug-info` (default) | DWARF and CodeView in those objects |
//! | `disassemble` | `decode`, which turns bytes back into instructions |
//! | `omf` | The OMF format, with its segments and groups |
//! | `flags` | A parser of NASM's command-line flags |

#[macro_use]
mod cause;

mod assembly;
mod context;
#[cfg(feature = "disassemble")]
mod decode;
mod diagnostic;
#[doc(hidden)]
pub mod embed;
mod encode;
mod expr;
#[cfg(feature = "flags")]
pub mod flags;
mod format;
mod frames;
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
mod sort;
mod source;

pub use assembly::{Assembly, assemble, assemble_and_leak, preprocess};
#[cfg(feature = "disassemble")]
pub use decode::{DecodeError, Instruction, Mode, Vendor, decode, decode_leniently, to_source};
pub use diagnostic::{Diagnostic, Frame, FrameKind, Severity, Span, Style, WarningClass};
pub use format::Format;
pub use host::{FileSystem, Host};
pub use limits::Limit;
pub use module::{
    Base, Binding, Module, Place, Relocation, RelocationKind, Section, SectionId, SectionKind, Symbol, SymbolId,
};
pub use options::{Optimization, Options};
pub use source::{Mapping, SourceText};
