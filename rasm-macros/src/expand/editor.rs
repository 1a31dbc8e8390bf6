//! What an editor is shown: the right types and the user's own Rust, with nothing assembled.
//!
//! It still sees the assembler's errors, through `cargo check`. Should rustc ever get one of these, it refuses it.

use proc_macro2::TokenStream;
use quote::quote;

use super::Runtime;
use crate::input::{Function, OperandKind, Source};

/// Statements that mention each operand, so that its names can be found, completed and renamed.
fn mentions(source: Option<&Source>) -> TokenStream {
    let mentions = source.iter().flat_map(|source| &source.operands).map(|operand| {
        let value = &operand.value;
        match operand.kind {
            OperandKind::Const => quote!(let _ = #value;),
            OperandKind::Sym => quote!(let _ = || unsafe { &#value };),
        }
    });
    mentions.collect()
}

fn refusal() -> TokenStream {
    quote!(::core::panic!("rasm took this compiler for an editor, since it gives tokens no lines"))
}

pub fn code_for_editor(source: Option<Source>, runtime: &Runtime) -> TokenStream {
    let mentions = mentions(source.as_ref());
    quote!(const { #mentions #runtime::unassembled() })
}

pub fn function_for_editor(function: &Function) -> TokenStream {
    let (header, mentions, refusal) = (&function.header, mentions(function.source.as_ref()), refusal());
    quote!(#[allow(unused_variables)] #header { #mentions const { #refusal } })
}

pub fn global_for_editor(source: Option<Source>) -> TokenStream {
    let (mentions, refusal) = (mentions(source.as_ref()), refusal());
    quote!(const _: () = { #mentions #refusal };)
}
