//! A test case written out as files, for an assembler's command to run on.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Context, Result};
use rasm_cases::{Case, SOURCE_NAME};
use tempfile::TempDir;

pub struct CaseFolder<'a> {
    case: &'a Case,
    folder: TempDir,
}

impl<'a> CaseFolder<'a> {
    pub fn new(case: &'a Case) -> Result<Self> {
        let folder = CaseFolder { case, folder: tempfile::tempdir()? };
        folder.write(SOURCE_NAME, case.source.as_bytes())?;
        for (name, text) in &case.files {
            folder.write(name, text.as_bytes())?;
        }
        Ok(folder)
    }

    pub fn write(&self, name: &str, contents: &[u8]) -> Result<()> {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().context("the file has no folder")?)?;
        Ok(fs::write(path, contents)?)
    }

    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        fs::read(self.folder.path().join(name)).with_context(|| format!("no `{name}` was written"))
    }

    /// Runs an assembler on the source, with the case's flags and then `flags`.
    pub fn run(&self, assembler: &Path, flags: &[&str]) -> Result<Output> {
        let mut command = Command::new(assembler);
        command.current_dir(self.folder.path()).env_clear().envs(self.case.variables.clone());
        Ok(command.args(&self.case.flags).args(flags).arg(SOURCE_NAME).output()?)
    }
}
