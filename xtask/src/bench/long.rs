//! The rows for long sources with no macros, as compilers and perlasm write them, and for a large `incbin`.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use fastrand::Rng;

use super::{Figures, MANY_TURNS, in_turns};
use crate::compare::measure::Run;
use crate::tools;

const MILLION: usize = 1_000_000;
const REGISTERS: [&str; 12] = ["rax", "rbx", "rcx", "rdx", "rsi", "rdi", "rbp", "r8", "r9", "r12", "r13", "r15"];
/// The lines from one label to the next.
const BLOCK: usize = 10;

/// Whether jumps may go forward, which takes NASM hundreds of passes on a long source.
#[derive(Clone, Copy, PartialEq)]
enum Jumps {
    BothWays,
    Backward,
}

/// Code in the syntax that NASM and fasm share.
fn code(lines: usize, jumps: Jumps) -> String {
    let (mut rng, mut text, blocks) = (Rng::with_seed(1), String::new(), lines / BLOCK);
    for block in 0..blocks {
        _ = writeln!(text, "L{block}:");
        for _ in 1..BLOCK {
            let [a, b, c] = [(); 3].map(|()| REGISTERS[rng.usize(..REGISTERS.len())]);
            let (number, vector) = (rng.u32(..2000), rng.u8(..16));
            let ahead = if jumps == Jumps::BothWays { 5 } else { 0 };
            let near = rng.usize(block.saturating_sub(5)..blocks.min(block + ahead + 1));
            _ = match rng.u8(..12) {
                0 => writeln!(text, "    mov {a}, {b}"),
                1 => writeln!(text, "    mov {a}, [{b}+{number}]"),
                2 => writeln!(text, "    mov [{b}+{c}*4], {a}"),
                3 => writeln!(text, "    lea {a}, [{b}+{c}*8+{number}]"),
                4 => writeln!(text, "    sub {a}, {number}"),
                5 => writeln!(text, "    cmp {a}, {b}"),
                6 => writeln!(text, "    push {a}"),
                7 => writeln!(text, "    sar {a}, 5"),
                8 => writeln!(text, "    movups xmm{vector}, [{b}]"),
                9 => writeln!(text, "    vpaddw ymm{vector}, ymm0, [{b}+{number}]"),
                10 => writeln!(text, "    jle L{near}"),
                _ => writeln!(text, "    call L{}", rng.usize(..blocks)),
            };
        }
    }
    text
}

fn run(program: &Path, arguments: &[&str], folder: &Path) -> Result<Run> {
    let run = Run::of(Command::new(program).args(arguments).current_dir(folder).env_remove("NASMENV"))?;
    ensure!(run.succeeded(), "{} fails:\n{}", program.display(), run.messages);
    Ok(run)
}

const AS_ELF: [&str; 5] = ["-f", "elf64", "long.asm", "-o", "long.o"];

type Runner<'a> = &'a dyn Fn() -> Result<Run>;

/// Gives `compare` a way to run rasm, and one to run fasm, on a million lines.
fn with_fasm(compare: fn(Runner<'_>, Runner<'_>) -> Result<Figures>) -> Result<Figures> {
    let (rasm, fasm, folder) = (tools::rasm()?, tools::program("fasm", "Debian's fasm")?, tempfile::tempdir()?);
    let code = code(MILLION, Jumps::BothWays);
    fs::write(folder.path().join("fasm.asm"), format!("format ELF64\nsection '.text' executable\n{code}"))?;
    fs::write(folder.path().join("long.asm"), code)?;
    let fasm_arguments = ["-m", "500000", "fasm.asm", "fasm.o"];
    compare(&|| run(&rasm, &AS_ELF, folder.path()), &|| run(&fasm, &fasm_arguments, folder.path()))
}

pub fn beside_fasm() -> Result<Figures> {
    with_fasm(|rasm, fasm| in_turns(MANY_TURNS, || Ok(rasm()?.seconds), || Ok(fasm()?.seconds)))
}

pub fn memory_beside_fasm() -> Result<Figures> {
    with_fasm(|rasm, fasm| Ok(Figures::peaks(&rasm()?, &fasm()?)))
}

pub fn memory_on_incbin() -> Result<Figures> {
    let folder = tempfile::tempdir()?;
    fs::write(folder.path().join("blob"), vec![0xCC; 100 * MILLION])?;
    memory_beside_nasm(folder.path(), "incbin \"blob\"".into(), &[])
}

pub fn memory_on_long_source() -> Result<Figures> {
    memory_beside_nasm(tempfile::tempdir()?.path(), fifty_megabytes(), &[])
}

pub fn memory_with_listing() -> Result<Figures> {
    memory_beside_nasm(tempfile::tempdir()?.path(), fifty_megabytes(), &["-l", "long.lst"])
}

fn fifty_megabytes() -> String {
    code(2_500_000, Jumps::Backward)
}

fn memory_beside_nasm(folder: &Path, source: String, flags: &[&str]) -> Result<Figures> {
    fs::write(folder.join("long.asm"), source)?;
    let arguments = [&AS_ELF, flags].concat();
    Ok(Figures::peaks(&run(&tools::rasm()?, &arguments, folder)?, &run(&tools::nasm()?, &arguments, folder)?))
}
