//! `cargo xtask portability`: checks the workspace with the oldest supported Rust, each feature alone, and Windows.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};
use lexopt::Parser;
use xshell::{Shell, cmd};

use crate::tools;

const WINDOWS: &str = "x86_64-pc-windows-msvc";
/// The folders of the packages that users depend on or install.
const PACKAGES: [&str; 6] = [".", "rasm-core", "rasm-macros", "rasm-build", "rasm-build/nasm-rs", "rasm-cli"];

pub fn run(arguments: &mut Parser) -> Result<()> {
    if let Some(argument) = arguments.next()? {
        return Err(argument.unexpected().into());
    }
    let shell = tools::shell()?;
    let manifest = shell.read_file("Cargo.toml")?;
    let version = manifest.lines().find_map(|line| line.strip_prefix("rust-version = ")).context("no rust-version")?;
    let toolchain = toolchain(&shell, version.trim_matches('"'))?;
    // The newer Cargo fills the download cache, which both share.
    cmd!(shell, "cargo fetch --quiet --locked").quiet().run()?;
    check_fuzzers(&shell)?;
    let cargo = toolchain.join("cargo");
    shell.set_var("RUSTC", toolchain.join("rustc"));
    // Those who depend on rasm by path see its warnings.
    shell.set_var("RUSTFLAGS", "-D warnings");
    shell.set_var("CARGO_TARGET_DIR", tools::work_folder("portability")?.join("target"));

    cmd!(shell, "{cargo} build --quiet --locked --workspace --all-features").run()?;
    for folder in PACKAGES {
        let manifest = format!("{folder}/Cargo.toml");
        let check = || cmd!(shell, "{cargo} check --quiet --locked --manifest-path {manifest}");
        check().arg("--no-default-features").run()?;
        for feature in features(&shell.read_file(&manifest)?).filter(|&feature| feature != "default") {
            check().args(["--no-default-features", "--features", feature]).run()?;
        }
        check().args(["--all-features", "--target", WINDOWS]).run()?;
    }
    Ok(())
}

/// They are a workspace of their own, which nothing else in CI compiles.
fn check_fuzzers(shell: &Shell) -> Result<()> {
    let check = cmd!(shell, "cargo check --quiet --manifest-path fuzz/Cargo.toml");
    // A check links nothing, so libFuzzer need not be built.
    Ok(check.env("CUSTOM_LIBFUZZER_PATH", "./libunused.a").run()?)
}

/// The folder of the programs of Rust `version`, which is installed from conda-forge on first use.
fn toolchain(shell: &Shell, version: &str) -> Result<PathBuf> {
    let prefix = tools::work_folder("portability")?.join(format!("rust-{version}"));
    if !prefix.join("lib/rustlib").join(WINDOWS).exists() {
        let micromamba = tools::program("micromamba", "micromamba, which fetches Rust from conda-forge")?;
        let host = format!("rust-std-{}-unknown-linux-gnu", env::consts::ARCH);
        let packages = ["rust", &host, &format!("rust-std-{WINDOWS}")].map(|name| format!("{name}={version}"));
        cmd!(shell, "{micromamba} create --yes --quiet --no-deps -c conda-forge -p {prefix} {packages...}").run()?;
    }
    Ok(prefix.join("bin"))
}

fn features(manifest: &str) -> impl Iterator<Item = &str> {
    let table = manifest.lines().skip_while(|line| *line != "[features]").skip(1);
    let entries = table.take_while(|line| !line.starts_with('[')).filter(|line| !line.starts_with('#'));
    entries.filter_map(|line| Some(line.split_once(" = ")?.0))
}
