//! Runs a program and measures what it used.

use std::fs;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};
use wait4::Wait4;

use super::corpus::Job;

/// A finished run.
pub struct Run {
    /// `None` if a signal ended it.
    pub exit_code: Option<i32>,
    /// User and system time, with that of its children.
    pub seconds: f64,
    pub peak_bytes: u64,
    pub messages: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Result<Run> {
        let spawned = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
        let mut child = spawned.with_context(|| format!("cannot run {command:?}"))?;
        let mut messages = Vec::new();
        child.stderr.take().context("no pipe")?.read_to_end(&mut messages)?;
        let used = child.wait4()?;
        Ok(Run {
            exit_code: used.status.code(),
            seconds: (used.rusage.utime + used.rusage.stime).as_secs_f64(),
            peak_bytes: used.rusage.maxrss,
            messages: String::from_utf8_lossy(&messages).into(),
        })
    }

    pub fn succeeded(&self) -> bool {
        self.exit_code == Some(0)
    }
}

impl Job {
    /// Runs `assembler`, and gives its output if it succeeds.
    pub fn assemble(&self, assembler: &Path) -> Result<(Run, Option<Vec<u8>>)> {
        let scratch = tempfile::tempdir()?;
        let output = scratch.path().join("output");
        let mut command = Command::new(assembler);
        command.current_dir(&self.folder).env_remove("NASMENV").args(&self.flags).arg("-o").arg(&output);
        let run = Run::of(command.arg(&self.source))?;
        let output = run.succeeded().then(|| fs::read(output)).transpose()?;
        Ok((run, output))
    }
}
