//! A source that is given as strings or as a path, with the named operands after it.

use std::path::PathBuf;

use proc_macro2::{Delimiter, TokenTree};
use syn::parse::ParseStream;
use syn::{Attribute, Error, Lit, Macro, Token};

use super::strings::{MACROS, Text, evaluate, read};
use super::{Conditions, Form, INLINE_PATH, Operand, Part, Source, crate_folder, flatten, is_mark};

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
            MACROS.iter().any(|known| name == known)
        }
        _ => false,
    }
}

/// Parses strings, which are lines of one text, and then operands.
pub fn parse_strings(stream: ParseStream<'_>, source: &mut Source, conditions: &mut Conditions) -> syn::Result<()> {
    let mut texts = Vec::new();
    while !stream.is_empty() && is_string_next(stream) {
        let is_wanted = conditions.all_hold(&stream.call(Attribute::parse_outer)?)?;
        let expression = stream.parse()?;
        if is_wanted {
            texts.push(evaluate(&expression, source)?);
        }
        end_argument(stream)?;
    }
    source.folders.extend(texts.iter().filter_map(|text| Some(text.file.as_deref()?.parent()?.into())));
    source.parts.push(match Text::lines_of(texts) {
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
    let (literal, path) = (path.span(), PathBuf::from(path.into_string()));
    let text = read(&crate_folder().join(&path), &path, literal, "the crate's `Cargo.toml`", source)?;
    source.folders.extend(path.parent().map(PathBuf::from));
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
