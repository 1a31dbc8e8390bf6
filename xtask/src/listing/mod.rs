//! `cargo xtask listing [filter]`: holds `-l`, `-M` and `-E` against NASM's on every test case that NASM takes.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use lexopt::{Parser, ValueExt};
use rasm_cases::{Case, CaseFile, SOURCE_NAME, comparable_listing, difference};
use rayon::prelude::*;

use crate::case_folder::CaseFolder;
use crate::tools;

const SHOWN_FAILURES: usize = 30;

/// The titles of the cases whose listings differ.
const OTHER_TEXT: [&str; 2] = [
    // NASM has closed its listing when it warns.
    "a long name is cut",
    // A stored line keeps the number of a parameter, of at most 32 bits, and not its spelling.
    "a parameter past the last is empty, and braces end its number",
];

pub fn run(arguments: &mut Parser) -> Result<()> {
    let filter = arguments.value().map_or(Ok(String::new()), |text| text.string())?;
    let assemblers = Assemblers { nasm: &tools::nasm()?, rasm: &tools::rasm()? };
    let files = CaseFile::load(&filter)?;
    let is_taken = |case: &&Case| case.is_recorded && case.expected.trim() != "refused";
    let cases: Vec<&Case> = files.iter().flat_map(|file| &file.cases).filter(is_taken).collect();
    let outcomes: Vec<_> = cases.par_iter().map(|case| assemblers.check(case).context(case.name.clone())).collect();
    let failures: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).collect();
    for failure in failures.iter().take(SHOWN_FAILURES) {
        println!("{failure:#}");
    }
    ensure!(failures.is_empty(), "{} of {} cases differ", failures.len(), cases.len());
    let count = |wanted| outcomes.iter().flatten().filter(|&&reach| reach == wanted).count();
    println!(
        "{} cases have NASM's listing. {} have its dependencies, and give the same object from `-E`'s text; \
         NASM cannot do that for {}",
        cases.len() - cases.iter().filter(|case| has_other_text(case)).count(),
        count(Reach::All),
        count(Reach::Listing),
    );
    Ok(())
}

fn has_other_text(case: &Case) -> bool {
    OTHER_TEXT.iter().any(|title| case.name.ends_with(title))
}

/// How much of a case could be checked.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    All,
    /// The preprocessor needs the assembler's symbols, so that it cannot run alone.
    Listing,
}

struct Assemblers<'a> {
    nasm: &'a Path,
    rasm: &'a Path,
}

impl Assemblers<'_> {
    fn check(&self, case: &Case) -> Result<Reach> {
        // The other letters show the insides of the standard macros, which are each assembler's own.
        let listing = |assembler| output(case, assembler, &["-o", "object", "-l", "result", "-Ldm"]);
        let (wanted, found) = (rows(&listing(self.nasm)?), rows(&listing(self.rasm)?));
        let first = wanted.iter().zip(&found).find(|(wanted, found)| wanted != found);
        ensure!(
            wanted == found || has_other_text(case),
            "`-l` has {} rows for NASM's {}; NASM's, rasm's: {first:?}",
            found.len(),
            wanted.len()
        );

        if round_trip(case, self.nasm).is_err() {
            return Ok(Reach::Listing);
        }
        round_trip(case, self.rasm)?;
        let files = |assembler| output(case, assembler, &["-M", "-MT", "a", "-MF", "result"]).map(|text| words(&text));
        let (wanted, found) = (files(self.nasm)?, files(self.rasm)?);
        ensure!(wanted == found, "`-M` gives {found:?} for NASM's {wanted:?}");
        Ok(Reach::All)
    }
}

/// The file `result` that a run with these flags writes.
fn output(case: &Case, assembler: &Path, flags: &[&str]) -> Result<Vec<u8>> {
    let folder = CaseFolder::new(case)?;
    let run = folder.run(assembler, flags)?;
    ensure!(run.status.success(), "{flags:?} fails: {}", String::from_utf8_lossy(&run.stderr));
    folder.read("result")
}

/// Fails unless the preprocessed text gives the object that the source gives.
fn round_trip(case: &Case, assembler: &Path) -> Result<()> {
    let folder = CaseFolder::new(case)?;
    folder.write(SOURCE_NAME, &output(case, assembler, &["-E", "-o", "result"])?)?;
    let run = folder.run(assembler, &["-o", "result"])?;
    ensure!(run.status.success(), "`-E`'s text is refused: {}", String::from_utf8_lossy(&run.stderr));
    let change = difference(&output(case, assembler, &["-o", "result"])?, &folder.read("result")?);
    ensure!(change.is_none(), "`-E`'s text gives another object: {}", change.unwrap_or_default());
    Ok(())
}

fn rows(listing: &[u8]) -> Vec<String> {
    comparable_listing(listing).lines().map(String::from).collect()
}

fn words(rule: &[u8]) -> Vec<String> {
    String::from_utf8_lossy(rule).split_whitespace().filter(|&word| word != "\\").map(String::from).collect()
}
