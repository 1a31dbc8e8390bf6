//! Takes nasm away from the commands that a task runs.

use std::path::Path;
use std::{env, fs};

use anyhow::Result;
use xshell::Shell;

/// Gives `shell` a `PATH` with every program but nasm. A directory that has it is replaced by links under `folder`.
pub fn hide_nasm(shell: &Shell, folder: &Path) -> Result<()> {
    let mirrors = folder.join("path-without-nasm");
    shell.remove_path(&mirrors)?;
    let mut directories: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    for (index, directory) in directories.iter_mut().enumerate() {
        if directory.join("nasm").exists() {
            let mirror = shell.create_dir(mirrors.join(index.to_string()))?;
            for entry in fs::read_dir(&directory)? {
                let entry = entry?;
                if entry.file_name() != "nasm" {
                    link(&entry.path(), &mirror.join(entry.file_name()))?;
                }
            }
            *directory = mirror;
        }
    }
    shell.set_var("PATH", env::join_paths(directories)?);
    shell.set_var("NASM", "nasm");
    Ok(())
}

fn link(original: &Path, link: &Path) -> std::io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(original, link);
    #[cfg(windows)]
    return std::os::windows::fs::symlink_file(original, link);
}
