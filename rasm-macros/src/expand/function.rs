//! The expansion of `x86_fn!`: naked functions.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use rasm_core::SectionId;
use rasm_core::embed::Contents;

use super::{Numbers, Runtime, dependencies, located_at};
use crate::input::{Block, Function, Header, Source};
use crate::listing::{self, Listing, Owner};
use crate::parameters::{Parameters, never_returns};
use crate::program::Program;
use crate::report::Reports;
use crate::target::{Machine, Target};

pub fn functions(Block { functions, shared, mut reports }: Block, target: Target, runtime: &Runtime) -> TokenStream {
    let is_shared_sound = check_shared(shared, target, &mut reports);
    let function = |Function { header, source, mut reports }| {
        let naked =
            source.filter(|_| is_shared_sound).and_then(|source| naked(&header, source, target, &mut reports, runtime));
        naked.unwrap_or_else(|| stand_in(&header, reports))
    };
    functions.into_iter().map(function).chain([reports.into_items()]).collect()
}

/// Assembles what the functions share by itself, so that its errors are shown once. Its warnings come with each.
fn check_shared(shared: Source, target: Target, reports: &mut Reports) -> bool {
    if shared.parts.is_empty() {
        return true;
    }
    let mut own = Reports::default();
    let program = Program::linked(shared, target, Some(&mut Parameters::none()), &mut own);
    let first_line = program.iter().flat_map(|program| {
        let lines = program.template.sections.iter().flat_map(|section| &section.lines);
        lines.map(|(_, path, line)| program.source.locate(path, *line).span)
    });
    if let Some(statement) = first_line.into_iter().next() {
        let help = "a block can share macros, `struc`s, `equ`s and `extern`s; put code and data into a function";
        own.error(statement, format!("this stands outside any function\n= help: {help}"));
    }
    let is_sound = !own.has_errors();
    reports.take_errors(own);
    is_sound
}

/// A function with the errors as its body, so that its callers add none, and its own `cfg` can drop them.
fn stand_in(header: &Header, reports: Reports) -> TokenStream {
    let rest = (!reports.has_errors()).then(|| quote!(::core::unreachable!()));
    let errors = reports.into_items();
    quote!(#[allow(unused_variables)] #header { #errors #rest })
}

fn naked(
    header: &Header,
    source: Source,
    target: Target,
    reports: &mut Reports,
    runtime: &Runtime,
) -> Option<TokenStream> {
    let name = &header.signature.ident;
    if target.machine == Machine::Other {
        reports.error(name.span(), format!("`{name}` is x86 code, but the target is not"));
        return None;
    }
    let mut parameters = Parameters::new(header, target);
    let program = Program::linked(source, target, Some(&mut parameters), reports)?;
    let entry = reports.check(check(header, &program, target))?;
    let listing = Listing::write(Numbers { program: &program, runtime }, target, Owner::Function(name, entry), reports);
    let section = listing::own_section(&program, entry, target).map(|name| quote!(#[unsafe(link_section = #name)]));
    if reports.has_errors() {
        return None;
    }
    // The body can hold nothing but the `naked_asm!`, so other items go into one of its operands.
    let items = TokenStream::from_iter([dependencies(&program.source), std::mem::take(reports).into_items()]);
    let arguments = listing.into_arguments(items, parameters.assertions());
    let body = quote_spanned!(located_at(name.span())=> ::core::arch::naked_asm!(#arguments));
    Some(quote!(#[unsafe(naked)] #[allow(named_asm_labels)] #section #header { #body }))
}

/// Refuses what cannot be a function, and gives the section that it starts in.
fn check(header: &Header, program: &Program, target: Target) -> syn::Result<SectionId> {
    let (signature, name) = (&header.signature, &header.signature.ident);
    let refuse = |cause: String| Err(syn::Error::new(name.span(), format!("`{name}` {cause}")));
    let code =
        program.sections().filter(|(_, section, _)| Contents::of(section) == Contents::Code && section.size() > 0);
    let Some((entry, section, late)) = code.min_by_key(|(_, section, _)| section.name() != b".text") else {
        return refuse("has no code".into());
    };
    let is_placed =
        header.attributes.iter().any(|attribute| attribute.to_token_stream().to_string().contains("link_section ="));
    let is_generic =
        signature.generics.type_params().next().is_some() || signature.generics.const_params().next().is_some();
    let mut globals = program.module.symbols().iter().zip(&program.template.symbols);
    let is_defined = |symbol: &rasm_core::Symbol| symbol.place() != rasm_core::Place::External;
    match program.module.modes() {
        &[bits, ..] if !program.module.modes().contains(&target.bits()) && !never_returns(signature) => {
            refuse(format!(
                "is {bits}-bit x86 code, but the target is not\n= help: an entry point that Rust never calls returns `!`"
            ))
        }
        _ if late.linkage.access.is_writable || !late.linkage.access.is_loaded => {
            refuse("starts in a section that is not plain code\n= help: use `x86_global!`".into())
        }
        _ if is_placed && section.name() != b".text" => {
            refuse("has both a `link_section` and a `section` to start in".into())
        }
        _ if is_generic && globals.any(|(symbol, late)| late.export.is_some() && is_defined(symbol)) => {
            refuse("is generic, so each of its instances would define its `global` labels again".into())
        }
        _ => Ok(entry),
    }
}
