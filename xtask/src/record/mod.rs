//! `cargo xtask record [--check] [filter]`: fills in the expected results of the test cases from NASM.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use lexopt::{Arg, Parser, ValueExt};
use rasm_cases::{Case, CaseFile, Outcome, RecordedListing, comparable_listing};
use rayon::prelude::*;

use crate::case_folder::CaseFolder;
use crate::tools;

pub fn run(arguments: &mut Parser) -> Result<()> {
    let (mut check, mut filter) = (false, String::new());
    while let Some(argument) = arguments.next()? {
        match argument {
            Arg::Long("check") => check = true,
            Arg::Value(text) => filter = text.string()?,
            _ => return Err(argument.unexpected().into()),
        }
    }
    let nasm = tools::nasm()?;
    let (mut recorded, mut stale) = (0, 0);
    let (files, listings) = match filter.trim_end_matches('/') {
        "" => (CaseFile::load("")?, RecordedListing::all()?),
        "listings" => (Vec::new(), RecordedListing::all()?),
        _ => (CaseFile::load(&filter)?, Vec::new()),
    };
    for file in files {
        let ask = |case: &Case| case.is_recorded.then(|| assemble(&nasm, case).context(case.name.clone())).transpose();
        let outcomes: Vec<Option<Outcome>> = file.cases.par_iter().map(ask).collect::<Result<_>>()?;
        for (case, outcome) in file.cases.iter().zip(&outcomes) {
            let Some(outcome) = outcome else { continue };
            recorded += 1;
            if !outcome.matches(&case.expected) {
                stale += 1;
                if check || matches!(outcome, Outcome::Refused) {
                    println!("{}: NASM gives {}", case.name, outcome.line());
                }
            }
        }
        let text = file.text_with(&outcomes);
        if !check && text != file.text {
            fs::write(&file.path, text)?;
        }
    }
    for listing in &listings {
        let text = list(&nasm, listing)?;
        recorded += 1;
        if text != fs::read_to_string(&listing.path)? {
            stale += 1;
            match check {
                true => println!("{}: NASM gives\n{text}", listing.path.display()),
                false => fs::write(&listing.path, text)?,
            }
        }
    }
    ensure!(!check || stale == 0, "{stale} of {recorded} results are not NASM's: run `cargo xtask record`");
    println!("{recorded} results are NASM's, {stale} of them new");
    Ok(())
}

fn list(nasm: &Path, listing: &RecordedListing) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let mut command = Command::new(nasm);
    let run = command.current_dir(&folder).arg(&listing.source).args([&listing.flag, "-oobject", "-llist"]).output()?;
    ensure!(run.status.success(), "NASM refuses {}", listing.source.display());
    Ok(comparable_listing(&fs::read(folder.path().join("list"))?))
}

fn assemble(nasm: &Path, case: &Case) -> Result<Outcome> {
    let folder = CaseFolder::new(case)?;
    let run = folder.run(nasm, &["-o", "case.out"])?;
    ensure!(run.status.code().is_some(), "NASM crashed, so this case needs `--- rasm`");
    if !run.status.success() {
        return Ok(Outcome::Refused);
    }
    let said = String::from_utf8_lossy(&run.stderr);
    let class = |line: &str| Some(line.rsplit_once("[-w+")?.1.strip_suffix(']')?.to_owned());
    let warnings = said.lines().filter_map(class).collect();
    Ok(Outcome::Assembled { output: folder.read("case.out")?, warnings })
}
