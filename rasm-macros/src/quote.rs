//! Makes Rust tokens from text.

use proc_macro::{Group, Literal, Span, TokenStream, TokenTree};

/// The module that holds what expansions call.
pub const SUPPORT: &str = "::rasm::__expansion";

pub fn parse(text: &str) -> TokenStream {
    text.parse().expect("the macros write valid Rust")
}

/// `template` with `tokens` in place of each `@`. Errors in the rest of it point at `place`.
pub fn quote(template: &str, place: Span, tokens: &TokenStream) -> TokenStream {
    substitute(parse(template), Span::call_site().located_at(place), tokens)
}

fn substitute(template: TokenStream, span: Span, tokens: &TokenStream) -> TokenStream {
    let mut result = Vec::new();
    for mut tree in template {
        match &tree {
            TokenTree::Punct(mark) if mark.as_char() == '@' => {
                result.extend(tokens.clone());
                continue;
            }
            TokenTree::Group(group) => {
                tree = Group::new(group.delimiter(), substitute(group.stream(), span, tokens)).into();
            }
            _ => {}
        }
        tree.set_span(span);
        result.push(tree);
    }
    result.into_iter().collect()
}

/// A string literal.
pub fn string(text: &str) -> String {
    Literal::string(text).to_string()
}

/// An `Option` of a number, written so that no import of the user's can change its meaning.
pub fn option(value: Option<impl std::fmt::Display>) -> String {
    match value {
        Some(value) => format!("::core::option::Option::Some({value})"),
        None => "::core::option::Option::None".into(),
    }
}
