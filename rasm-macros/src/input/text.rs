//! A source that is given as strings or as a path, with the named operands after it.

use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, Span, TokenTree};
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Expr, ExprLit, ExprUnary, Lit, Macro, Token, UnOp};

use super::{Conditions, Form, INLINE_PATH, Operand, Part, Source, crate_folder, flatten, is_mark};

/// Where a line of a string's value begins.
#[derive(Clone, Copy)]
pub struct LineStart {
    pub literal: Span,
    /// How many lines below the literal's start.
    pub below: u32,
}

/// The value of a string, or of one of Rust's macros that make strings.
struct Text {
    bytes: Vec<u8>,
    lines: Vec<LineStart>,
    /// The file that it is the whole of.
    file: Option<PathBuf>,
}

impl Text {
    /// Text whose lines are all blamed on one place.
    fn at(literal: Span, bytes: impl Into<Vec<u8>>) -> Text {
        let bytes = bytes.into();
        let lines = vec![LineStart { literal, below: 0 }; bytes.split(|&byte| byte == b'\n').count()];
        Text { bytes, lines, file: None }
    }

    fn append(&mut self, other: Text) {
        if self.bytes.last().is_none_or(|&byte| byte == b'\n') {
            self.lines.pop();
            self.lines.extend(other.lines);
        } else {
            self.lines.extend(&other.lines[1..]);
        }
        self.bytes.extend(other.bytes);
        self.file = None;
    }

    fn into_string(self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }
}

/// Whether the input starts with a string or a macro call, after any attributes, and so is not tokens.
pub fn starts_text(mut trees: &[TokenTree]) -> bool {
    while let [mark, TokenTree::Group(attribute), rest @ ..] = trees
        && is_mark(mark, '#')
        && attribute.delimiter() == Delimiter::Bracket
    {
        trees = rest;
    }
    let head = flatten(trees.iter().take_while(|tree| !is_mark(tree, ',')).take(9).cloned());
    let in_path = |tree: &&TokenTree| matches!(tree, TokenTree::Ident(_)) || is_mark(tree, ':');
    match head.split_at(head.iter().take_while(in_path).count()) {
        ([], [TokenTree::Literal(literal), ..]) => literal.to_string().contains('"'),
        ([.., TokenTree::Ident(name)], [mark, TokenTree::Group(_), ..]) if is_mark(mark, '!') => {
            // Any other name starts assembly, as in `db !(x)`.
            ["concat", "env", "include_str", "stringify"].iter().any(|known| name == known)
        }
        _ => false,
    }
}

/// Parses strings, which are lines of one text, and then operands.
pub fn parse_strings(stream: ParseStream<'_>, source: &mut Source, conditions: &mut Conditions) -> syn::Result<()> {
    let mut whole: Option<Text> = None;
    while !stream.is_empty() && is_string_next(stream) {
        let is_wanted = conditions.all_hold(&stream.call(Attribute::parse_outer)?)?;
        let expression = stream.parse()?;
        if is_wanted {
            let text = evaluate(&expression, source)?;
            match &mut whole {
                Some(whole) => {
                    [Text::at(text.lines[0].literal, "\n"), text].into_iter().for_each(|it| whole.append(it))
                }
                None => whole = Some(text),
            }
        }
        end_argument(stream)?;
    }
    source.parts.push(match whole.unwrap_or_else(|| Text::at(Span::call_site(), "")) {
        Text { bytes, lines, file: Some(path) } => Part { path, text: bytes, form: Form::File(lines[0].literal) },
        Text { bytes, lines, .. } => Part { path: INLINE_PATH.into(), text: bytes, form: Form::Strings(lines) },
    });
    parse_operands(stream, source, conditions)
}

/// Parses the input of `include_x86!`.
pub fn parse_path(stream: ParseStream<'_>, source: &mut Source, conditions: &mut Conditions) -> syn::Result<()> {
    if !is_string_next(stream) {
        return Err(stream.error("expected a path in a string literal, relative to the crate's `Cargo.toml`"));
    }
    let path = evaluate(&stream.parse()?, source)?;
    let (literal, path) = (path.lines[0].literal, PathBuf::from(path.into_string()));
    let text = read(&crate_folder().join(&path), &path, literal, "the crate's `Cargo.toml`", source)?;
    source.parts.push(Part { path, text, form: Form::File(literal) });
    end_argument(stream)?;
    parse_operands(stream, source, conditions)
}

fn is_string_next(stream: ParseStream<'_>) -> bool {
    let ahead = stream.fork();
    ahead.call(Attribute::parse_outer).is_ok() && (ahead.peek(Lit) || ahead.parse::<Macro>().is_ok())
}

fn end_argument(stream: ParseStream<'_>) -> syn::Result<()> {
    match stream.is_empty() || stream.parse::<Option<Token![,]>>()?.is_some() {
        true => Ok(()),
        false => Err(stream.error("expected `,` and a string or an operand, or nothing")),
    }
}

fn parse_operands(stream: ParseStream<'_>, source: &mut Source, conditions: &mut Conditions) -> syn::Result<()> {
    while !stream.is_empty() {
        let is_wanted = conditions.all_hold(&stream.call(Attribute::parse_outer)?)?;
        let operand = Operand::parse_named(stream)?;
        if is_wanted && source.operands.iter().any(|other| other.name == operand.name) {
            return Err(Error::new(operand.span, format!("there are two operands named `{}`", operand.describe())));
        }
        source.operands.extend(is_wanted.then_some(operand));
        end_argument(stream)?;
    }
    Ok(())
}

fn read(path: &Path, written: &Path, literal: Span, base: &str, source: &mut Source) -> syn::Result<Vec<u8>> {
    source.files.push(path.into());
    std::fs::read(path).map_err(|error| {
        let message = format!("cannot read `{}`: {error}\n= help: the path is relative to {base}", written.display());
        Error::new(literal, message)
    })
}

