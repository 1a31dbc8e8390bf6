//! Turns a macro's input into text for the assembler, and remembers where each part was written.

mod function;
mod literal;
mod operand;
mod spacing;
mod template;
mod tokens;

use std::path::PathBuf;

pub use function::Function;
use literal::StringLiteral;
pub use operand::{Operand, OperandKind};
use proc_macro::{Delimiter, Span, TokenStream, TokenTree};
pub use tokens::TokenMap;

use crate::report::Reports;

pub struct Source {
    /// Empty for a file, which is yet to be read.
    pub text: Vec<u8>,
    pub form: Form,
    pub operands: Vec<Operand>,
}

/// How the source was given.
pub enum Form {
    Tokens(TokenMap),
    String {
        literal: Span,
        /// For each line of the text, how many lines below the literal's start it begins.
        lines: Vec<u32>,
    },
    File {
        literal: Span,
        path: PathBuf,
    },
}

impl Source {
    /// Reads tokens, or a string and its operands. `extent` encloses the input.
    pub fn parse(input: TokenStream, extent: Span, reports: &mut Reports) -> Option<Source> {
        let trees: Vec<TokenTree> = input.into_iter().collect();
        if let Some((literal, string)) = leading_string(&trees) {
            let operands = operand::parse_named(&trees[1..], reports)?;
            return Some(Source { text: string.bytes, form: Form::String { literal, lines: string.lines }, operands });
        }
        if let Some(call) = leading_macro_call(&trees) {
            let message = "a macro cannot supply the source, since Rust expands it too late";
            reports.error(call, format!("{message}\n= help: write one string literal, or use `include_x86!`"));
            return None;
        }
        Some(tokens::read(trees, extent, reports))
    }

    /// Reads a path and its operands.
    pub fn include(input: TokenStream, reports: &mut Reports) -> Option<Source> {
        let trees: Vec<TokenTree> = input.into_iter().collect();
        let Some((literal, string)) = leading_string(&trees) else {
            let place = trees.first().map_or_else(Span::call_site, TokenTree::span);
            reports.error(place, "expected a path in a string literal, relative to the crate's `Cargo.toml`");
            return None;
        };
        let path = String::from_utf8_lossy(&string.bytes).into_owned().into();
        let operands = operand::parse_named(&trees[1..], reports)?;
        Some(Source { text: Vec::new(), form: Form::File { literal, path }, operands })
    }
}

fn leading_string(trees: &[TokenTree]) -> Option<(Span, StringLiteral)> {
    match flatten(trees.get(..1)?).as_slice() {
        [TokenTree::Literal(literal)] => Some((literal.span(), StringLiteral::parse(&literal.to_string())?)),
        _ => None,
    }
}

/// The name in `concat!(…)` or `include_str!(…)`, if the input starts that way.
fn leading_macro_call(trees: &[TokenTree]) -> Option<Span> {
    match flatten(&trees[..trees.len().min(3)]).as_slice() {
        [TokenTree::Ident(name), mark, TokenTree::Group(_), ..] if is_mark(mark, '!') => {
            matches!(name.to_string().as_str(), "concat" | "include_str" | "stringify").then(|| name.span())
        }
        _ => None,
    }
}

/// `trees` without the invisible groups that `macro_rules!` puts around its arguments.
fn flatten(trees: &[TokenTree]) -> Vec<TokenTree> {
    let mut flat = Vec::new();
    for tree in trees {
        match tree {
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
                flat.extend(flatten(&group.stream().into_iter().collect::<Vec<_>>()));
            }
            _ => flat.push(tree.clone()),
        }
    }
    flat
}

fn is_mark(tree: &TokenTree, character: char) -> bool {
    matches!(tree, TokenTree::Punct(mark) if mark.as_char() == character)
}

fn is_word(tree: &TokenTree, word: &str) -> bool {
    matches!(tree, TokenTree::Ident(name) if name.to_string() == word)
}
