//! Reads case files, and writes results back into them.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::Outcome;

/// What a case's source is called while it is assembled.
pub const SOURCE_NAME: &str = "case.asm";

/// Stands between the source and the result of a one-line case.
const ARROW: &str = " => ";
/// Stands for a line break in a one-line case.
const BREAK: &str = " ;; ";

/// Stands before the cause in a refusal's result.
const REFUSED_FOR: &str = "refused: ";

/// One source with its expected result.
#[derive(Clone, Debug, Default)]
pub struct Case {
    /// The file, line and title.
    pub name: String,
    /// NASM's flags.
    pub flags: Vec<String>,
    /// The text to assemble.
    pub source: String,
    /// The name and contents of each file that the source may include.
    pub files: Vec<(String, String)>,
    /// The name and value of each environment variable that is set.
    pub variables: Vec<(String, String)>,
    /// Pieces of text that rasm's messages must contain.
    pub messages: Vec<String>,
    /// The result, as [`Outcome::matches`] takes it.
    pub expected: String,
    /// Whether the result comes from NASM, rather than from the case's author.
    pub is_recorded: bool,
    /// What a refusal's first error must say.
    pub cause: Option<String>,
    slot: Slot,
}

impl Case {
    fn expecting(self, result: &str) -> Case {
        match result.trim().strip_prefix(REFUSED_FOR) {
            Some(cause) => Case { expected: "refused".into(), cause: Some(cause.into()), ..self },
            None => Case { expected: result.into(), ..self },
        }
    }
}

/// Where a case's result stands in its file, as line indices.
#[derive(Clone, Debug)]
enum Slot {
    Block(Range<usize>),
    Line { index: usize, source: String, column: usize },
}

impl Default for Slot {
    fn default() -> Self {
        Slot::Block(0..0)
    }
}

/// A line that starts with `=== ` or `--- `, and the lines up to the next one.
struct Part<'a> {
    keyword: &'a str,
    argument: &'a str,
    /// The index of the first line of `body`.
    start: usize,
    body: &'a [&'a str],
}

impl Part<'_> {
    fn text(&self) -> String {
        self.body.iter().flat_map(|line| [line, "\n"]).collect()
    }
}

/// A file of cases.
pub struct CaseFile {
    /// Where it lies.
    pub path: PathBuf,
    /// Its contents.
    pub text: String,
    /// Its cases, in order.
    pub cases: Vec<Case>,
}

impl CaseFile {
    /// The case files whose path below the cases' folder contains `filter`. It is an error if there is none.
    pub fn load(filter: &str) -> Result<Vec<CaseFile>> {
        let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).context("no workspace")?;
        let folder = workspace.join("rasm-core/tests/cases");
        let mut files = Vec::new();
        for path in glob::glob(&format!("{}/**/*.cases", glob::Pattern::escape(&folder.to_string_lossy())))? {
            let path = path?;
            let name = path.strip_prefix(&folder)?.display().to_string();
            if name.contains(filter) {
                let text = fs::read_to_string(&path).with_context(|| name.clone())?;
                files.push(CaseFile { cases: parse(&name, &text)?, path, text });
            }
        }
        ensure!(!files.is_empty(), "no case file has `{filter}` in its path");
        Ok(files)
    }

    /// The file's text with the result of each case replaced by its entry in `outcomes`, where it has one.
    pub fn text_with(&self, outcomes: &[Option<Outcome>]) -> String {
        let mut lines: Vec<String> = self.text.lines().map(String::from).collect();
        for (case, outcome) in self.cases.iter().zip(outcomes).rev() {
            match (&case.slot, outcome) {
                (_, None) => {}
                (_, Some(Outcome::Refused)) if case.cause.is_some() => {}
                (Slot::Block(range), Some(outcome)) => _ = lines.splice(range.clone(), outcome.lines()),
                (Slot::Line { index, source, column }, Some(outcome)) => {
                    lines[*index] = format!("{source:column$}{ARROW}{}", outcome.line());
                }
            }
        }
        lines.join("\n") + "\n"
    }
}

fn parse(file: &str, text: &str) -> Result<Vec<Case>> {
    let lines: Vec<&str> = text.lines().collect();
    let mut cases = Vec::new();
    // What stands before the first title holds for every case.
    let mut shared = Case::default();
    for group in parts(&lines).chunk_by(|_, next| next.keyword != "===") {
        let place = || format!("{file}:{}", group[0].start);
        let (mut case, count) = (shared.clone(), cases.len());
        for part in group {
            apply(part, file, &mut case, &mut cases).with_context(|| format!("{file}:{}", part.start))?;
        }
        if group[0].keyword == "===" {
            ensure!(cases.len() > count, "{}: the case lacks `--- nasm`, `--- rasm` or `--- each`", place());
            let last = group.last().map_or("", |part| part.keyword);
            ensure!(["nasm", "rasm", "each"].contains(&last), "{}: the result must come last", place());
        } else {
            shared = case;
        }
    }
    Ok(cases)
}