fn evaluate(expression: &Expr, source: &mut Source) -> syn::Result<Text> {
    match expression {
        Expr::Group(group) => evaluate(&group.expr, source),
        Expr::Macro(call) => evaluate_macro(&call.mac, source),
        Expr::Lit(ExprLit { lit, .. }) => {
            let bytes = bytes_of(lit).ok_or_else(|| Error::new(lit.span(), "expected a string"))?;
            let below = line_starts(&lit.to_token_stream().to_string());
            let lines = below.into_iter().map(|below| LineStart { literal: lit.span(), below }).collect();
            Ok(Text { bytes, lines, file: None })
        }
        _ => Err(Error::new_spanned(expression, "expected a string")),
    }
}

/// Rust expands these too late for the assembler, so they are worked out here as Rust would.
fn evaluate_macro(call: &Macro, source: &mut Source) -> syn::Result<Text> {
    let Some(name) = call.path.segments.last().map(|segment| &segment.ident) else {
        return Err(Error::new_spanned(call, "expected a string"));
    };
    let arguments = || call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
    let mut first = || match arguments()?.first() {
        Some(argument) => evaluate(argument, source).map(|text| (text.lines[0].literal, text.into_string())),
        None => Err(Error::new_spanned(call, format!("`{name}!` takes a string"))),
    };
    match name.to_string().as_str() {
        "stringify" => Ok(Text::at(name.span(), call.tokens.to_string())),
        "env" => {
            let (literal, variable) = first()?;
            let value = std::env::var(&variable)
                .map_err(|error| Error::new(literal, format!("cannot read the variable `{variable}`: {error}")))?;
            source.variables.push(variable);
            Ok(Text::at(literal, value))
        }
        "include_str" => {
            let (literal, written) = first()?;
            let rust_file = literal.local_file().and_then(|file| std::path::absolute(file).ok());
            let path = rust_file.as_deref().and_then(Path::parent).unwrap_or(&crate_folder()).join(&written);
            let bytes = read(&path, written.as_ref(), literal, "this Rust file", source)?;
            let file = path.strip_prefix(crate_folder()).unwrap_or(&path).into();
            Ok(Text { file: Some(file), ..Text::at(literal, bytes) })
        }
        "concat" => arguments()?.iter().try_fold(Text::at(name.span(), ""), |mut whole, argument| {
            whole.append(match spelling_in_concat(argument) {
                Some((span, spelling)) => Text::at(span, spelling),
                None => evaluate(argument, source)?,
            });
            Ok(whole)
        }),
        _ => {
            let help =
                "rasm reads `concat!`, `env!`, `include_str!` and `stringify!` itself; call rasm from your macro";
            let message = format!("`{name}!` cannot supply the source, since Rust expands it too late\n= help: {help}");
            Err(Error::new(name.span(), message))
        }
    }
}

/// What `concat!` makes of a literal that is not a string.
fn spelling_in_concat(expression: &Expr) -> Option<(Span, String)> {
    match expression {
        Expr::Group(group) => spelling_in_concat(&group.expr),
        Expr::Unary(ExprUnary { op: UnOp::Neg(_), expr, .. }) => {
            spelling_in_concat(expr).map(|(span, spelling)| (span, format!("-{spelling}")))
        }
        Expr::Lit(ExprLit { lit, .. }) => Some((
            lit.span(),
            match lit {
                Lit::Int(number) => number.base10_digits().into(),
                Lit::Float(number) => number.base10_digits().into(),
                Lit::Char(character) => character.value().into(),
                Lit::Bool(truth) => truth.value.to_string(),
                _ => return None,
            },
        )),
        _ => None,
    }
}

/// The value of a string or a character of any kind.
pub fn bytes_of(literal: &Lit) -> Option<Vec<u8>> {
    match literal {
        _ if !literal.suffix().is_empty() => None,
        Lit::Str(string) => Some(string.value().into()),
        Lit::ByteStr(string) => Some(string.value()),
        Lit::CStr(string) => Some(string.value().into_bytes_with_nul()),
        Lit::Char(character) => Some(character.value().to_string().into()),
        Lit::Byte(byte) => Some(vec![byte.value()]),
        _ => None,
    }
}

/// For each line of a string literal's value, how many lines below the literal's start it begins.
fn line_starts(spelling: &str) -> Vec<u32> {
    let (prefix, mut rest) = spelling.split_once('"').unwrap_or_default();
    let (mut starts, mut below, mut is_at_start) = (vec![0], 0, true);
    while let Some(character) = rest.chars().next() {
        rest = &rest[character.len_utf8()..];
        let mut breaks = character == '\n';
        below += u32::from(breaks);
        if character == '\\' && !prefix.contains('r') {
            if rest.starts_with('\n') {
                let after = rest.trim_start_matches([' ', '\t', '\n', '\r']);
                below += rest[..rest.len() - after.len()].matches('\n').count() as u32;
                if is_at_start && let Some(start) = starts.last_mut() {
                    *start = below;
                }
                rest = after;
                continue;
            }
            breaks = ["n", "x0a", "x0A", "u{a}", "u{A}"].iter().any(|escape| rest.starts_with(escape));
            rest = rest.get(1..).unwrap_or_default();
        }
        starts.extend(breaks.then_some(below));
        is_at_start = breaks;
    }
    starts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_follow_the_rust_source() {
        assert_eq!(line_starts("\"a\\nb\nc\\n\\\n\n   d\\\\n\""), [0, 0, 1, 3]);
        assert_eq!(line_starts("r\"a\\n\nb\""), [0, 1]);
    }
}
