//! The rows that time the assemblers themselves, one process at a time.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use xshell::cmd;

use super::{Figures, Peers, in_turns, once};
use crate::compare::corpus::{self, Job};
use crate::compare::measure::Run;
use crate::tools;

const RAV1E: &[&str] = &["rav1e/elf64"];
const SMALL_FILES: &[&str] = &["aws-lc/win64", "isa-l/elf64", "openh264/elf64", "mozjpeg/elf64"];

pub fn rav1e(peers: &mut Peers) -> Result<Figures> {
    rav1e_with(&tools::rasm()?, peers)
}

/// Every crate is built as Cargo builds a build script's dependencies.
pub fn rav1e_unoptimized(peers: &mut Peers) -> Result<Figures> {
    let shell = tools::shell()?;
    let target = tools::work_folder("bench")?.join("unoptimized");
    let plain = "profile.dev.package.rasm-core.opt-level=0";
    cmd!(shell, "cargo build --quiet --package rasm-cli --config {plain} --target-dir {target}").quiet().run()?;
    rav1e_with(&target.join("debug/rasm"), peers)
}

fn rav1e_with(rasm: &Path, peers: &mut Peers) -> Result<Figures> {
    let jobs = corpus::jobs(RAV1E)?;
    let nasm = once(&mut peers.nasm_on_rav1e, || seconds(&tools::nasm()?, &jobs))?;
    Ok(Figures::seconds(seconds(rasm, &jobs)?, nasm))
}

pub fn with_tables(_: &mut Peers) -> Result<Figures> {
    let (rasm, plain, mut jobs) = (tools::rasm()?, corpus::jobs(RAV1E)?, corpus::jobs(RAV1E)?);
    jobs.iter_mut().for_each(|job| job.flags.push("--unwind".into()));
    in_turns(|| seconds(&rasm, &jobs), || seconds(&rasm, &plain))
}

pub fn small_files(_: &mut Peers) -> Result<Figures> {
    beside(&tools::nasm()?, &corpus::jobs(SMALL_FILES)?)
}

pub fn beside_yasm(_: &mut Peers) -> Result<Figures> {
    let yasm = tools::program("yasm", "Debian's yasm")?;
    let mut jobs = corpus::jobs(SMALL_FILES)?;
    jobs.retain(|job| assemble(&yasm, job).is_ok());
    ensure!(!jobs.is_empty(), "yasm takes none of the files");
    beside(&yasm, &jobs)
}

fn beside(peer: &Path, jobs: &[Job]) -> Result<Figures> {
    let rasm = tools::rasm()?;
    in_turns(|| seconds(&rasm, jobs), || seconds(peer, jobs))
}

pub fn memory(_: &mut Peers) -> Result<Figures> {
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
