//! Gives a target a compiled `core`, as `rustup target add` would.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use crate::{rustlib, scratch, tools};

/// Makes the shell's builds find `core` for `target`. They then need nothing unstable, and share it across profiles.
pub fn provide(shell: &Shell, target: &str) -> Result<()> {
    shell.set_var("CARGO_ENCODED_RUSTFLAGS", format!("--sysroot={}", with_core(target)?.display()));
    Ok(())
}

fn with_core(target: &str) -> Result<PathBuf> {
    let shell = tools::shell()?;
    let libraries = PathBuf::from(format!("lib/rustlib/{target}/lib"));
    let installed = PathBuf::from(cmd!(shell, "rustc --print sysroot").read()?);
    if installed.join(&libraries).is_dir() {
        return Ok(installed);
    }

    let version = cmd!(shell, "rustc --version").read()?;
    let sysroot = tools::work_folder("core")?.join(version.split(' ').nth(1).context("rustc gave no version")?);
    if !sysroot.join(&libraries).is_dir() {
        compile_core(target, &sysroot.join(libraries))?;
    }
    Ok(sysroot)
}

fn compile_core(target: &str, libraries: &Path) -> Result<()> {
    let folder = tempfile::tempdir_in(tools::work_folder("core")?)?;
    let shell = scratch::create(folder.path(), "[profile.release]\npanic = 'abort'", &[("src/lib.rs", "#![no_std]")])?;
    // LTO needs the bitcode.
    shell.set_var("CARGO_ENCODED_RUSTFLAGS", "-Cembed-bitcode=yes");
    let build = cmd!(shell, "cargo build --quiet --release -Zbuild-std=core --target {target}");
    build.envs(rustlib::own_core_variables()?).quiet().run()?;
    fs::create_dir_all(libraries)?;
    Ok(fs::rename(folder.path().join("target").join(target).join("release/deps"), libraries)?)
}
