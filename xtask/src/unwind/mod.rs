//! Checks the unwind tables with real unwinders, and the `abi` warnings on real code.
//!
//! `unwind` single-steps functions and has panics cross them. `unwind rav1e` samples an encoder, `unwind suites [NAME…]`
//! reports on published assembly, and `unwind growth` times large sources.

mod faults;
mod generate;
mod growth;
mod macho;
mod programs;
mod sampling;
mod steps;
mod suites;

use anyhow::{Result, bail};
use lexopt::{Arg, Parser, ValueExt};

use self::programs::Crate;
use self::steps::Stepper;
use crate::{scripted, windows};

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
    stepper.elf("elf64", "-m64", stepper.assemble("elf64")?)?;
    stepper.elf("elf32", "-m32", stepper.assemble("elf32")?)?;
    // Some random frames are of the kinds that Windows cannot describe.
    stepper.windows("win64", stepper.assemble("win64")?, &["lost_", "random_"])?;
    macho::check(&stepper)?;

    let program = Crate::new()?;
    program.panics()?;
    // The macros are unoptimised, so they get fewer functions.
    let stepper = Stepper::new(seed, random_functions / 4)?;
    stepper.elf("`x86_global!` on Linux", "-m64", stepper.through_macro(&program, "elf64", scripted::LINUX)?)?;
    let objects = stepper.through_macro(&program, "win64", windows::TARGET)?;
    // LLVM's directives can neither chain entries nor take a depth that is no multiple of 8.
    stepper.windows(
        "`x86_global!` on Windows",
        objects,
        &["lost_", "random_", "shares_a_tail", "realigned_in_register"],
    )
}
