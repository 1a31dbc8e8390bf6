//! `cargo xtask compare [--all] [--time] [suite[/format]...]`: compares rasm with NASM on published crates' assembly.
//!
//! With no names it leaves out the groups that take NASM a minute each, but for rav1e's ELF objects.

pub mod corpus;
pub mod measure;

use std::path::Path;

use anyhow::{Result, ensure};
use lexopt::{Arg, Parser, ValueExt};
use rayon::prelude::*;

use self::corpus::Job;
use self::measure::Run;
use crate::tools;

const SLOW_GROUPS: &[&str] = &["rav1e/win64", "rav1e/macho64", "rav1d/elf64", "rav1d/elf32"];
/// Differences that are shown for each group.
const SHOWN: usize = 3;

pub fn run(arguments: &mut Parser) -> Result<()> {
    let (mut names, mut all, mut time) = (Vec::new(), false, false);
    while let Some(argument) = arguments.next()? {
        match argument {
            Arg::Long("all") => all = true,
            Arg::Long("time") => time = true,
            Arg::Value(name) => names.push(name.string()?),
            _ => return Err(argument.unexpected().into()),
        }
    }
    if names.is_empty() {
        names = corpus::groups();
        names.retain(|group| all || !SLOW_GROUPS.contains(&group.as_str()));
    }
    let (nasm, rasm) = (tools::nasm()?, tools::rasm()?);
    let jobs = corpus::jobs(&names)?;

    let mut failures = 0;
    for group in jobs.chunk_by(|left, right| left.group == right.group) {
        let verdicts = group.par_iter().with_max_len(1).map(|job| judge(job, &nasm, &rasm));
        let verdicts: Vec<Verdict> = verdicts.collect::<Result<_>>()?;
        if let Some((job, _)) = group.iter().zip(&verdicts).find(|(_, verdict)| !verdict.is_taken) {
            anyhow::bail!("NASM refuses {} of {}, so its flags are wrong", job.source.display(), job.group);
        }
        failures += report(group, &verdicts, time);
    }
    ensure!(failures == 0, "{failures} of {} outputs differ from NASM's", jobs.len());
    println!("all {} outputs are the same as NASM's", jobs.len());
    Ok(())
}

/// How the two assemblers fared on one job.
pub struct Verdict {
    /// Whether NASM assembled the source.
    pub is_taken: bool,
    pub difference: Option<String>,
    nasm_seconds: f64,
    rasm_seconds: f64,
}

pub fn judge(job: &Job, nasm: &Path, rasm: &Path) -> Result<Verdict> {
    Ok(verdict(&job.assemble(nasm)?, &job.assemble(rasm)?))
}

/// Holds rasm's run and output against NASM's.
pub fn verdict((nasm, expected): &(Run, Option<Vec<u8>>), (rasm, actual): &(Run, Option<Vec<u8>>)) -> Verdict {
    let opening = |messages: &str| messages.lines().take(12).collect::<Vec<_>>().join("\n");
    let difference = match (expected, actual) {
        _ if !matches!(rasm.exit_code, Some(0 | 1)) => Some(format!("rasm crashes:\n{}", opening(&rasm.messages))),
        (Some(expected), Some(actual)) => rasm_cases::difference(expected, actual),
        (Some(_), None) => Some(format!("only rasm refuses it:\n{}", opening(&rasm.messages))),
        (None, Some(_)) => Some(format!("only NASM refuses it:\n{}", opening(&nasm.messages))),
        (None, None) => None,
    };
    Verdict { is_taken: expected.is_some(), difference, nasm_seconds: nasm.seconds, rasm_seconds: rasm.seconds }
}

/// Prints a group's results, and returns how many differ.
fn report(jobs: &[Job], verdicts: &[Verdict], time: bool) -> usize {
    let differences: Vec<_> =
        jobs.iter().zip(verdicts).filter_map(|(job, verdict)| Some((job, verdict.difference.as_ref()?))).collect();
    print!("{:22}{:4} of {:3} the same", jobs[0].group, jobs.len() - differences.len(), jobs.len());
    if time {
        let nasm: f64 = verdicts.iter().map(|verdict| verdict.nasm_seconds).sum();
        let rasm: f64 = verdicts.iter().map(|verdict| verdict.rasm_seconds).sum();
        print!("   NASM {nasm:6.2} s, rasm {rasm:6.3} s: {:.1} times as fast", nasm / rasm);
    }
    println!();
    for (job, difference) in differences.iter().take(SHOWN) {
        println!("  cd {} && rasm {} {}", job.folder.display(), job.flags.join(" "), job.source.display());
        println!("    {}", difference.replace('\n', "\n    "));
    }
    differences.len()
}
