//! Makes crates whose build scripts use rasm-build. They share a target folder, so that it is compiled once.

use std::path::{Path, PathBuf};

use anyhow::Result;
use xshell::Shell;

use crate::{newcomer, scratch, tools};

pub const LINUX: &str = "x86_64-unknown-linux-gnu";

pub fn target_folder() -> Result<PathBuf> {
    tools::work_folder("scripted")
}

/// Writes the crate `scratch` into `folder`, and returns a shell that works there with no nasm on `PATH`.
pub fn create(folder: &Path, files: &[(&str, &str)]) -> Result<Shell> {
    let tables = format!("[build-dependencies]\n{}", scratch::path_dependency("rasm-build", "rasm-build"));
    let shell = scratch::create(folder, &tables, files)?;
    shell.set_var("CARGO_TARGET_DIR", target_folder()?);
    newcomer::hide_nasm(&shell, folder)?;
    Ok(shell)
}

/// Where `cargo build --target` puts the program `name`.
pub fn program(target: &str, name: &str) -> Result<PathBuf> {
    Ok(target_folder()?.join(target).join("debug").join(name))
}
