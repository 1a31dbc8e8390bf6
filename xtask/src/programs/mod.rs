//! `cargo xtask programs [--count N] [--seed N] [--kind layout|macros|segments]`: compares rasm with NASM on seeded random
//! programs of every kind, or of one, and rasm with its fast paths against rasm without them.

mod generate;
mod segments;

use std::fs;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use lexopt::{Arg, Parser, ValueExt};
use rasm_cases::{NO_FAST_PATHS, macro_program};
use rayon::prelude::*;

use self::generate::Program;
use crate::compare::corpus::Job;
use crate::compare::{Verdict, verdict};
use crate::tools;

/// Failing programs that are cut down and shown.
const SHOWN: usize = 4;

/// A kind's name, and what makes its program for a seed.
type Kind = (&'static str, fn(u64) -> Program);

const KINDS: [Kind; 3] = [
    ("layout", Program::new),
    ("macros", |seed| Program { flags: vec!["-fbin".into()], statements: macro_program(seed) }),
    ("segments", segments::program),
];

pub fn run(arguments: &mut Parser) -> Result<()> {
    let (mut count, mut first_seed, mut kinds) = (1000_u64, 0_u64, KINDS.to_vec());
    while let Some(argument) = arguments.next()? {
        match argument {
            Arg::Long("count") => count = arguments.value()?.parse()?,
            Arg::Long("seed") => first_seed = arguments.value()?.parse()?,
            Arg::Long("kind") => {
                let name = arguments.value()?.string()?;
                kinds.retain(|kind| kind.0 == name);
                if kinds.is_empty() {
                    bail!("the kinds are `layout`, `macros` and `segments`");
                }
            }
            _ => return Err(argument.unexpected().into()),
        }
    }
    kinds.into_iter().try_for_each(|kind| check(kind, first_seed, count))
}

fn check((kind, make): Kind, first_seed: u64, count: u64) -> Result<()> {
    let (nasm, rasm) = (tools::nasm()?, tools::rasm()?);
    let compare = |program: &Program| judge_program(program, &nasm, &rasm);
    let seeds = first_seed..first_seed + count;
    let verdicts = seeds.into_par_iter().map(|seed| Ok((seed, compare(&make(seed))?)));
    let verdicts: Vec<(u64, Verdict)> = verdicts.collect::<Result<_>>()?;

    let failing: Vec<u64> = verdicts.iter().filter(|entry| entry.1.difference.is_some()).map(|entry| entry.0).collect();
    for &seed in failing.iter().take(SHOWN) {
        let program = shrink(make(seed), compare)?;
        let difference = compare(&program)?.difference.unwrap_or_default();
        println!("seed {seed}, with {}:\n{}\n{difference}\n", program.flags.join(" "), program.statements.join("\n"));
    }
    let taken = verdicts.iter().filter(|(_, verdict)| verdict.is_taken).count();
    println!(
        "{count} programs ({kind}): NASM assembles {taken} and refuses the rest; rasm differs on {}",
        failing.len()
    );
    ensure!(failing.is_empty(), "the first seeds that differ are {:?}", &failing[..failing.len().min(20)]);
    ensure!(taken * 2 >= verdicts.len(), "too few of the programs are valid to say much");
    Ok(())
}

fn judge_program(program: &Program, nasm: &Path, rasm: &Path) -> Result<Verdict> {
    let folder = tempfile::tempdir()?;
    let (flags, source) = (program.flags.clone(), "program.asm".into());
    let mut job = Job { group: String::new(), folder: folder.path().into(), flags, source };
    fs::write(job.folder.join(&job.source), program.statements.join("\n") + "\n")?;
    let (expected, fast) = (job.assemble(nasm)?, job.assemble(rasm)?);
    job.flags.extend(["--before", NO_FAST_PATHS].map(String::from));
    let (plain, mut verdict) = (job.assemble(rasm)?, verdict(&expected, &fast));
    if (&plain.1, &plain.0.messages) != (&fast.1, &fast.0.messages) {
        verdict.difference = Some("the fast paths change the result".into());
    }
    Ok(verdict)
}

/// Drops statements for as long as the assemblers still differ, and NASM still takes or refuses the program.
fn shrink(mut program: Program, compare: impl Fn(&Program) -> Result<Verdict>) -> Result<Program> {
    let is_taken = compare(&program)?.is_taken;
    loop {
        let length = program.statements.len();
        for index in (0..length).rev() {
            let statement = program.statements.remove(index);
            let verdict = compare(&program)?;
            if verdict.difference.is_none() || verdict.is_taken != is_taken {
                program.statements.insert(index, statement);
            }
        }
        if program.statements.len() == length {
            return Ok(program);
        }
    }
}
