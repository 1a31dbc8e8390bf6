//! Splits the input of `x86_fn!` into functions. rustc checks their signatures.

use proc_macro::{Delimiter, Group, Ident, TokenStream, TokenTree};

use super::{flatten, is_mark, is_word};
use crate::report::Reports;

pub struct Function {
    /// The attributes, the visibility and the signature.
    pub header: TokenStream,
    pub name: Ident,
    pub body: Group,
}

impl Function {
    pub fn parse_all(input: TokenStream, reports: &mut Reports) -> Vec<Function> {
        let trees: Vec<TokenTree> = input.into_iter().collect();
        let mut functions = Vec::new();
        let mut start = 0;
        for end in 0..trees.len() {
            // Braces after these marks hold a generic argument.
            let is_argument = end > 0 && ['<', ','].into_iter().any(|mark| is_mark(&trees[end - 1], mark));
            match flatten(&trees[end..=end]).as_slice() {
                [TokenTree::Group(body)] if body.delimiter() == Delimiter::Brace && !is_argument => {
                    functions.extend(Function::new(&trees[start..end], body, reports));
                    start = end + 1;
                }
                _ => {}
            }
        }
        if let Some(rest) = trees.get(start) {
            reports.error(rest.span(), EXPECTED_FUNCTION);
        }
        functions
    }

    fn new(header: &[TokenTree], body: &Group, reports: &mut Reports) -> Option<Function> {
        let words = flatten(header);
        let keyword = words.iter().position(|tree| is_word(tree, "fn"));
        let Some((qualifiers, [_, TokenTree::Ident(name), ..])) = keyword.map(|keyword| words.split_at(keyword)) else {
            reports.error(words.first().map_or(body.span(), TokenTree::span), EXPECTED_FUNCTION);
            return None;
        };
        for (word, reason) in [
            ("unsafe", "Rust cannot check what assembly does"),
            ("extern", "Rust's own calling convention is not fixed; name one, as in `extern \"sysv64\"`"),
        ] {
            if !qualifiers.iter().any(|tree| is_word(tree, word)) {
                reports.error(name.span(), format!("`{name}` must be `{word}`: {reason}"));
                return None;
            }
        }
        Some(Function { header: header.iter().cloned().collect(), name: name.clone(), body: body.clone() })
    }
}

const EXPECTED_FUNCTION: &str = "expected a function, such as `unsafe extern \"sysv64\" fn zero() -> u32 { … }`";
