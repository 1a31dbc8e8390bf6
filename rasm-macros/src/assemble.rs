//! Runs the assembler on a call's source.

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rasm_core::{Assembly, Diagnostic, FileSystem, Format, Host, Options, Severity, WarningClass};

use crate::input::{Form, Operand, Source};
use crate::program::Program;
use crate::report::Reports;
use crate::wording::Wording;

/// What diagnostics call a source that is written in the call.
pub const INLINE_PATH: &str = "<x86!>";

/// Reads files relative to the manifest of the crate being compiled.
struct Crate(PathBuf);

impl Host for Crate {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        FileSystem.read(&self.0.join(path), limit)
    }

    fn variable(&self, name: &str) -> Option<Vec<u8>> {
        FileSystem.variable(name)
    }

    fn now(&self) -> SystemTime {
        FileSystem.now()
    }
}

pub fn assemble(mut source: Source, reports: &mut Reports) -> Option<Program> {
    let root = std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).or_else(|| std::env::current_dir().ok());
    let host = Crate(root.unwrap_or_default());
    let mut files = Vec::new();
    if let Form::File { literal, path } = &source.form {
        let full_path = host.0.join(path);
        let help = "the path is relative to the crate's `Cargo.toml`";
        source.text = std::fs::read(&full_path)
            .map_err(|error| {
                reports.error(*literal, format!("cannot read `{}`: {error}\n= help: {help}", path.display()))
            })
            .ok()?;
        files.push(full_path);
    }

    let assembly = run(&source, &host, |placeholder| format!("[extern {placeholder}]"));
    let suspects = !source.operands.is_empty() && assembly.diagnostics().iter().any(may_be_due_to_operand);
    let with_numbers = suspects.then(|| run(&source, &host, |placeholder| format!("%define {placeholder} 1")));
    for diagnostic in assembly.diagnostics() {
        // A problem that goes away when the operands are plain numbers is due to them.
        let goes_away = with_numbers.as_ref().is_some_and(|other| {
            let mut others = other.diagnostics().iter().filter(|other| other.severity() == diagnostic.severity());
            others.all(|other| line_of(other) != line_of(diagnostic))
        });
        match goes_away && may_be_due_to_operand(diagnostic) {
            true => Wording::for_operand().report(diagnostic, &source, reports),
            false => Wording::of(diagnostic).report(diagnostic, &source, reports),
        }
    }

    files.extend(assembly.files_read().iter().map(|path| host.0.join(path)));
    let program = Program::new(assembly.module()?, source, files, assembly.variables_read().to_vec());
    program.check_operands(reports);
    Some(program)
}

/// In places NASM takes an `extern` for zero and only warns: in the four flag bits of `ccmp`, and in `equ N * 2`.
fn may_be_due_to_operand(diagnostic: &Diagnostic) -> bool {
    diagnostic.severity() == Severity::Error
        || matches!(diagnostic.class(), Some(WarningClass::NumberOverflow | WarningClass::Suspect))
}

fn line_of(diagnostic: &Diagnostic) -> Option<(&Path, u32)> {
    diagnostic.span().map(|span| (span.path(), span.line()))
}

/// `declare` gives the line that introduces an operand's placeholder.
fn run(source: &Source, host: &Crate, declare: fn(&str) -> String) -> Assembly {
    let mut options = Options::new(Format::Image);
    options.labels_need_colon(matches!(source.form, Form::Tokens(_)));
    for (index, operand) in source.operands.iter().enumerate() {
        let placeholder = Operand::placeholder(index);
        options.before(declare(&placeholder));
        if let Some(name) = &operand.name {
            options.define(name.as_str(), placeholder);
        }
    }
    let path = match &source.form {
        Form::File { path, .. } => {
            options.include_directory(path.parent().unwrap_or(path));
            path
        }
        _ => Path::new(INLINE_PATH),
    };
    rasm_core::assemble(path, &source.text, &options, host)
}
