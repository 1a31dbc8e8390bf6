//! The rows that time the disassembler and the decoder, on the C library's code.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use wait4::Wait4;
use xshell::cmd;

use super::{Figures, MANY_TURNS, in_turns};
use crate::{decode, tools};

pub fn beside_ndisasm() -> Result<Figures> {
    let (rdisasm, ndisasm, code) = (tools::rdisasm()?, tools::nasm()?.with_file_name("ndisasm"), code()?);
    let seconds = |program: &Path| {
        let run = Command::new(program).arg("-b64").arg(&code).stdout(Stdio::null()).spawn()?.wait4()?;
        ensure!(run.status.success(), "{} fails", program.display());
        Ok((run.rusage.utime + run.rusage.stime).as_secs_f64())
    };
    in_turns(MANY_TURNS, || seconds(&rdisasm), || seconds(&ndisasm))
}

pub fn decode() -> Result<Figures> {
    beside_iced("decode")
}

pub fn format() -> Result<Figures> {
    beside_iced("format")
}

fn beside_iced(work: &str) -> Result<Figures> {
    let (shell, helper, code) = (tools::shell()?, decode::helper("release")?, code()?);
    let times = cmd!(shell, "{helper} time {work} {code}").read()?;
    let (rasm, peer) = times.split_once(' ').context("two times were expected")?;
    Ok(Figures { rasm: rasm.parse()?, peer: peer.parse()?, unit: "ns" })
}

fn code() -> Result<PathBuf> {
    let path = tools::work_folder("bench")?.join("libc.text");
    fs::write(&path, decode::libc_text()?.1)?;
    Ok(path)
}
