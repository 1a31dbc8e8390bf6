//! Turns a program into Rust: a `Code`, a naked function or a `global_asm!`.

mod code;
mod editor;
mod function;
mod global;
mod numbers;

pub use code::code;
pub use editor::{code_for_editor, function_for_editor, global_for_editor};
pub use function::functions;
pub use global::global;
pub use numbers::Numbers;
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use rasm_core::embed::FieldKind;

use crate::input::Source;

/// The path of the module that holds what expansions call.
pub struct Runtime {
    /// `$crate`.
    root: TokenTree,
}

impl Runtime {
    pub fn new(root: TokenTree) -> Self {
        Runtime { root }
    }

    /// The same path, for code whose errors are to point at `place`.
    fn at(&self, place: Span) -> TokenStream {
        let mut root = self.root.clone();
        root.set_span(root.span().located_at(place));
        quote_spanned!(located_at(place)=> #root::__expansion)
    }

    /// An expression for the shape of a field.
    fn field(&self, formula: FieldKind, width: u8, branch_bits: Option<u32>) -> TokenStream {
        let kind = match formula {
            FieldKind::Absolute => quote!(Absolute),
            FieldKind::Signed => quote!(Signed),
            FieldKind::Relative => quote!(Relative),
        };
        let (width, branch_bits) = (usize::from(width), option(branch_bits));
        quote!(#self::field(#self::RelocationKind::#kind, #width, #branch_bits))
    }
}

impl ToTokens for Runtime {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let root = &self.root;
        tokens.extend(quote!(#root::__expansion));
    }
}

/// A span that errors show at `place`, while names resolve and lints hold back as in the rest of the expansion.
pub fn located_at(place: Span) -> Span {
    Span::call_site().located_at(place)
}

/// An `Option`, written so that no import of the user's can change its meaning.
fn option(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}

/// Items that make Cargo compile the crate again when something that was read changes.
fn dependencies(source: &Source) -> TokenStream {
    // rustc would read a device such as `/dev/urandom` for ever.
    let files = source.files.iter().filter(|path| path.is_file()).map(|path| path.to_string_lossy());
    let variables = &source.variables;
    quote! {
        #(const _: &[u8] = ::core::include_bytes!(#files);)*
        #(const _: ::core::option::Option<&str> = ::core::option_env!(#variables);)*
    }
}
