//! Makes small crates outside the workspace, for tasks that build what a user would.

use std::path::Path;

use anyhow::Result;
use xshell::Shell;

use crate::tools;

/// Writes a crate into `folder` and returns a shell that works there. `tables` is the manifest after `[package]`,
/// and `files` holds each other file's path and text.
pub fn create(folder: &Path, tables: &str, files: &[(&str, &str)]) -> Result<Shell> {
    let shell = tools::shell()?;
    shell.change_dir(shell.create_dir(folder)?);
    shell.set_var("CARGO_TARGET_DIR", folder.join("target"));
    let package = "[package]\nname = \"scratch\"\nversion = \"0.0.0\"\nedition = \"2024\"\n\n[workspace]\n\n";
    shell.write_file("Cargo.toml", [package, tables].concat())?;
    for (path, text) in files {
        shell.write_file(path, text)?;
    }
    Ok(shell)
}

/// A manifest's dependency on the package in `folder` of this workspace.
pub fn path_dependency(name: &str, folder: &str) -> String {
    format!("{name} = {{ path = {:?} }}\n", tools::workspace().join(folder))
}
