//! The procedural macros of rasm. Use them through the `rasm` crate, which their expansions refer to.
//!
//! A call goes from `input` through `assemble` to a `program`, which `expand` turns into Rust. They use `proc_macro`
//! alone, since every dependency adds to each user's first build.

mod assemble;
mod expand;
mod input;
mod program;
mod quote;
mod report;
mod wording;

use proc_macro::TokenStream;

use input::{Function, Source};
use report::Reports;

#[allow(missing_docs, reason = "documented where `rasm` exports it")]
#[proc_macro]
pub fn x86(input: TokenStream) -> TokenStream {
    code(|reports| Source::parse(input, proc_macro::Span::call_site(), reports))
}

#[allow(missing_docs, reason = "documented where `rasm` exports it")]
#[proc_macro]
pub fn include_x86(input: TokenStream) -> TokenStream {
    code(|reports| Source::include(input, reports))
}

#[allow(missing_docs, reason = "documented where `rasm` exports it")]
#[proc_macro]
pub fn x86_fn(input: TokenStream) -> TokenStream {
    let mut reports = Reports::default();
    let functions = Function::parse_all(input, &mut reports);
    functions.iter().map(function).chain([reports.into_items()]).collect()
}

fn code(read: impl FnOnce(&mut Reports) -> Option<Source>) -> TokenStream {
    let mut reports = Reports::default();
    let program = read(&mut reports).and_then(|source| assemble::assemble(source, &mut reports));
    expand::code(program, reports)
}

fn function(function: &Function) -> TokenStream {
    let mut reports = Reports::default();
    let source = Source::parse(function.body.stream(), function.body.span(), &mut reports);
    let program = source.and_then(|source| assemble::assemble(source, &mut reports));
    expand::function(function, program, reports)
}
