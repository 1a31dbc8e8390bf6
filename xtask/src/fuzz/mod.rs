//! `cargo xtask fuzz [--seconds N] [target...]`: runs the fuzzers side by side, seeded with the test cases.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Result, bail};
use lexopt::{Arg, Parser, ValueExt};
use rasm_cases::{Case, CaseFile, macro_program};
use xshell::cmd;

use crate::tools;

const TARGETS: [&str; 3] = ["assemble", "preprocess", "decode"];
const FORMATS: [&str; 10] = ["bin", "elf32", "elf64", "elfx32", "coff", "win32", "win64", "macho32", "macho64", "obj"];
/// The core has no unsafe code for a sanitizer to check, and without one stable Rust will do. Tracing comparisons
/// takes most of the time, and the dictionary has the words that it would find.
const BUILD: [&str; 2] = ["--sanitizer=none", "--no-trace-compares"];
/// A run of this many seconds, or this many megabytes, counts as a finding.
const BOUNDS: [&str; 3] = ["-timeout=10", "-rss_limit_mb=1024", "-max_len=2048"];
/// So many random macro programs are seeds too.
const MACRO_PROGRAMS: u64 = 200;

pub fn run(arguments: &mut Parser) -> Result<()> {
    let (mut seconds, mut targets) = (60_u64, Vec::new());
    while let Some(argument) = arguments.next()? {
        match argument {
            Arg::Long("seconds") => seconds = arguments.value()?.parse()?,
            Arg::Value(target) => targets.push(target.string()?),
            _ => return Err(argument.unexpected().into()),
        }
    }
    if targets.is_empty() {
        targets = TARGETS.map(String::from).into();
    }
    tools::program("cargo-fuzz", "it with `cargo install --locked cargo-fuzz`")?;
    let folder = &tools::work_folder("fuzz")?;
    let cases: Vec<Case> = CaseFile::load("")?.into_iter().flat_map(|file| file.cases).collect();
    write_seeds(&folder.join("seeds"), &cases)?;
    fs::write(folder.join("dictionary"), dictionary(&cases))?;
    let shell = tools::shell()?;
    cmd!(shell, "cargo fuzz build {BUILD...}").run()?;

    std::thread::scope(|scope| {
        let runs: Vec<_> = targets.iter().map(|target| scope.spawn(move || fuzz(target, folder, seconds))).collect();
        runs.into_iter().try_for_each(|run| run.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// An input's first line holds its flags, so each case is written with a format, in turn, and then its own flags.
fn write_seeds(folder: &Path, cases: &[Case]) -> Result<()> {
    let shell = tools::shell()?;
    shell.remove_path(folder)?;
    for (index, case) in cases.iter().enumerate() {
        let extra = ["", "-g", "-l list", "-w+all", "--unwind", "-w+abi", "-l list -L+"][index % 7];
        let flags = format!("-f{} {extra} {}", FORMATS[index % FORMATS.len()], case.flags.join(" "));
        shell.write_file(folder.join(index.to_string()), format!(";{flags}\n{}", case.source))?;
        let (kind, late) = (["code", "linked"][index % 2], case.source.replacen(" 2", " LATE + 2", 3));
        if late != case.source {
            shell.write_file(folder.join(format!("{kind}-{index}")), format!(";{kind}\n{late}"))?;
        }
    }
    (0..MACRO_PROGRAMS)
        .try_for_each(|seed| shell.write_file(folder.join(format!("macros-{seed}")), macro_program(seed).join("\n")))?;
    Ok(())
}

/// The words of the cases, for the fuzzer to insert whole.
fn dictionary(cases: &[Case]) -> String {
    let is_break = |character: char| !character.is_ascii_alphanumeric() && !"%._?$".contains(character);
    let words = cases.iter().flat_map(|case| case.source.split(is_break)).filter(|word| (2..32).contains(&word.len()));
    words.map(|word| format!("\" {word} \"\n")).collect::<BTreeSet<_>>().into_iter().collect()
}

fn fuzz(target: &str, folder: &Path, seconds: u64) -> Result<()> {
    let shell = tools::shell()?;
    let corpus = shell.create_dir(format!("fuzz/corpus/{target}"))?;
    let time = format!("-max_total_time={seconds}");
    // The decoder reads no text, and a few instructions are enough for it.
    let (seeds, flag) = match target {
        "decode" => (None, "-max_len=96".into()),
        _ => (Some(folder.join("seeds")), format!("-dict={}", folder.join("dictionary").display())),
    };
    // New inputs go to the first folder, which outlasts the run.
    let command = cmd!(shell, "cargo fuzz run {BUILD...} {target} {corpus} {seeds...} -- {time} {BOUNDS...} {flag}");
    let output = command.ignore_status().output()?;
    let log = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() {
        // Lines that start with `#` report progress.
        let finding: Vec<&str> = log.lines().filter(|line| !line.starts_with('#')).collect();
        println!("{}", finding.join("\n"));
        bail!("the fuzzer `{target}` failed");
    }
    println!("{target}: {}", log.lines().rfind(|line| line.contains("DONE")).unwrap_or_default());
    Ok(())
}
