//! Checks the unwind tables with real unwinders.

mod generate;
mod macho;
mod steps;

use anyhow::Result;
use lexopt::{Arg, Parser, ValueExt};

use self::steps::Stepper;

pub fn run(arguments: &mut Parser) -> Result<()> {
    let (mut seed, mut count) = (1, 300);
    while let Some(argument) = arguments.next()? {
        match argument {
            Arg::Long("seed") => seed = arguments.value()?.parse()?,
            Arg::Long("count") => count = arguments.value()?.parse()?,
            other => return Err(other.unexpected().into()),
        }
    }
    let stepper = Stepper::new(seed, count)?;
    stepper.elf("elf64", "-m64")?;
    stepper.elf("elf32", "-m32")?;
    stepper.windows()?;
    macho::check(&stepper)
}
