//! Advice on the habits that people bring from Rust and from its own assembly macros.

use rasm_core::Span;
use rasm_core::embed::is_mnemonic;

use crate::input::{Form, Line, Part, Source};
use crate::parameters::Parameters;
use crate::report::Reports;

/// More help for an error at `span`.
pub fn on_error(cause: &str, span: &Span, source: &Source, parameters: Option<&Parameters<'_>>) -> Vec<String> {
    let Some(part) = source.part(span.path()) else { return Vec::new() };
    let Some(line) = part.line(span.line()) else { return Vec::new() };
    let on_rust = on_keyword(&line, part).or_else(|| on_undefined(cause, part));
    on_rust.into_iter().chain(parameters.into_iter().flat_map(|parameters| parameters.advise_on(&line))).collect()
}

/// A `const` or `sym` that is still in the text was not read as an operand.
fn on_keyword(line: &Line, part: &Part) -> Option<String> {
    let keyword = ["const", "sym"].into_iter().find(|keyword| line.has(keyword))?;
    Some(match part.form {
        Form::Tokens(_) => format!("among tokens, a Rust value stands in parentheses: `{keyword}(…)`"),
        Form::Strings(_) | Form::File(_) => {
            format!("in a string or a file, a Rust value goes by a name: add `NAME = {keyword} …` after the source")
        }
    })
}

fn on_undefined(cause: &str, part: &Part) -> Option<String> {
    let name = cause.strip_prefix('`')?.strip_suffix("` is not defined")?;
    let name = Some(name).filter(|name| name.chars().all(|it| it.is_alphanumeric() || it == '_'))?;
    let keyword = if name.contains(char::is_lowercase) { "sym" } else { "const" };
    Some(match part.form {
        Form::Tokens(_) => format!("if it is Rust's, write `{keyword}({name})`"),
        Form::Strings(_) | Form::File(_) => {
            format!("if it is Rust's, add `{name} = {keyword} {name}` after the source")
        }
    })
}

/// Warns of what assembles, but hardly as it was meant.
pub fn warn_of_habits(source: &Source, parameters: Option<&Parameters<'_>>, reports: &mut Reports) {
    if let Some(part @ Part { form: Form::Strings(_), .. }) = source.parts.last() {
        for (line, number) in part.lines().zip(1..) {
            if let Some(statement) = statement_in_comment(&line) {
                let location = source.locate(&part.path, number);
                let help = "start a new line for a statement, or put a space before the `;` of a comment";
                let cause = format!("`{statement}` is a comment, since it follows a `;` in a string");
                reports.warning(location.span, format!("{cause}{}\n= help: {help}", location.note()));
            }
        }
    }
    parameters.iter().for_each(|parameters| parameters.warn_of_hidden(source, reports));
}

/// In `mov eax, 1; ret`, Rust's own macros and rasm's tokens see two statements.
fn statement_in_comment(line: &Line) -> Option<&str> {
    let comment = line.comment.as_deref().filter(|_| line.code.ends_with(|last: char| !last.is_whitespace()))?.trim();
    is_mnemonic(comment.split([' ', '\t', ';']).next()?).then_some(comment)
}
