//! Holds `x86_fn!` and `x86_global!` against a debugger, a 32-bit program and a Mach-O linker.

use std::path::Path;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::scripted::{self, LINUX};
use crate::{rustlib, scratch, tools};

const I686: &str = "i686-unknown-linux-gnu";
const MACOS: &str = "x86_64-apple-darwin";

pub fn run(_arguments: &mut lexopt::Parser) -> Result<()> {
    debugger()?;
    thirty_two_bits()?;
    mach_o()
}

/// A crate whose only file is `source`, at `path`.
fn project(name: &str, tables: &str, path: &str, source: &str) -> Result<Shell> {
    let manifest = format!("[dependencies]\n{}{tables}", scratch::path_dependency("rasm", "."));
    let shell = scratch::create(&tools::work_folder("macro-targets")?.join(name), &manifest, &[(path, source)])?;
    shell.set_var("CARGO_TARGET_DIR", scripted::target_folder()?);
    Ok(shell)
}

fn expect(output: &str, texts: &[&str]) -> Result<()> {
    let mut rest = output;
    for text in texts {
        let Some((_, after)) = rest.split_once(text) else { anyhow::bail!("expected `{text}` in order in:\n{output}") };
        rest = after;
    }
    Ok(())
}

fn debugger() -> Result<()> {
    let shell = project("debugged", "", "src/bin/debugged.rs", include_str!("programs/debugged.rs"))?;
    cmd!(shell, "cargo build --quiet --target {LINUX}").env("CARGO_PROFILE_DEV_DEBUG", "true").quiet().run()?;
    let (gdb, program) = (tools::program("gdb", "Debian's gdb")?, scripted::program(LINUX, "debugged")?);
    let steps =
        ["break debugged.rs:8", "break debugged.rs:17", "run", "print $eax", "next", "bt 1", "continue", "print $eax"];
    let commands = steps.iter().chain(&["break 'count::.again'"]).flat_map(|step| ["-ex", step]);
    let output = cmd!(shell, "{gdb} -nx -batch -iex 'set language c' {commands...} {program}").quiet().read()?;
    expect(&output, &["8\t", "add eax, 10", "$1 = 4", "9\t", "count", "17\t", "$2 = 14", "line 8"])?;
    let dwarfdump = tools::program("llvm-dwarfdump", "Debian's llvm")?;
    expect(&cmd!(shell, "{dwarfdump} --verify --debug-line {program}").read()?, &["No errors."])?;
    println!("gdb steps through the lines of the Rust file, and knows the inner labels");
    Ok(())
}

fn thirty_two_bits() -> Result<()> {
    let shell =
        project("narrow", "[profile.dev]\npanic = 'abort'", "src/bin/narrow.rs", include_str!("programs/narrow.rs"))?;
    // `-z text` refuses a program whose code the loader would have to patch.
    let build = cmd!(shell, "cargo rustc --quiet -Zbuild-std=core --target {I686} -- -Clink-arg=-Wl,-z,text");
    build.envs(rustlib::own_core_variables()?).quiet().run()?;
    let printed = shell.cmd(scripted::program(I686, "narrow")?).read()?;
    ensure!(printed == "elf32 5 123456 42", "the 32-bit program printed: {printed}");
    println!("a position-independent 32-bit program calls libc");
    Ok(())
}

fn mach_o() -> Result<()> {
    let tables = "[lib]\nname = 'apple'\ncrate-type = ['staticlib']\n[profile.dev]\npanic = 'abort'";
    let shell = project("apple", tables, "src/lib.rs", include_str!("programs/apple.rs"))?;
    cmd!(shell, "cargo build --quiet -Zbuild-std=core --target {MACOS}")
        .envs(rustlib::own_core_variables()?)
        .quiet()
        .run()?;
    let (library, lld) = (scripted::program(MACOS, "libapple.a")?, rust_lld(&shell)?);
    let options = "-flavor darwin -arch x86_64 -platform_version macos 11.0 11.0 -dead_strip -undefined dynamic_lookup"
        .split(' ');
    cmd!(shell, "{lld} {options...} -e _entry {library} -o program").quiet().run()?;

    let objdump = tools::program("llvm-objdump", "Debian's llvm")?;
    let dump = |arguments: &[&str]| cmd!(shell, "{objdump} {arguments...} program").read();
    expect(&dump(&["--disassemble-symbols=_entry"])?, &["<apple::table>", "<_COUNTER>", "<_COUNTER+0x4>", "callq"])?;
    expect(&dump(&["--macho", "--full-contents", "--section=__DATA,.entries"])?, &["2a 00 00 00"])?;
    expect(&dump(&["--macho", "--bind", "--lazy-bind"])?, &["_environ", "_puts"])?;
    let constants = dump(&["--macho", "--section=__TEXT,__const"])?;
    for bytes in ["11 11 11 11", "22 22 22 22"] {
        expect(&constants.split_whitespace().filter(|word| word.len() == 2).collect::<Vec<_>>().join(" "), &[bytes])?;
    }
    ensure!(!constants.contains("33 33"), "the constant of an unused function is kept:\n{constants}");
    println!("Mach-O objects link, with two instances of a function with data");
    Ok(())
}

fn rust_lld(shell: &Shell) -> Result<std::path::PathBuf> {
    Ok(Path::new(&cmd!(shell, "rustc --print target-libdir").read()?).join("../bin/rust-lld"))
}
