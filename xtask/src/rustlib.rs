//! Finds parts of Rust's standard library that the installed toolchain may lack.

use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::cmd;

use crate::tools;

/// A sysroot that has `part` in its `lib/rustlib`: rustc's own, or else conda-forge's `package` of the same version.
pub fn sysroot_with(part: &str, package: &str) -> Result<PathBuf> {
    let shell = tools::shell()?;
    let has_part = |sysroot: &PathBuf| sysroot.join("lib/rustlib").join(part).is_dir();
    let installed = PathBuf::from(cmd!(shell, "rustc --print sysroot").read()?);
    if has_part(&installed) {
        return Ok(installed);
    }
    let version = cmd!(shell, "rustc --version").read()?;
    let version = version.split(' ').nth(1).context("rustc gave no version")?;
    let fetched = tools::work_folder(package)?.join(version);
    if !has_part(&fetched) {
        let micromamba = tools::program("micromamba", &format!("it, or add `{package}` with rustup"))?;
        cmd!(shell, "{micromamba} create -q -y -p {fetched} -c conda-forge --no-deps {package}={version}").run()?;
    }
    Ok(fetched)
}

/// The environment in which Cargo takes `-Zbuild-std=core`.
pub fn own_core_variables() -> Result<[(&'static str, PathBuf); 2]> {
    let library = sysroot_with("src/rust/library", "rust-src")?.join("lib/rustlib/src/rust/library");
    // Cargo has no other way to take the library's source from outside the toolchain.
    Ok([("RUSTC_BOOTSTRAP", "1".into()), ("__CARGO_TESTS_ONLY_SRC_ROOT", library)])
}
