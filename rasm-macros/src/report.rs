//! Collects a call's errors and warnings, and has rustc show them.

use proc_macro::{Delimiter, Group, Literal, Span, TokenStream, TokenTree};

use crate::quote::{parse, quote, string};

/// The tokens from `first` to `last`.
#[derive(Clone, Copy)]
pub struct Blame {
    pub first: Span,
    pub last: Span,
}

impl From<Span> for Blame {
    fn from(span: Span) -> Self {
        Blame { first: span, last: span }
    }
}

#[derive(Default)]
pub struct Reports {
    errors: Vec<(Blame, String)>,
    warnings: Vec<(Blame, String)>,
}

impl Reports {
    pub fn error(&mut self, blame: impl Into<Blame>, message: impl Into<String>) {
        self.errors.push((blame.into(), message.into()));
    }

    pub fn warning(&mut self, blame: impl Into<Blame>, message: impl Into<String>) {
        self.warnings.push((blame.into(), message.into()));
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    /// The warnings, then the errors. The last error can also stand for an expression of any type.
    pub fn into_items(self) -> TokenStream {
        let warnings = self.warnings.iter().map(|(blame, message)| warning(*blame, message));
        warnings.chain(self.errors.iter().map(|(blame, message)| error(*blame, message))).collect()
    }
}

/// rustc underlines a `compile_error!` from its path to its braces, which joins two spans.
fn error(blame: Blame, message: &str) -> TokenStream {
    let mut braces = Group::new(Delimiter::Brace, TokenTree::from(Literal::string(message)).into());
    braces.set_span(blame.last);
    let path = parse("::core::compile_error!").into_iter().map(|mut tree| {
        tree.set_span(blame.first);
        tree
    });
    path.chain([braces.into()]).collect()
}

/// Stable Rust lets a macro warn only through a lint.
fn warning(blame: Blame, message: &str) -> TokenStream {
    let declaration =
        format!("#[deprecated = {}] #[allow(non_upper_case_globals)] const assembly: () = ();", string(message));
    let mut body = parse(&declaration);
    body.extend([TokenTree::from(proc_macro::Ident::new("assembly", blame.first))]);
    quote("const _: () = { @ };", Span::call_site(), &body)
}
