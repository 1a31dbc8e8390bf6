//! Development tasks, run as `cargo xtask <task>`.

mod bench;
mod boot;
mod case_folder;
mod compare;
mod crates;
mod debug_info;
mod decode;
mod drop_in;
mod editor;
mod fuzz;
mod link;
mod listing;
mod macro_targets;
mod newcomer;
mod portability;
mod programs;
mod record;
mod rustlib;
mod scratch;
mod scripted;
mod sweep;
mod table;
mod tools;
mod unwind;
mod windows;
mod windows_build;
mod windows_macros;

use anyhow::{Result, bail};
use lexopt::{Parser, ValueExt};

type Task = fn(&mut Parser) -> Result<()>;

#[rustfmt::skip]
const TASKS: &[(&str, Task, &str)] = &[
    ("bench", bench::run, "Measures speed, memory and compile time beside NASM, yasm and dynasm"),
    ("boot", boot::run, "Boots the example boot sector, boot loader and kernel in QEMU"),
    ("compare", compare::run, "Compares rasm with NASM on the assembly of published crates"),
    ("crates", crates::run, "Builds published crates through the stand-in for nasm-rs"),
    ("debug-info", debug_info::run, "Checks debug information with gdb and the LLVM tools"),
    ("decode", decode::run, "Holds the decoder against iced-x86, and assembles its sources back"),
    ("drop-in", drop_in::run, "Builds projects that run `nasm` themselves, with rasm under that name"),
    ("facts", table::audit::run, "Holds what each row reads, writes and needs against iced-x86"),
    ("editor", editor::run, "Opens the examples in rust-analyzer"),
    ("fuzz", fuzz::run, "Runs the fuzzers"),
    ("link", link::run, "Links and runs objects of each format"),
    ("listing", listing::run, "Compares listings, dependencies and preprocessed text with NASM's"),
    ("macro-targets", macro_targets::run, "Holds the macros against gdb, a 32-bit program and a Mach-O linker"),
    ("newcomer", newcomer::run, "Follows the README in an empty folder, from a git URL and from packages"),
    ("portability", portability::run, "Builds with the oldest supported Rust, each feature alone, and for Windows"),
    ("programs", programs::run, "Compares rasm with NASM on seeded random programs"),
    ("record", record::run, "Records the expected results of the test cases from NASM"),
    ("sweep", sweep::run, "Holds every instruction form against NASM and iced-x86"),
    ("table", table::run, "Checks the instruction table and writes its packed form"),
    ("unwind", unwind::run, "Has real unwinders step through functions, and catch panics that cross them"),
    ("windows-build", windows_build::run, "Runs a Windows program built through rasm-build under Wine"),
    ("windows-macros", windows_macros::run, "Runs `x86_fn!` and `load` under Wine"),
];

fn main() -> Result<()> {
    let mut arguments = Parser::from_env();
    let name = arguments.value().and_then(|name| name.string()).unwrap_or_default();
    match TASKS.iter().find(|task| task.0 == name) {
        Some((_, run, _)) => run(&mut arguments),
        None => {
            let list: Vec<String> = TASKS.iter().map(|(name, _, purpose)| format!("  {name:16}{purpose}")).collect();
            bail!("usage: cargo xtask <task>\n\n{}", list.join("\n"))
        }
    }
}
