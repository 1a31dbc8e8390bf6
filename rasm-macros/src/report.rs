//! Collects a call's errors and warnings, and has rustc show them.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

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

    /// The value, or else `None` once the error is reported.
    pub fn check<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|errors| errors.into_iter().for_each(|error| self.error(error.span(), error.to_string()))).ok()
    }

    pub fn take_errors(&mut self, other: Reports) {
        self.errors.extend(other.errors);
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
    let (path, braces) =
        (quote_spanned!(blame.first=> ::core::compile_error!), quote_spanned!(blame.last=> { #message }));
    quote!(#path #braces)
}

/// Stable Rust lets a macro warn only through a lint.
fn warning(blame: Blame, message: &str) -> TokenStream {
    let culprit = Ident::new("assembly", blame.first);
    quote! {
        const _: () = {
            #[deprecated = #message]
            #[allow(non_upper_case_globals)]
            const assembly: () = ();
            #culprit
        };
    }
}
