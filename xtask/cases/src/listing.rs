//! Listings that NASM wrote for sources of ours, and the form in which two listings are compared.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

/// The file `NAME.LETTERS.lst`, which is the listing of `NAME.asm` under `-LLETTERS`.
pub struct RecordedListing {
    /// The listing, as [`comparable_listing`] gives it.
    pub path: PathBuf,
    /// `NAME.asm`
    pub source: PathBuf,
    /// `-LLETTERS`
    pub flag: String,
}

impl RecordedListing {
    /// Those in `rasm-core/tests/cases/listings`.
    pub fn all() -> Result<Vec<Self>> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../rasm-core/tests/cases/listings");
        let mut all = Vec::new();
        for entry in folder.read_dir()? {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "lst") {
                let stem = path.with_extension("");
                let letters = stem.extension().with_context(|| format!("{} names no letters", path.display()))?;
                all.push(Self { flag: format!("-L{}", letters.display()), source: stem.with_extension("asm"), path });
            }
        }
        ensure!(!all.is_empty(), "{} has no listings", folder.display());
        Ok(all)
    }
}

/// A listing without what is each assembler's own: the words of a message and how often it comes in one row, the
/// standard macros that `-Ls` starts with, and the numbers of calls and contexts.
pub fn comparable_listing(listing: &[u8]) -> String {
    let text = String::from_utf8_lossy(listing);
    let is_predefined = |row: &str| row.starts_with("     0 ") && row.contains(" ;;; %");
    let mut rows: Vec<String> = Vec::new();
    for row in text.lines().filter(|row| !is_predefined(row)) {
        match without_words(row) {
            Some(message) if rows.last() == Some(&message) => {}
            Some(message) => rows.push(message),
            None => rows.push(without_number(&without_number(row.trim_end(), "..@"), "::")),
        }
    }
    rows.join("\n") + "\n"
}

/// A message's place, severity and class. `None` for any other row.
fn without_words(row: &str) -> Option<String> {
    row.get(16..).filter(|rest| rest.starts_with("****"))?;
    let class = row.rsplit_once(" [-w+").map_or("", |(_, class)| class.trim_end_matches(']'));
    Some(format!("{}: {class}", row.split_once(':')?.0).trim_end().into())
}

fn without_number(row: &str, mark: &str) -> String {
    let mut parts = row.split(mark);
    let first = parts.next().into_iter();
    let others = parts.map(|part| part.trim_start_matches(|character: char| character.is_ascii_digit()));
    first.chain(others).collect::<Vec<_>>().join(mark)
}
