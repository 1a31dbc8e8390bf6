//! NASM-dialect x86 assembly in Rust: machine code as a constant, and functions written in assembly.
//!
//! ```
//! use rasm::{Code, x86};
//!
//! static ZERO: Code = x86! { xor eax, eax; ret };
//! assert_eq!(ZERO.bytes(), [0x31, 0xC0, 0xC3]);
//! ```
//!
//! [`x86!`] and [`include_x86!`] assemble at compile time and give a [`Code`], which can become
//! [an array](Code::to_array) or be [linked to any address](Code::link_into). [`x86_fn!`] defines ordinary functions,
//! and [`x86_global!`] sections and symbols for the linker. The crate is `no_std`, and allocates only in the loader.
//!
//! | Feature | Adds |
//! |---|---|
//! | `exec` | `Code::load`, which puts code on executable pages, on Linux, macOS and Windows |
//! | `jit` | `exec`, the assembler itself as `rasm_core`, and `load_module` for what it assembles at run time |
//! | `disassemble` | `exec`, and `disassemble` on `Code` and `Loaded`, which prints them as instructions |

#![no_std]

#[cfg(feature = "exec")]
extern crate alloc;

#[doc(hidden)]
#[path = "expansion/mod.rs"]
pub mod __expansion;
mod code;
#[cfg(feature = "disassemble")]
mod disassembly;
mod display;
mod link;
#[cfg(feature = "exec")]
mod load;
mod macros;
mod relocation;
mod section;
mod symbol;

use __expansion as expansion;
pub use code::Code;
pub use link::LinkError;
#[cfg(feature = "jit")]
pub use load::load_module;
#[cfg(feature = "exec")]
pub use load::{LoadError, Loaded};
#[cfg(feature = "jit")]
pub use rasm_core;
#[cfg(feature = "disassemble")]
pub use rasm_core::Mode;
pub use relocation::{Relocation, RelocationKind, Target};
pub use section::{Section, SectionKind};
pub use symbol::{Constant, Label};
