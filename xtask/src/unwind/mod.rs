//! Checks the unwind tables with real unwinders, and the `abi` warnings on real code.
//!
//! `unwind` single-steps functions and has panics cross them. `unwind rav1e` samples an encoder, `unwind suites [NAME…]`
//! reports on published assembly, and `unwind growth` times large sources.

mod faults;
mod generate;
mod growth;
mod macho;
mod sampling;
mod steps;
mod suites;

use anyhow::{Result, bail};
use lexopt::{Arg, Parser, ValueExt};

use self::steps::Stepper;

pub fn run(arguments: &mut Parser) -> Result<()> {
    let (mut seed, mut count, mut words) = (1, 300, Vec::new());
    while let Some(argument) = arguments.next()? {
        match argument {
            Arg::Long("seed") => seed = arguments.value()?.parse()?,
            Arg::Long("count") => count = arguments.value()?.parse()?,
            Arg::Value(word) => words.push(word.string()?),
            other => return Err(other.unexpected().into()),
        }
    }
    match words.split_first().map(|(first, rest)| (first.as_str(), rest)) {
        None => step(seed, count),
        Some(("rav1e", [])) => sampling::check(),
        Some(("growth", [])) => growth::check(),
        Some(("suites", names)) => suites::report(names),
        Some(_) => bail!("usage: cargo xtask unwind [--seed N] [--count N] | rav1e | growth | suites [NAME…]"),
    }
}

fn step(seed: u64, random_functions: usize) -> Result<()> {
    let stepper = Stepper::new(seed, random_functions)?;
    stepper.elf("elf64", "-m64")?;
    stepper.elf("elf32", "-m32")?;
    stepper.windows()?;
    macho::check(&stepper)
}
