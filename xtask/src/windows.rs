//! Links Rust programs for Windows without Microsoft's libraries, and runs programs under Wine.

use std::path::Path;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::{rustlib, tools};

pub const TARGET: &str = "x86_64-pc-windows-msvc";

/// `CARGO_ENCODED_RUSTFLAGS` for a `no_std` console program.
pub fn rustflags() -> Result<String> {
    let sysroot = rustlib::sysroot_with(TARGET, &format!("rust-std-{TARGET}"))?;
    let linker = tools::program("lld-link", "Debian's lld")?;
    let paths = [format!("--sysroot={}", sysroot.display()), format!("-Clinker={}", linker.display())];
    let options = ["-Cpanic=abort", "-Clink-arg=/subsystem:console", "-Clink-arg=/nodefaultlib"].map(String::from);
    Ok([&paths[..], &options].concat().join("\x1f"))
}

/// What a Windows program prints. It must exit with 0.
pub fn wine(shell: &Shell, program: &Path) -> Result<String> {
    let wine = tools::program("wine", "Debian's wine and wine64")?;
    let output = cmd!(shell, "{wine} {program}").env("WINEDEBUG", "-all").ignore_status().output()?;
    let printed = String::from_utf8_lossy(&output.stdout);
    ensure!(output.status.success(), "{}: {printed}{}", output.status, String::from_utf8_lossy(&output.stderr));
    Ok(printed.trim_end().into())
}
