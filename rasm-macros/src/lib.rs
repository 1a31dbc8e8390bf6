//! The procedural macros of rasm. Use them through the `rasm` crate.
//!
//! A `call` is read by `input`, assembled into a `program`, and turned into Rust by `expand`: a `Code`, or a `listing`
//! for `naked_asm!` and `global_asm!`. Only this file touches `proc_macro`, so the rest also runs in tests.

mod advice;
mod call;
mod expand;
mod host;
mod input;
mod listing;
mod parameters;
mod program;
mod report;
mod target;
#[cfg(test)]
mod tests;
mod wording;

use call::{Call, Reader};
use proc_macro2::{Span, TokenStream};
use quote::quote;

/// What every macro of `rasm` expands to.
#[doc(hidden)]
#[proc_macro]
pub fn expand(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    // Under rustc the call stands far down in a file of `rasm`.
    let reader = if Span::call_site().start().line > 1 { Reader::Compiler } else { Reader::Editor };
    syn::parse::<Call>(input).map_or_else(syn::Error::into_compile_error, |call| call.expand(reader)).into()
}

/// `rasm::x86!`.
#[proc_macro]
pub fn x86(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    forward(quote!(x86), input)
}

/// `rasm::include_x86!`.
#[proc_macro]
pub fn include_x86(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    forward(quote!(include_x86), input)
}

/// `rasm::x86_fn!`.
#[proc_macro]
pub fn x86_fn(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    forward(quote!(x86_fn), input)
}

fn forward(name: TokenStream, input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let input = TokenStream::from(input);
    quote!(::rasm::#name! { #input }).into()
}
