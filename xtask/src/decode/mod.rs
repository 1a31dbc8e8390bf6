//! `cargo xtask decode`: holds the decoder against iced-x86, and `rdisasm --source` against NASM and rasm.

mod meaning;
mod sources;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use lexopt::{Arg::Long, Parser, ValueExt};
use object::{Object, ObjectSection};
use xshell::cmd;

use crate::{sweep, tools};

const USAGE: &str = "usage: cargo xtask decode [options]

  --count N  random byte strings; the other checks grow with it (default 10000000)
  --seed N   (default 1)";

const MODES: [u32; 3] = [16, 32, 64];

struct Check {
    rasm: PathBuf,
    rdisasm: PathBuf,
    /// The program in `xtask/decoding`.
    helper: PathBuf,
    folder: PathBuf,
    count: usize,
    seed: u64,
}

pub fn run(arguments: &mut Parser) -> Result<()> {
    let (mut count, mut seed) = (10_000_000, 1);
    while let Some(argument) = arguments.next()? {
        match argument {
            Long("count") => count = arguments.value()?.parse()?,
            Long("seed") => seed = arguments.value()?.parse()?,
            _ => bail!("{}\n\n{USAGE}", argument.unexpected()),
        }
    }
    let (rasm, rdisasm, folder) = (tools::rasm()?, tools::rdisasm()?, tools::work_folder("decode")?);
    let check = Check { rasm, rdisasm, helper: helper("dev")?, folder, count, seed };
    only_those_who_ask_compile_it()?;
    let results = [check.random_lengths(), check.sweep_lengths(), meaning::check(&check), sources::check(&check)];
    results.into_iter().collect()
}

fn only_those_who_ask_compile_it() -> Result<()> {
    let shell = tools::shell()?;
    for (package, is_wanted) in [("rasm", false), ("rasm-build", false), ("nasm-rs", false), ("rasm-cli", true)] {
        let tree = cmd!(shell, "cargo tree --quiet --package {package} --edges no-dev --format '{p} {f}'").read()?;
        ensure!(tree.contains("disassemble") == is_wanted, "the features of `{package}` are wrong:\n{tree}");
    }
    Ok(())
}

impl Check {
    fn random_lengths(&self) -> Result<()> {
        println!("Random byte strings, beside iced-x86:");
        let (shell, helper, numbers) = (tools::shell()?, &self.helper, [self.count.to_string(), self.seed.to_string()]);
        Ok(cmd!(shell, "{helper} random {numbers...}").quiet().run()?)
    }

    fn sweep_lengths(&self) -> Result<()> {
        println!("The bytes of the sweep's lines, beside iced-x86:");
        let mut records = Vec::new();
        for (bits, bytes) in sweep::machine_code((self.count / 250_000).clamp(1, 16), self.seed)? {
            records.extend([bits as u8, bytes.len() as u8].into_iter().chain(bytes));
        }
        let (shell, helper, path) = (tools::shell()?, &self.helper, self.write("records", &records)?);
        Ok(cmd!(shell, "{helper} records {path}").quiet().run()?)
    }

    /// Random instructions that iced-x86 knows too, each padded to 16 bytes.
    fn instructions(&self, bits: u32) -> Result<Vec<u8>> {
        let numbers = [bits.into(), (self.count / 100) as u64, self.seed].map(|number| number.to_string());
        let (shell, helper) = (tools::shell()?, &self.helper);
        Ok(cmd!(shell, "{helper} instructions {numbers...}").output()?.stdout)
    }

    fn write(&self, name: &str, contents: &[u8]) -> Result<PathBuf> {
        let path = self.folder.join(name);
        fs::write(&path, contents)?;
        Ok(path)
    }
}

/// Builds the program in `xtask/decoding` with a profile of Cargo's.
pub fn helper(profile: &str) -> Result<PathBuf> {
    let shell = tools::shell()?;
    cmd!(shell, "cargo build --quiet --profile {profile} --package rasm-decoding").quiet().run()?;
    Ok(tools::workspace().join("target").join(if profile == "dev" { "debug" } else { profile }).join("rasm-decoding"))
}

/// The address and the bytes of the C library's `.text`.
pub fn libc_text() -> Result<(u64, Vec<u8>)> {
    let path = Path::new("/usr/lib/x86_64-linux-gnu/libc.so.6");
    let bytes = fs::read(path).with_context(|| format!("this task needs Debian's `{}`", path.display()))?;
    let library = object::File::parse(&*bytes)?;
    let text = library.section_by_name(".text").context("the C library has no `.text`")?;
    Ok((text.address(), text.data()?.into()))
}
