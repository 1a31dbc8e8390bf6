//! Words the assembler's diagnostics for a macro's user, and leads them back to the call's tokens.

use std::path::Path;

use proc_macro::Span;
use rasm_core::{Diagnostic, FrameKind, Severity, Style};

use crate::assemble::INLINE_PATH;
use crate::input::{Form, Operand, Source, TokenMap};
use crate::report::{Blame, Reports};

pub struct Wording {
    severity: Severity,
    cause: String,
    help: Vec<String>,
}

impl Wording {
    pub fn of(diagnostic: &Diagnostic) -> Self {
        let without_flags = |help: &String| match help.contains("`-I`") {
            true => "a path is relative to the crate's `Cargo.toml`, or to the file of an `include_x86!`".into(),
            false => help.clone(),
        };
        Wording {
            severity: diagnostic.severity(),
            cause: diagnostic.message().into(),
            help: diagnostic.help().iter().map(without_flags).collect(),
        }
    }

    /// The assembler takes an operand for an address, which would only confuse.
    pub fn for_operand() -> Self {
        Wording {
            severity: Severity::Error,
            cause: "the assembler needs a value here, but a Rust operand has its value only after assembly".into(),
            help: vec![
                "an operand can be an immediate, a displacement or a data item, alone or plus a number".into(),
                "do any other arithmetic in the Rust expression".into(),
            ],
        }
    }

    pub fn report(mut self, diagnostic: &Diagnostic, source: &Source, reports: &mut Reports) {
        let (blame, context) = match &source.form {
            Form::Tokens(map) => self.among_tokens(diagnostic, map),
            Form::String { literal, .. } | Form::File { literal, .. } => (Some((*literal).into()), excerpt(diagnostic)),
        };
        let help: String = self.help.iter().map(|help| format!("\n= help: {help}")).collect();
        let mut message = [self.cause, context, help].concat();
        for (index, operand) in source.operands.iter().enumerate() {
            message = message.replace(&Operand::placeholder(index), &operand.describe());
        }
        let blame = blame.unwrap_or_else(|| Span::call_site().into());
        match self.severity {
            Severity::Error => reports.error(blame, message),
            _ => reports.warning(blame, message),
        }
    }

    /// The tokens to underline, and lines on how the assembler came to them.
    fn among_tokens(&mut self, diagnostic: &Diagnostic, map: &TokenMap) -> (Option<Blame>, String) {
        let blame = |span: &rasm_core::Span| map.blame(span.bytes()).filter(|_| span.path() == Path::new(INLINE_PATH));
        let Some((span, tokens)) = diagnostic.span().and_then(|span| Some((span, blame(span)?))) else {
            return (diagnostic.frames().iter().find_map(|frame| blame(frame.span())), excerpt(diagnostic));
        };
        if map.starts_comment(span.bytes().start) {
            self.help.insert(0, "among tokens, `;` starts a new statement; a comment starts with `//`".into());
        }
        let calls = diagnostic.frames().iter().filter_map(|frame| {
            let FrameKind::Macro(name) = frame.kind() else { return None };
            Some(format!("\n= note: in the macro `{name}`, called on line {}", blame(frame.span())?.first.line()))
        });
        // Runaway recursion has thousands of calls.
        (Some(tokens), calls.take(8).collect())
    }
}

/// rustc cannot underline a part of a string or a file, so the message shows it.
fn excerpt(diagnostic: &Diagnostic) -> String {
    let rendered = diagnostic.render(Style::Plain);
    let lines = rendered.lines().skip(diagnostic.message().lines().count().max(1));
    let lines = lines.take_while(|line| !line.trim_start().starts_with("= help"));
    lines.filter(|line| line.trim() != "|").flat_map(|line| ["\n", line]).collect()
}
