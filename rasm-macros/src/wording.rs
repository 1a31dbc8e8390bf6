//! Words the assembler's diagnostics for a macro's user, and leads them back to the call's tokens.

use rasm_core::{Diagnostic, FrameKind, Severity, Span, Style, WarningClass};

use crate::advice;
use crate::input::{Form, Operand, Source};
use crate::parameters::Parameters;
use crate::report::{Blame, Reports};

/// Runaway recursion has thousands of calls.
const MOST_CALLS_SHOWN: usize = 8;

pub fn report(diagnostic: &Diagnostic, source: &Source, parameters: Option<&Parameters<'_>>, reports: &mut Reports) {
    let (mut cause, mut help) = (diagnostic.message().to_owned(), diagnostic.help().to_vec());
    for help in help.iter_mut().filter(|help| help.contains("`-I`")) {
        *help = "a path is relative to the crate's `Cargo.toml`, or to the file that holds the source".into();
    }
    if let Some((other_cause, other_help)) = parameters.and_then(|parameters| parameters.explain(&cause)) {
        (cause, help) = (other_cause, vec![other_help]);
    }
    if let Some(span) = diagnostic.span().filter(|_| diagnostic.severity() == Severity::Error) {
        help.extend(advice::on_error(&cause, span, source, parameters));
    }
    let (blame, context) = match diagnostic.span().and_then(|span| Some((span, among_tokens(span, source)?))) {
        Some((span, tokens)) => {
            if cause.contains("not an instruction") && starts_comment(span, source) {
                help.insert(0, "among tokens, `;` starts a new statement; a comment starts with `//`".into());
            }
            (tokens, calls(diagnostic, source) + &exits(diagnostic, source))
        }
        None => {
            let spans = diagnostic.span().into_iter().chain(diagnostic.frames().iter().map(|frame| frame.span()));
            let nearest = spans.filter(|span| source.part(span.path()).is_some()).map(|span| {
                among_tokens(span, source).unwrap_or_else(|| source.locate(span.path(), span.line()).span.into())
            });
            (nearest.into_iter().next().unwrap_or_else(|| source.span().into()), excerpt(diagnostic))
        }
    };
    let help: String = help.iter().map(|help| format!("\n= help: {help}")).collect();
    let message = with_operands([cause, context, help].concat(), source);
    match diagnostic.severity() {
        Severity::Error => reports.error(blame, message),
        _ => reports.warning(blame, message),
    }
}

/// `message` with each operand as the user wrote it.
pub fn with_operands(message: String, source: &Source) -> String {
    let operands = source.operands.iter().enumerate();
    operands
        .fold(message, |message, (index, operand)| message.replace(&Operand::placeholder(index), &operand.describe()))
}

fn among_tokens(span: &Span, source: &Source) -> Option<Blame> {
    let Form::Tokens(map) = &source.part(span.path())?.form else { return None };
    map.blame(span.bytes())
}

fn starts_comment(span: &Span, source: &Source) -> bool {
    let form = source.part(span.path()).map(|part| &part.form);
    matches!(form, Some(Form::Tokens(map)) if map.starts_comment(span.bytes().start))
}

/// Lines on how the assembler came to the tokens.
fn calls(diagnostic: &Diagnostic, source: &Source) -> String {
    let calls = diagnostic.frames().iter().filter_map(|frame| {
        let FrameKind::Macro(name) = frame.kind() else { return None };
        source.part(frame.span().path())?;
        let line = source.locate(frame.span().path(), frame.span().line()).line;
        Some(format!("\n= note: in the macro `{name}`, called on line {line}"))
    });
    calls.take(MOST_CALLS_SHOWN).collect()
}

/// Lines on where the path of a warning about the calling convention goes.
fn exits(diagnostic: &Diagnostic, source: &Source) -> String {
    let is_of_path = matches!(diagnostic.class(), Some(WarningClass::Abi | WarningClass::Vzeroupper));
    let places = diagnostic.related().iter().filter(|(span, _)| is_of_path && source.part(span.path()).is_some());
    places
        .map(|(span, label)| format!("\n= note: line {}: {label}", source.locate(span.path(), span.line()).line))
        .collect()
}

/// rustc cannot underline a part of a string or a file, so the message shows it.
fn excerpt(diagnostic: &Diagnostic) -> String {
    let rendered = diagnostic.render(Style::Plain);
    let lines = rendered.lines().skip(diagnostic.message().lines().count().max(1));
    let lines = lines.take_while(|line| !line.trim_start().starts_with("= help"));
    lines.filter(|line| line.trim() != "|").flat_map(|line| ["\n", line]).collect()
}