fn parts<'a>(lines: &'a [&'a str]) -> Vec<Part<'a>> {
    let is_head = |index: &usize| lines[*index].starts_with("=== ") || lines[*index].starts_with("--- ");
    let heads: Vec<usize> = (0..lines.len()).filter(is_head).chain([lines.len()]).collect();
    let part = |bounds: &[usize]| {
        let head = lines[bounds[0]].strip_prefix("--- ").unwrap_or(lines[bounds[0]]);
        let (keyword, argument) = head.split_once(' ').unwrap_or((head, ""));
        let body = &lines[bounds[0] + 1..bounds[1]];
        let length = body.iter().rposition(|line| !line.is_empty()).map_or(0, |last| last + 1);
        let keyword = keyword.trim_end_matches(':');
        Part { keyword, argument: argument.trim(), start: bounds[0] + 1, body: &body[..length] }
    };
    heads.windows(2).map(part).collect()
}

/// Adds a part to `case`. A part that holds results makes cases of it.
fn apply(part: &Part, file: &str, case: &mut Case, cases: &mut Vec<Case>) -> Result<()> {
    let argument = part.argument;
    match part.keyword {
        "===" => case.name = format!("{file}:{}: {argument}", part.start),
        "flags" => case.flags.extend(shlex::split(argument).context("a quote is not closed")?),
        "message" => case.messages.push(argument.into()),
        "variable" => {
            let (name, value) = argument.split_once('=').context("a variable is written as NAME=value")?;
            case.variables.push((name.into(), value.into()));
        }
        "file" => case.files.push((argument.into(), part.text())),
        "nasm" | "rasm" => {
            let is_recorded = part.keyword == "nasm";
            ensure!(is_recorded || !argument.is_empty(), "say why NASM's result is not used: `--- rasm: reason`");
            let slot = Slot::Block(part.start..part.start + part.body.len());
            cases.push(Case { is_recorded, slot, ..case.clone() }.expecting(&part.text()));
        }
        "each" => {
            ensure!(argument.is_empty() || argument.starts_with("rasm: "), "write `--- each` or `--- each rasm: why`");
            cases.extend(one_line_cases(part, file, case));
        }
        keyword => bail!("`--- {keyword}` is not a part of a case"),
    }
    if ["===", "flags", "message", "variable"].contains(&part.keyword) {
        case.source += &part.text();
    }
    Ok(())
}

fn one_line_cases(part: &Part, file: &str, preamble: &Case) -> Vec<Case> {
    const WIDEST_COLUMN: usize = 64;
    let rows: Vec<(usize, &str, &str)> = (part.start..)
        .zip(part.body)
        .filter(|(_, line)| !line.trim().is_empty() && !line.starts_with(';'))
        .map(|(index, line)| {
            let (source, expected) = line.rsplit_once(ARROW).unwrap_or((line.trim_end_matches(" =>"), ""));
            (index, source.trim_end(), expected)
        })
        .collect();
    let widths = rows.iter().map(|row| row.1.chars().count());
    let column = widths.filter(|&width| width <= WIDEST_COLUMN).max().unwrap_or(0);
    let case = |&(index, source, _): &(usize, &str, &str)| Case {
        name: format!("{file}:{}: {source}", index + 1),
        source: format!("{}{}\n", preamble.source, source.replace(BREAK, "\n")),
        is_recorded: part.argument.is_empty(),
        slot: Slot::Line { index, source: source.into(), column },
        ..preamble.clone()
    };
    rows.iter().map(|row| case(row).expecting(row.2)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "--- flags -O0\n\n=== one\n--- flags '-DA=1 2'\nnop\n--- file a.inc\nret\n--- nasm\n\n\
                        === two\nbits 32\n--- each\nnop ;; nop\nret => 00\n--- each rasm: newer\nx => refused\n";

    #[test]
    fn cases_inherit_from_the_file_and_the_preamble() {
        let cases = parse("f", TEXT).unwrap();
        assert_eq!(cases[0].flags, ["-O0", "-DA=1 2"]);
        assert_eq!(cases[0].files, [("a.inc".into(), "ret\n".into())]);
        assert_eq!(cases[1].source, "bits 32\nnop\nnop\n");
        assert_eq!(cases.iter().map(|case| case.is_recorded).collect::<Vec<_>>(), [true, true, true, false]);
    }

    #[test]
    fn results_are_written_in_place() {
        let file = CaseFile { path: "f".into(), text: TEXT.into(), cases: parse("f", TEXT).unwrap() };
        let text = file.text_with(&[Some(Outcome::Refused), None, Some(Outcome::Refused), None]);
        let expected = TEXT.replace("--- nasm\n", "--- nasm\nrefused\n").replace("ret => 00", "ret        => refused");
        assert_eq!(text, expected);
    }

    #[test]
    fn a_refusal_keeps_its_cause() {
        let text = "=== one\n--- each\nx => refused: no such thing\n";
        let file = CaseFile { path: "f".into(), text: text.into(), cases: parse("f", text).unwrap() };
        assert_eq!((&*file.cases[0].expected, file.cases[0].cause.as_deref()), ("refused", Some("no such thing")));
        assert_eq!(file.text_with(&[Some(Outcome::Refused)]), text);
    }

    #[test]
    fn a_case_without_a_result_is_an_error() {
        assert!(parse("f", "=== one\nnop\n").is_err());
    }
}
