//! Finds the workspace and the outside programs that tasks run.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies inside the workspace")
}

/// A shell whose working directory is the workspace.
pub fn shell() -> Result<Shell> {
    let shell = Shell::new()?;
    shell.change_dir(workspace());
    Ok(shell)
}

/// A folder under `target` that keeps a task's downloads and builds between runs.
pub fn work_folder(task: &str) -> Result<PathBuf> {
    Ok(shell()?.create_dir(workspace().join("target/xtask").join(task))?)
}

/// The path of a program on `PATH`. `package` tells the user where to get it.
pub fn program(name: &str, package: &str) -> Result<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .map(|folder| folder.join(name))
        .find(|path| path.is_file())
        .with_context(|| format!("this task needs `{name}` on PATH: install {package}"))
}

/// NASM 2.16.03: the program in `$NASM`, or else `nasm` on `PATH`.
pub fn nasm() -> Result<PathBuf> {
    let nasm = match env::var_os("NASM") {
        Some(path) => PathBuf::from(path),
        None => program("nasm", "conda-forge's nasm=2.16.03, or set NASM to its path")?,
    };
    let shell = shell()?;
    let version = cmd!(shell, "{nasm} -v").read()?;
    ensure!(version.starts_with("NASM version 2.16.03 compiled"), "this task needs NASM 2.16.03, not `{version}`");
    Ok(nasm)
}

/// The `rasm` command: the program in `$RASM`, or else a fresh release build.
pub fn rasm() -> Result<PathBuf> {
    if let Some(path) = env::var_os("RASM") {
        return Ok(std::path::absolute(path)?);
    }
    let shell = shell()?;
    cmd!(shell, "cargo build --quiet --release --package rasm-cli").quiet().run()?;
    Ok(workspace().join("target/release").join(format!("rasm{}", env::consts::EXE_SUFFIX)))
}

/// The `rdisasm` command that lies beside [`rasm`].
pub fn rdisasm() -> Result<PathBuf> {
    let path = rasm()?.with_file_name(format!("rdisasm{}", env::consts::EXE_SUFFIX));
    ensure!(path.is_file(), "this task needs `{}`", path.display());
    Ok(path)
}
