//! Assembles every case in `rasm-core/tests/cases`. `CASES=text` picks the files with that text in their path.

use std::io;
use std::panic::catch_unwind;
use std::path::{Component, Path};

use rasm_cases::{Case, CaseFile, NO_FAST_PATHS, Outcome, SOURCE_NAME, macro_program};
use rasm_core::flags::{self, Request};
use rasm_core::{Assembly, Format, Host, Options, Severity, Style};

/// Supplies a case's own files and variables.
struct CaseHost<'a>(&'a Case);

impl Host for CaseHost<'_> {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let steps = || path.components().filter(|step| *step != Component::CurDir);
        let files = self.0.files.iter().map(|(name, text)| (name.as_str(), text));
        let mut files = files.chain([(SOURCE_NAME, &self.0.source)]);
        let (_, text) = files.find(|file| Path::new(file.0).components().eq(steps())).ok_or(io::ErrorKind::NotFound)?;
        Ok(text.bytes().take(limit.try_into().unwrap_or(usize::MAX)).collect())
    }

    fn variable(&self, name: &str) -> Option<Vec<u8>> {
        self.0.variables.iter().find(|variable| variable.0 == name).map(|variable| variable.1.clone().into())
    }
}

fn messages(assembly: &Assembly) -> String {
    assembly.diagnostics().iter().map(|diagnostic| diagnostic.render(Style::Plain) + "\n").collect()
}

/// Assembles a source with the fast paths and without, which must give the same output and the same messages.
fn assemble_both_ways(source: &str, options: &Options, host: &dyn Host) -> Result<Assembly, String> {
    let fast = rasm_core::assemble(SOURCE_NAME, source, options, host);
    let plain = rasm_core::assemble(SOURCE_NAME, source, options.clone().before(NO_FAST_PATHS), host);
    if fast.output() != plain.output() || messages(&fast) != messages(&plain) {
        return Err(format!(
            "the fast paths change the result:\n{}\nwithout them:\n{}",
            messages(&fast),
            messages(&plain)
        ));
    }
    Ok(fast)
}

/// What is wrong with rasm's result for `case`, if anything.
fn check(case: &Case) -> Result<(), String> {
    let mut options = Options::new(Format::Bin);
    let requests = flags::parse(&case.flags, &mut options, &CaseHost(case)).map_err(|error| error.to_string())?;
    if let Some(request) = requests.iter().find(|request| !matches!(request, Request::Warning(_))) {
        return Err(format!("a case cannot use the flag for {request:?}"));
    }
    let assembly = assemble_both_ways(&case.source, &options, &CaseHost(case))?;
    let diagnostics = assembly.diagnostics();
    let warnings = diagnostics.iter().filter_map(|diagnostic| Some(diagnostic.class()?.name().into())).collect();
    let outcome =
        assembly.output().map_or(Outcome::Refused, |output| Outcome::Assembled { output: output.into(), warnings });
    let said = messages(&assembly);

    if !outcome.matches(&case.expected) {
        let expected = if case.expected.is_empty() { "nothing yet: run `cargo xtask record`" } else { &case.expected };
        return Err(format!("expected:\n{}\ngot:\n{}\n{said}", expected.trim_end(), outcome.lines().join("\n")));
    }
    if matches!(outcome, Outcome::Refused) && said.is_empty() {
        return Err("refused with no message\n".into());
    }
    let first_error = diagnostics.iter().find(|diagnostic| diagnostic.severity() == Severity::Error);
    if let (Some(error), None) = (first_error, &case.cause) {
        return Err(format!("the result must name its cause, as in `refused: {}`\n", error.message()));
    }
    if let Some(cause) =
        case.cause.as_ref().filter(|&cause| !first_error.is_some_and(|it| it.message().contains(cause)))
    {
        return Err(format!("the first error does not say `{cause}`:\n{said}"));
    }
    // The excerpts are left out, or any text of the source would pass for a message.
    let told = |text: &String| {
        diagnostics
            .iter()
            .any(|told| told.message().contains(text) || told.help().iter().any(|help| help.contains(text)))
    };
    match case.messages.iter().find(|text| !told(text)) {
        Some(missing) => Err(format!("no message says `{missing}`:\n{said}")),
        None => Ok(()),
    }
}

#[test]
fn every_case_gives_its_expected_result() {
    let files = CaseFile::load(&std::env::var("CASES").unwrap_or_default()).unwrap();
    let cases: Vec<&Case> = files.iter().flat_map(|file| &file.cases).collect();
    let mut failures = 0;
    for case in &cases {
        if let Err(report) = catch_unwind(|| check(case)).unwrap_or_else(|_| Err("rasm panicked\n".into())) {
            println!("FAILED {}\n{report}", case.name);
            failures += 1;
        }
    }
    assert!(failures == 0, "{failures} of {} cases failed", cases.len());
}

#[test]
fn the_fast_paths_change_no_random_program() {
    const PROGRAMS: u64 = 400;
    let mut assembled = 0;
    for seed in 0..PROGRAMS {
        let source = macro_program(seed).join("\n");
        match assemble_both_ways(&source, &Options::new(Format::Bin), &CaseHost(&Case::default())) {
            Ok(assembly) => assembled += u64::from(assembly.output().is_some()),
            Err(report) => panic!("seed {seed}: {report}\n{source}"),
        }
    }
    assert!(assembled > PROGRAMS * 3 / 4, "only {assembled} of the programs are valid");
}
