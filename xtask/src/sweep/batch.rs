//! Has an assembler judge many lines in one process.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// Follows each line in the output, where no instruction has these bytes.
const SEPARATOR: &str = "<<<end of line>>>";

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Taken { bytes: Vec<u8>, warning: Option<String> },
    Refused(String),
    Crashed,
}

pub struct Assembler<'a> {
    pub program: &'a Path,
    pub flags: Vec<&'a str>,
}

/// What one run said about each line.
struct Run {
    output: Option<Vec<u8>>,
    errors: Vec<Option<String>>,
    warnings: Vec<Option<String>>,
}

impl Assembler<'_> {
    /// The outcome of each line, after the directives of `header`.
    ///
    /// An assembler stops after the first pass with errors, so the lines that it did not refuse go through again.
    pub fn assemble(&self, header: &[String], lines: &[&str]) -> Result<Vec<Outcome>> {
        let Run { output, errors, warnings } = self.run(header, lines)?;
        if let Some(output) = output {
            let outcomes: Vec<Outcome> = split(&output)
                .into_iter()
                .zip(warnings)
                .map(|(bytes, warning)| Outcome::Taken { bytes, warning })
                .collect();
            ensure!(outcomes.len() == lines.len(), "{} lost a line", self.program.display());
            return Ok(outcomes);
        }
        if errors.iter().all(Option::is_none) {
            return self.find_crash(header, lines);
        }
        let rest: Vec<&str> = lines.iter().zip(&errors).filter(|pair| pair.1.is_none()).map(|pair| *pair.0).collect();
        let mut rest = self.assemble(header, &rest)?.into_iter();
        Ok(errors.into_iter().filter_map(|error| error.map(Outcome::Refused).or_else(|| rest.next())).collect())
    }

    fn find_crash(&self, header: &[String], lines: &[&str]) -> Result<Vec<Outcome>> {
        let nothing = self.run(header, &[])?;
        ensure!(nothing.output.is_some(), "{} fails on {header:?} alone", self.program.display());
        if let [_] = lines {
            return Ok(vec![Outcome::Crashed]);
        }
        let (front, back) = lines.split_at(lines.len() / 2);
        Ok([self.assemble(header, front)?, self.assemble(header, back)?].concat())
    }

    fn run(&self, header: &[String], lines: &[&str]) -> Result<Run> {
        let folder = tempfile::tempdir()?;
        let mut source: String = header.iter().flat_map(|directive| ["[", directive, "]\n"]).collect();
        for line in lines {
            writeln!(source, "{line}\ndb '{SEPARATOR}'")?;
        }
        fs::write(folder.path().join("lines.asm"), source)?;
        let result = Command::new(self.program)
            .args(&self.flags)
            .args(["-Xgnu", "-w+error=label-orphan", "-o", "lines.bin", "lines.asm"])
            .current_dir(folder.path())
            .output()
            .with_context(|| format!("cannot run {}", self.program.display()))?;
        let output = result.status.success().then(|| fs::read(folder.path().join("lines.bin"))).transpose()?;

        let mut run = Run { output, errors: vec![None; lines.len()], warnings: vec![None; lines.len()] };
        for (number, severity, message) in String::from_utf8_lossy(&result.stderr).lines().filter_map(parse_message) {
            let messages = match severity {
                "error" | "fatal" | "panic" => &mut run.errors,
                "warning" => &mut run.warnings,
                _ => continue,
            };
            if let Some(first) = number.checked_sub(header.len() + 1).and_then(|line| messages.get_mut(line / 2)) {
                first.get_or_insert_with(|| message.to_owned());
            }
        }
        Ok(run)
    }
}

/// Reads `lines.asm:12: error: message`.
fn parse_message(text: &str) -> Option<(usize, &str, &str)> {
    let (number, rest) = text.strip_prefix("lines.asm:")?.split_once(": ")?;
    let (severity, message) = rest.split_once(": ")?;
    Some((number.parse().ok()?, severity, message))
}

fn split(mut output: &[u8]) -> Vec<Vec<u8>> {
    let mut pieces = Vec::new();
    while let Some(end) = output.windows(SEPARATOR.len()).position(|window| window == SEPARATOR.as_bytes()) {
        pieces.push(output[..end].to_vec());
        output = &output[end + SEPARATOR.len()..];
    }
    pieces
}
