//! Runs `x86_fn!` and `load` under Wine.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::{scratch, tools};

pub(crate) const TARGET: &str = "x86_64-pc-windows-msvc";

const PROFILES: &str = "
[profile.dev]
panic = \"abort\"

[profile.linked-whole]
inherits = \"dev\"
opt-level = 2
lto = \"fat\"
";

pub fn run(_arguments: &mut lexopt::Parser) -> Result<()> {
    let folder = tools::work_folder("windows-macros")?;
    let rasm = format!("rasm = {{ path = {:?}, features = [\"exec\"] }}", tools::workspace());
    let files =
        [("src/main.rs", include_str!("program/main.rs")), ("src/runtime.rs", include_str!("program/runtime.rs"))];
    let shell = scratch::create(&folder, &format!("[dependencies]\n{rasm}\n{PROFILES}"), &files)?;
    shell.set_var("CARGO_ENCODED_RUSTFLAGS", rustflags()?);

    for (profile, directory) in [("dev", "debug"), ("linked-whole", "linked-whole")] {
        cmd!(shell, "cargo build --quiet --target {TARGET} --profile {profile}").run()?;
        let printed = wine(&shell, &folder.join("target").join(TARGET).join(directory).join("scratch.exe"))?;
        ensure!(printed.lines().eq(["x86_fn! works: 42", "load works"]), "the program printed:\n{printed}");
        println!("{printed}");
    }
    Ok(())
}

/// `CARGO_ENCODED_RUSTFLAGS` for a `no_std` console program, which links without Microsoft's libraries.
pub(crate) fn rustflags() -> Result<String> {
    let (sysroot, linker) = (sysroot()?, tools::program("lld-link", "Debian's lld")?);
    let paths = [format!("--sysroot={}", sysroot.display()), format!("-Clinker={}", linker.display())];
    let options = ["-Cpanic=abort", "-Clink-arg=/subsystem:console", "-Clink-arg=/nodefaultlib"].map(String::from);
    Ok([&paths[..], &options].concat().join("\x1f"))
}

/// What a Windows program prints. It must exit with 0.
pub(crate) fn wine(shell: &Shell, program: &Path) -> Result<String> {
    let wine = tools::program("wine", "Debian's wine and wine64")?;
    let output = cmd!(shell, "{wine} {program}").env("WINEDEBUG", "-all").ignore_status().output()?;
    let printed = String::from_utf8_lossy(&output.stdout);
    ensure!(output.status.success(), "{}: {printed}{}", output.status, String::from_utf8_lossy(&output.stderr));
    Ok(printed.trim_end().into())
}

/// rustc's own sysroot if it has the target, and otherwise one from conda-forge.
fn sysroot() -> Result<PathBuf> {
    let shell = tools::shell()?;
    let has_target = |sysroot: &Path| sysroot.join("lib/rustlib").join(TARGET).is_dir();
    let installed = PathBuf::from(cmd!(shell, "rustc --print sysroot").read()?);
    if has_target(&installed) {
        return Ok(installed);
    }
    let version = cmd!(shell, "rustc --version").read()?;
    let version = version.split(' ').nth(1).context("rustc gave no version")?;
    let fetched = tools::work_folder("windows-sysroot")?.join(version);
    if !has_target(&fetched) {
        let micromamba = tools::program("micromamba", &format!("it, or run `rustup target add {TARGET}`"))?;
        cmd!(shell, "{micromamba} create -q -y -p {fetched} -c conda-forge --no-deps rust-std-{TARGET}={version}")
            .run()?;
    }
    Ok(fetched)
}
