//! Assembles NASM-dialect files from a build script, with nothing installed but Rust.
//!
//! This is a whole `build.rs`. It assembles a file for Cargo's target and links it into the crate:
//!
//! ```
//! # #![allow(clippy::needless_doctest_main)]
//! fn main() {
//! # let _package = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doctests/package.rs"))(&["boot.asm"]);
//!     rasm_build::compile("boot.asm");
//! }
//! ```
//!
//! [`Build`] takes several files, include directories, macros and flags, and also makes flat binaries. Relative paths
//! start at the package's manifest.

mod archive;
mod archiver;
mod batch;
mod builder;
mod cargo;
mod error;
mod flat;
mod inputs;
mod job;
mod keep;
mod library;
mod parallel;
mod paths;
mod record;
mod target;

use std::path::Path;

pub use builder::Build;
pub use error::Error;

/// Assembles one file for Cargo's target and links it into the crate. On an error it ends the build script.
///
/// ```
/// # let _package = include!(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/doctests/package.rs"))(&["boot.asm"]);
/// rasm_build::compile("boot.asm");
/// ```
pub fn compile(file: impl AsRef<Path>) {
    let file = file.as_ref();
    // The stem alone would let `c.asm` hide the C library.
    let library = format!("rasm-{}", paths::unique_stem(&paths::Paths::new(None).portable(file), ""));
    Build::new().file(file).compile(&library);
}
