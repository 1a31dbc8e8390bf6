//! Drops a `pop` or the save of a register from published assembly, and sees whether `-w+abi` notices.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::suites::{assemble, of_class};
use crate::compare::corpus::Job;

#[derive(Default)]
pub struct Tally {
    pub caught: usize,
    pub missed: Vec<String>,
}

impl Tally {
    pub fn seeded(&self) -> usize {
        self.caught + self.missed.len()
    }
}

/// Tries `count` faults, drawn evenly from all that the group's sources allow once their macros are expanded.
pub fn seed(group: &[Job], count: usize, rasm: &Path) -> Result<Tally> {
    let texts = group.iter().map(|job| Ok(String::from_utf8_lossy(&assemble(job, &["-E"], rasm)?.1).into_owned()));
    let texts = texts.collect::<Result<Vec<String>>>()?;
    let format = group[0].group.rsplit('/').next().unwrap_or_default();
    let sites =
        texts.iter().enumerate().flat_map(|(file, text)| sites(text, format).into_iter().map(move |site| (file, site)));
    let mut sites: Vec<_> = sites.collect();
    fastrand::Rng::with_seed(1).shuffle(&mut sites);

    let (folder, mut tally) = (tempfile::tempdir()?, Tally::default());
    let job = Job {
        group: String::new(),
        folder: folder.path().into(),
        flags: vec![format!("-f{format}")],
        source: "fault.asm".into(),
    };
    let warnings = |lines: &[&str]| -> Result<BTreeSet<String>> {
        std::fs::write(job.folder.join(&job.source), lines.join("\n"))?;
        let messages = assemble(&job, &["-w+abi"], rasm)?.0;
        Ok(of_class(&messages, "abi").map(String::from).collect())
    };
    let mut without_faults = vec![None; texts.len()];
    for (file, site) in sites.into_iter().take(count) {
        let mut lines: Vec<&str> = texts[file].lines().collect();
        let known = match &mut without_faults[file] {
            Some(known) => known,
            unknown => unknown.insert(warnings(&lines)?),
        };
        let dropped = std::mem::take(&mut lines[site.line]).trim();
        match warnings(&lines)?.is_subset(known) {
            true => tally.missed.push(format!(
                "{} {}: `{dropped}` after {}",
                group[file].group,
                group[file].source.display(),
                site.function
            )),
            false => tally.caught += 1,
        }
    }
    Ok(tally)
}

struct Site {
    line: usize,
    function: String,
}

/// Each `pop`, and each push or store of a saved register that is the first line of its function to name it.
fn sites(text: &str, format: &str) -> Vec<Site> {
    let saved = match format {
        "win64" => "bx bp si di r12 r13 r14 r15 mm6 mm7 mm8 mm9 mm10 mm11 mm12 mm13 mm14 mm15",
        _ if format.ends_with("64") => "bx bp r12 r13 r14 r15",
        _ => "bx bp si di",
    };
    let (mut sites, mut named, mut function) = (Vec::new(), BTreeSet::new(), "");
    for (line, text) in text.lines().enumerate() {
        if text.starts_with("[global") {
            (function, named) = (text, BTreeSet::new());
        }
        let lowered = text.to_ascii_lowercase();
        let words: Vec<&str> =
            lowered.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
        let registers = words.iter().filter_map(|word| saved.split(' ').find(|register| is_part_of(word, register)));
        let is_first = registers.fold(false, |_, register| named.insert(register));
        let last_is_saved =
            words.last().is_some_and(|word| saved.split(' ').any(|register| is_part_of(word, register)));
        let is_store = lowered.contains("],") && words.iter().any(|word| matches!(*word, "rsp" | "esp"));
        let is_save = is_first && last_is_saved && (words[0] == "push" || words[0].contains("mov") && is_store);
        if is_save || words.first() == Some(&"pop") {
            sites.push(Site { line, function: function.into() });
        }
    }
    sites
}

/// Whether `word` names all or some of the register whose names share `stem`, as `ebx` and `rbx` do `bx`.
fn is_part_of(word: &str, stem: &str) -> bool {
    word == stem || word.get(1..) == Some(stem) || word.strip_suffix(['d', 'w', 'b']) == Some(stem)
}
