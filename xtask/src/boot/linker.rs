//! Builds a Linux program with one linker or the other.

use std::fmt;
use std::path::Path;

use anyhow::{Result, ensure};
use object::{Object, ObjectSection};
use xshell::{Shell, cmd};

use crate::scripted::LINUX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Linker {
    Lld,
    Gnu,
}

impl Linker {
    pub const ALL: [Linker; 2] = [Linker::Lld, Linker::Gnu];

    /// Builds `program` from the shell's package, and checks that it was this linker that made it.
    pub fn build(self, shell: &Shell, program: &Path) -> Result<()> {
        let name = program.file_name().unwrap_or_default();
        let flavor = if self == Linker::Lld { "lld" } else { "bfd" };
        cmd!(shell, "cargo rustc --quiet --bin {name} --target {LINUX} -- -Clink-arg=-fuse-ld={flavor}")
            .quiet()
            .run()?;
        let bytes = shell.read_binary_file(program)?;
        let file = object::File::parse(&*bytes)?;
        let comment = file.section_by_name(".comment").map(|section| section.data()).transpose()?.unwrap_or_default();
        let is_lld = String::from_utf8_lossy(comment).contains("Linker: LLD");
        ensure!(is_lld == (self == Linker::Lld), "{} was not linked by {self}", program.display());
        Ok(())
    }
}

impl fmt::Display for Linker {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if *self == Linker::Lld { "rust-lld" } else { "GNU ld" })
    }
}
