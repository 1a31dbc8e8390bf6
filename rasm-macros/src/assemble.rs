//! Runs the assembler on a call's source, and leads its diagnostics back to the call.

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use proc_macro::Span;
use rasm_core::{Assembly, Diagnostic, FileSystem, Format, FrameKind, Host, Options, Severity, Style};

use crate::input::{Form, Operand, Source, TokenMap};
use crate::program::Program;
use crate::report::{Blame, Reports};

/// What diagnostics call a source that is written in the call.
pub const INLINE_PATH: &str = "<x86!>";

const COMMENT_HELP: &str = "among tokens, `;` starts a new statement; a comment starts with `//`";
const OPERAND_HELP: &str = "a Rust operand gets its value only after assembly. It can be an immediate, a displacement \
                            or a data item, alone or plus a number";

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
    // An error that goes away when the operands are plain numbers is due to them.
    let has_operand_errors = assembly.module().is_none() && !source.operands.is_empty();
    let with_numbers =
        has_operand_errors.then(|| run(&source, &host, |placeholder| format!("%define {placeholder} 1")));
    for diagnostic in assembly.diagnostics() {
        let is_due_to_operand = with_numbers.as_ref().is_some_and(|other| {
            let errors = other.diagnostics().iter().filter(|other| other.severity() == Severity::Error);
            diagnostic.severity() == Severity::Error && errors.map(line_of).all(|line| line != line_of(diagnostic))
        });
        report(diagnostic, is_due_to_operand.then_some(OPERAND_HELP), &source, reports);
    }

    files.extend(assembly.files_read().iter().map(|path| host.0.join(path)));
    let program = Program::new(assembly.module()?, source, files, assembly.variables_read().to_vec());
    program.check_operands(reports);
    Some(program)
}

fn line_of(diagnostic: &Diagnostic) -> Option<(&Path, u32)> {
    diagnostic.span().map(|span| (span.path(), span.line()))
}

/// `declare` gives the line that introduces an operand's placeholder.
fn run(source: &Source, host: &Crate, declare: fn(&str) -> String) -> Assembly {
    let mut options = Options::new(Format::Image);
    options.before("[default rel]").labels_need_colon(matches!(source.form, Form::Tokens(_)));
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

fn report(diagnostic: &Diagnostic, help: Option<&str>, source: &Source, reports: &mut Reports) {
    let (blame, mut message) = match &source.form {
        Form::Tokens(map) => describe_among_tokens(diagnostic, map),
        Form::String { literal, .. } | Form::File { literal, .. } => ((*literal).into(), with_excerpt(diagnostic)),
    };
    if let Some(help) = help {
        message += &format!("\n= help: {help}");
    }
    for (index, operand) in source.operands.iter().enumerate() {
        message = message.replace(&Operand::placeholder(index), &operand.describe());
    }
    match diagnostic.severity() {
        Severity::Error => reports.error(blame, message),
        _ => reports.warning(blame, message),
    }
}

/// rustc cannot underline a part of a string or a file, so the message shows it.
fn with_excerpt(diagnostic: &Diagnostic) -> String {
    let rendered = diagnostic.render(Style::Plain);
    // rustc writes the severity.
    let start = rendered.find(diagnostic.message()).unwrap_or(0);
    rendered[start..].trim_end().to_owned()
}

fn describe_among_tokens(diagnostic: &Diagnostic, map: &TokenMap) -> (Blame, String) {
    let is_inline = |span: &&rasm_core::Span| span.path() == Path::new(INLINE_PATH);
    let blame = |span: Option<&rasm_core::Span>| span.and_then(|span| map.blame(span.bytes()));
    let Some(span) = diagnostic.span().filter(is_inline) else {
        let step = diagnostic.frames().iter().map(|frame| frame.span()).find(is_inline);
        return (blame(step).unwrap_or(Span::call_site().into()), with_excerpt(diagnostic));
    };

    let mut message = diagnostic.message().to_owned();
    if map.starts_comment(span.bytes().start) {
        message += &format!("\n= help: {COMMENT_HELP}");
    }
    for help in diagnostic.help() {
        message += &format!("\n= help: {help}");
    }
    for frame in diagnostic.frames() {
        if let (FrameKind::Macro(name), Some(call)) = (frame.kind(), blame(Some(frame.span()).filter(is_inline))) {
            message += &format!("\n= note: in the macro `{name}`, called on line {}", call.first.line());
        }
    }
    (blame(Some(span)).unwrap_or(Span::call_site().into()), message)
}
