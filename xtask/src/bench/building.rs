//! The rows that time Cargo on crates that use rasm, with the default profiles.

use std::process::Command;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use super::{Figures, MANY_TURNS, in_turns};
use crate::compare::measure::Run;
use crate::{scratch, tools};

const DYNASM: &str = "[dependencies]\ndynasmrt = \"5\"\n";
const RAV1E: &str =
    "[dependencies]\nrav1e = { version = \"=0.8.1\", default-features = false, features = [\"asm\"] }\n";
const MANY_CALLS: usize = 1000;

pub fn with_macro() -> Result<Figures> {
    beside_dynasm(&fresh_crate("macro", &rasm_manifest(), &[("src/lib.rs", &rasm_calls(1))])?)
}

/// Cargo compiles a path dependency incrementally, and one from Git or a registry, such as dynasm here, not.
pub fn with_macro_as_from_git() -> Result<Figures> {
    let rasm = fresh_crate("macro", &rasm_manifest(), &[("src/lib.rs", &rasm_calls(1))])?;
    rasm.set_var("CARGO_INCREMENTAL", "0");
    beside_dynasm(&rasm)
}

pub fn with_build_script() -> Result<Figures> {
    let manifest = format!("[build-dependencies]\n{}", scratch::path_dependency("rasm-build", "rasm-build"));
    let files = [
        ("build.rs", "fn main() { rasm_build::compile(\"zero.asm\"); }\n"),
        ("zero.asm", "global zero\nzero: xor eax, eax\nret\n"),
        ("src/lib.rs", ""),
    ];
    beside_dynasm(&fresh_crate("script", &manifest, &files)?)
}

pub fn rav1e() -> Result<Figures> {
    let patch = scratch::path_dependency("nasm-rs", "rasm-build/nasm-rs");
    let patched = fresh_crate("rav1e-rasm", &format!("{RAV1E}[patch.crates-io]\n{patch}"), &[("src/lib.rs", "")])?;
    // If the patch did not apply, the build fails for want of an assembler.
    patched.set_var("NASM", "");
    let plain = fresh_crate("rav1e-nasm", RAV1E, &[("src/lib.rs", "")])?;
    plain.set_var("NASM", tools::nasm()?);
    Ok(Figures::seconds(cargo(&patched, "build")?, cargo(&plain, "build")?))
}

/// Times the crate alone: its dependencies are built first.
pub fn many_calls() -> Result<Figures> {
    let rasm = fresh_crate("calls-rasm", &rasm_manifest(), &[("src/lib.rs", "")])?;
    let dynasm = fresh_crate("calls-dynasm", DYNASM, &[("src/lib.rs", "")])?;
    cargo(&rasm, "check")?;
    cargo(&dynasm, "check")?;
    let check = |shell: &Shell, source: String| {
        shell.remove_path("target/debug/incremental")?;
        shell.write_file("src/lib.rs", source)?;
        cargo(shell, "check")
    };
    in_turns(MANY_TURNS, || check(&rasm, rasm_calls(MANY_CALLS)), || check(&dynasm, dynasm_calls(MANY_CALLS)))
}

fn beside_dynasm(rasm: &Shell) -> Result<Figures> {
    let dynasm = fresh_crate("dynasm", DYNASM, &[("src/lib.rs", &dynasm_calls(1))])?;
    let build = |shell: &Shell| {
        shell.remove_path("target")?;
        cargo(shell, "build")
    };
    in_turns(3, || build(rasm), || build(&dynasm))
}

fn rasm_manifest() -> String {
    format!("[dependencies]\n{}", scratch::path_dependency("rasm", "."))
}

fn instructions(index: usize) -> String {
    format!("mov eax, {index}; add rax, rdi; ret")
}

fn rasm_calls(count: usize) -> String {
    let call = |index| format!("pub static CODE_{index}: rasm::Code = rasm::x86! {{ {} }};\n", instructions(index));
    (0..count).map(call).collect()
}

fn dynasm_calls(count: usize) -> String {
    let call = |index| {
        let body = format!("dynasm!(code; .arch x64; {})", instructions(index));
        format!("pub fn code_{index}(code: &mut x64::Assembler) {{ {body} }}\n")
    };
    format!("use dynasmrt::{{DynasmApi, dynasm, x64}};\n{}", (0..count).map(call).collect::<String>())
}

/// A crate with its dependencies downloaded and nothing built.
fn fresh_crate(name: &str, manifest: &str, files: &[(&str, &str)]) -> Result<Shell> {
    let shell = scratch::create(&tools::work_folder("bench")?.join(name), manifest, files)?;
    shell.remove_path("target")?;
    cmd!(shell, "cargo fetch --quiet").quiet().run()?;
    Ok(shell)
}

/// The CPU time of a Cargo command, with that of the compilers that it runs.
fn cargo(shell: &Shell, action: &str) -> Result<f64> {
    let run = Run::of(Command::from(cmd!(shell, "cargo {action} --quiet --offline")).env("RUSTC_WRAPPER", ""))?;
    ensure!(run.succeeded(), "`cargo {action}` fails in {}:\n{}", shell.current_dir().display(), run.messages);
    Ok(run.seconds)
}
