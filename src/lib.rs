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
//! [an array](Code::to_array) or be [linked to any address](Code::link_into). [`x86_fn!`] defines ordinary functions.
//! The crate is `no_std`, and allocates only in the loader.
//!
//! | Feature | Adds |
//! |---|---|
//! | `exec` | `Code::load`, which puts code on executable pages, on Linux, macOS and Windows |
//! | `jit` | `exec`, the assembler itself as `rasm_core`, and `load_module` for what it assembles at run time |

#![no_std]

#[cfg(feature = "exec")]
extern crate alloc;

#[doc(hidden)]
#[path = "expansion/mod.rs"]
pub mod __expansion;
mod code;
mod display;
mod link;
#[cfg(feature = "exec")]
mod load;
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
/// Assembles a file at compile time, and gives a [`Code`].
///
/// The path is relative to the crate's `Cargo.toml`. `%include` and `incbin` look there, and then beside the file.
/// Cargo rebuilds when any of these files changes. Operands follow the path, as they follow a string in [`x86!`].
///
/// ```
/// static TRAMPOLINE: rasm::Code = rasm::include_x86!("examples/asm/trampoline.asm", PAGE_TABLE = const 0x1000);
/// assert_eq!(TRAMPOLINE.label("start"), Some(0));
/// ```
pub use rasm_macros::include_x86;
/// Assembles at compile time, and gives a [`Code`]. The source starts as `bits 64` and `default rel`.
///
/// Among **tokens**, `;` or a line break ends a statement, comments and string escapes are Rust's, and a label needs
/// its colon. `const(…)` takes an integer constant, and `sym(…)` the path of a function or a static.
///
/// ```
/// const LIMIT: u32 = 21;
/// extern "sysv64" fn log(_: u32) {}
///
/// let code = rasm::x86! {
///     mov edi, const(LIMIT * 2)   // checked to fit at compile time
///     jmp sym(log)
/// };
/// assert_eq!(code.bytes()[..5], [0xBF, 42, 0, 0, 0]);
/// ```
///
/// One **string literal** is NASM's own text, with `;` comments and the spellings that Rust's lexer refuses. Named
/// operands follow it.
///
/// ```
/// let code = rasm::x86!(r"
///     bits 16
///     mov ah, 0Eh    ; the BIOS's teletype
///     mov al, LETTER
/// ", LETTER = const b'A');
/// assert_eq!(code.bytes(), [0xB4, 0x0E, 0xB0, 0x41]);
/// ```
pub use rasm_macros::x86;
/// Defines functions whose bodies are assembly, as [`x86!`] takes it.
///
/// Each is an ordinary `unsafe extern` function that the linker places, with no set-up at run time. It may have
/// `.rodata`, `.data` and `.bss` sections of its own, call Rust through `sym(…)`, and call C through `extern`.
///
/// ```
/// # #[cfg(target_arch = "x86_64")] {
/// rasm::x86_fn! {
///     pub unsafe extern "sysv64" fn add(a: u64, b: u64) -> u64 { lea rax, [rdi + rsi]; ret }
/// }
/// // SAFETY: the function only adds its arguments.
/// assert_eq!(unsafe { add(2, 3) }, 5);
/// # }
/// ```
pub use rasm_macros::x86_fn;
pub use relocation::{Relocation, RelocationKind, Target};
pub use section::{Section, SectionKind};
pub use symbol::{Constant, Label};
