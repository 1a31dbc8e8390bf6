//! What the analysis of frames makes of published assembly: its coverage and its warnings.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use object::{Object, ObjectSection, ObjectSymbol};

use super::faults::{self, Tally};
use crate::compare::corpus::{self, Job};
use crate::tools;

const FAULTS_PER_GROUP: usize = 60;

pub fn report(names: &[String]) -> Result<()> {
    let (rasm, folder) = (tools::rasm()?, tools::work_folder("unwind")?);
    let jobs = corpus::jobs(&if names.is_empty() { corpus::groups() } else { names.to_vec() })?;
    let (mut all_faults, mut warnings) = (Tally::default(), String::new());
    println!("| Sources | Functions | Wholly covered | `abi` warnings | Faults caught |\n|---|--:|--:|--:|--:|");
    for group in jobs.chunk_by(|first, second| first.group == second.group) {
        let [mut functions, mut covered, mut warned] = [0; 3];
        for job in group {
            let (messages, object) = assemble(job, &["--unwind", "-w+unwind", "-w+abi"], &rasm)?;
            let gaps: BTreeSet<&str> =
                of_class(&messages, "unwind").filter_map(|line| line.split('`').nth(1)).collect();
            if let Some(names) = functions_with_tables(&object, &assemble(job, &[], &rasm)?.1)? {
                functions += names.len();
                covered += names.iter().filter(|name| !gaps.contains(name.as_str())).count();
            }
            for line in of_class(&messages, "abi") {
                warned += 1;
                warnings += &format!("{}: {line}\n", job.group);
            }
        }
        let tally = faults::seed(group, FAULTS_PER_GROUP, &rasm)?;
        let share =
            if functions == 0 { "-".into() } else { format!("{:.1}%", 100.0 * covered as f64 / functions as f64) };
        let name = &group[0].group;
        println!("| {name} | {functions} | {share} | {warned} | {} of {} |", tally.caught, tally.seeded());
        all_faults.caught += tally.caught;
        all_faults.missed.extend(tally.missed);
    }
    std::fs::write(folder.join("warnings.txt"), warnings)?;
    std::fs::write(folder.join("missed.txt"), all_faults.missed.join("\n"))?;
    println!(
        "\n{} of {} faults are caught. The warnings and the missed faults are in {}",
        all_faults.caught,
        all_faults.seeded(),
        folder.display()
    );
    ensure!(all_faults.caught * 10 >= all_faults.seeded() * 9, "too few faults are caught");
    Ok(())
}

pub fn with_flags(job: &Job, more: &[&str]) -> Job {
    let flags = job.flags.iter().map(String::as_str).chain(["-Xgnu"]).chain(more.iter().copied());
    Job {
        group: job.group.clone(),
        folder: job.folder.clone(),
        flags: flags.map(String::from).collect(),
        source: job.source.clone(),
    }
}

/// The messages and the output.
pub fn assemble(job: &Job, flags: &[&str], rasm: &Path) -> Result<(String, Vec<u8>)> {
    let (run, output) = with_flags(job, flags).assemble(rasm)?;
    let output = output.with_context(|| format!("{} does not assemble: {}", job.source.display(), run.messages))?;
    Ok((run.messages, output))
}

pub fn of_class<'m>(messages: &'m str, class: &str) -> impl Iterator<Item = &'m str> {
    let tag = format!(" [-w+{class}]");
    messages.lines().filter_map(move |line| line.strip_suffix(&tag))
}

/// The global names in code, unless rasm has added no tables, as it does not to a source that has its own.
fn functions_with_tables(object: &[u8], plain: &[u8]) -> Result<Option<Vec<String>>> {
    let file = object::File::parse(object)?;
    if file.sections().count() == object::File::parse(plain)?.sections().count() {
        return Ok(None);
    }
    let is_code = |index| {
        file.section_by_index(index).is_ok_and(|section| section.name().is_ok_and(|name| name.contains("text")))
    };
    let globals = file.symbols().filter(|symbol| symbol.is_global() && symbol.section_index().is_some_and(is_code));
    Ok(Some(globals.map(|symbol| symbol.name().map(String::from)).collect::<Result<_, _>>()?))
}
