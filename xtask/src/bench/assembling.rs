//! The rows that time the assemblers themselves, one process at a time.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use xshell::cmd;

use super::{Figures, MANY_TURNS, in_turns};
use crate::compare::corpus::{self, Job};
use crate::compare::measure::Run;
use crate::tools;

const RAV1E: &[&str] = &["rav1e/elf64"];
const SMALL_FILES: &[&str] = &["aws-lc/win64", "isa-l/elf64", "openh264/elf64", "mozjpeg/elf64"];

pub fn rav1e() -> Result<Figures> {
    rav1e_with(&tools::rasm()?)
}

/// Every crate is built as Cargo builds a build script's dependencies.
pub fn rav1e_unoptimized() -> Result<Figures> {
    let shell = tools::shell()?;
    let target = tools::work_folder("bench")?.join("unoptimized");
    cmd!(shell, "cargo build --quiet --package rasm-cli --target-dir {target}").quiet().run()?;
    rav1e_with(&target.join("debug/rasm"))
}

/// NASM takes over a minute for the lot, so the turns are taken file by file.
fn rav1e_with(rasm: &Path) -> Result<Figures> {
    let (nasm, mut sum) = (tools::nasm()?, Figures::seconds(0.0, 0.0));
    for job in corpus::jobs(RAV1E)? {
        let file = in_turns(2, || Ok(assemble(rasm, &job)?.seconds), || Ok(assemble(&nasm, &job)?.seconds))?;
        sum = Figures::seconds(sum.rasm + file.rasm, sum.peer + file.peer);
    }
    Ok(sum)
}

pub fn with_tables() -> Result<Figures> {
    let (rasm, plain, mut jobs) = (tools::rasm()?, corpus::jobs(RAV1E)?, corpus::jobs(RAV1E)?);
    jobs.iter_mut().for_each(|job| job.flags.push("--unwind".into()));
    in_turns(MANY_TURNS, || seconds(&rasm, &jobs), || seconds(&rasm, &plain))
}

pub fn small_files() -> Result<Figures> {
    beside(&tools::nasm()?, &corpus::jobs(SMALL_FILES)?)
}

pub fn beside_yasm() -> Result<Figures> {
    let yasm = tools::program("yasm", "Debian's yasm")?;
    let mut jobs = corpus::jobs(SMALL_FILES)?;
    jobs.retain(|job| assemble(&yasm, job).is_ok());
    ensure!(!jobs.is_empty(), "yasm takes none of the files");
    beside(&yasm, &jobs)
}

fn beside(peer: &Path, jobs: &[Job]) -> Result<Figures> {
    let rasm = tools::rasm()?;
    in_turns(MANY_TURNS, || seconds(&rasm, jobs), || seconds(peer, jobs))
}

pub fn memory() -> Result<Figures> {
    let jobs = corpus::jobs(RAV1E)?;
    let job = jobs.iter().find(|job| job.source.ends_with("itx_avx2.asm")).context("rav1e lacks itx_avx2.asm")?;
    Ok(Figures::peaks(&assemble(&tools::rasm()?, job)?, &assemble(&tools::nasm()?, job)?))
}

fn seconds(assembler: &Path, jobs: &[Job]) -> Result<f64> {
    jobs.iter().map(|job| Ok(assemble(assembler, job)?.seconds)).sum()
}

fn assemble(assembler: &Path, job: &Job) -> Result<Run> {
    let (run, _) = job.assemble(assembler)?;
    ensure!(run.succeeded(), "{} fails on {}:\n{}", assembler.display(), job.source.display(), run.messages);
    Ok(run)
}
