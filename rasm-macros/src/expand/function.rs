//! The expansion of `x86_fn!`: a naked function.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering};

use proc_macro::{Span, TokenStream};
use rasm_core::{RelocationKind, SectionKind};

use super::dependencies;
use super::listing::Listing;
use super::platform::Platform;
use crate::input::Function;
use crate::program::{Field, Location, Program, Section, Target};
use crate::quote::{parse, quote, string};
use crate::report::Reports;

pub fn function(function: &Function, program: Option<Program>, mut reports: Reports) -> TokenStream {
    let checked = program.and_then(|program| Some((check(function, &program, &mut reports)?, program)));
    let Some((bits, program)) = checked.filter(|_| !reports.has_errors()) else {
        return stand_in(function, "all()", reports);
    };

    let architecture = if bits == 64 { r#"target_arch = "x86_64""# } else { r#"target_arch = "x86""# };
    let mut mismatch = Reports::default();
    mismatch.error(function.name.span(), format!("`{}` is {bits}-bit x86 code, but the target is not", function.name));
    let mut expansion = stand_in(function, &format!("not({architecture})"), mismatch);

    // The body can hold nothing but the `naked_asm!`, so other items go into an operand that only a comment uses.
    let items: TokenStream = [dependencies(&program), reports.into_items()].into_iter().collect();
    let identity = identity(function);
    let mut body = TokenStream::new();
    for platform in Platform::ALL {
        let Listing { mut template, mut operands, .. } = Listing::new(&program, platform, bits, identity);
        if !items.is_empty() {
            template += "/* {items} */";
            operands.extend([quote(", items = const { @ 0 }", Span::call_site(), &items)]);
        }
        let (predicate, template) = (platform.predicate(), string(&template));
        let call = format!("#[cfg({predicate})] ::core::arch::naked_asm!({template} @, options(att_syntax));");
        body.extend([quote(&call, function.name.span(), &operands)]);
    }
    let attributes = parse(&format!("#[cfg({architecture})] #[unsafe(naked)]"));
    expansion.extend([attributes, function.header.clone(), quote("{ @ }", Span::call_site(), &body)]);
    expansion
}

/// A function with the errors as its body, so that its callers add none.
fn stand_in(function: &Function, predicate: &str, reports: Reports) -> TokenStream {
    let attributes = parse(&format!("#[cfg({predicate})] #[allow(unused_variables)]"));
    [attributes, function.header.clone(), quote("{ @ }", Span::call_site(), &reports.into_items())]
        .into_iter()
        .collect()
}

/// A number that no other function in the program has, also once LTO has merged the crates' assembly.
fn identity(function: &Function) -> u64 {
    static FUNCTIONS_SO_FAR: AtomicU64 = AtomicU64::new(0);
    let mut hasher = DefaultHasher::new();
    ["CARGO_PKG_NAME", "CARGO_PKG_VERSION", "CARGO_CRATE_NAME"].map(std::env::var_os).hash(&mut hasher);
    (function.name.to_string(), FUNCTIONS_SO_FAR.fetch_add(1, Ordering::Relaxed)).hash(&mut hasher);
    hasher.finish()
}

/// Reports what a linker cannot do for a function, and gives the function's `bits`.
fn check(function: &Function, program: &Program, reports: &mut Reports) -> Option<u32> {
    let name = &function.name;
    if program.origin.is_some() {
        reports
            .error(name.span(), format!("the linker places `{name}`, so it cannot have an `org` or place a section"));
        return None;
    }
    if !program.sections.iter().any(|section| section.kind == SectionKind::Code && section.size > 0) {
        reports.error(name.span(), format!("`{name}` has no code"));
    }
    let bits = match program.modes[..] {
        [] | [64] => 64,
        [32] => 32,
        _ => {
            let cause = if program.modes.len() == 1 { "is 16-bit code" } else { "mixes `bits`" };
            reports.error(
                name.span(),
                format!("`{name}` {cause}, but a function must have the target's `bits` throughout"),
            );
            return None;
        }
    };
    for section in &program.sections {
        for field in &section.fields {
            if let Some(problem) = problem_with(field, section, bits) {
                let Location { file, line, span } = &field.location;
                let is_underlined = (&span.file(), span.line()) == (file, *line as usize);
                let note = if is_underlined { String::new() } else { format!("\n= note: at {file}:{line}") };
                reports.error(*span, format!("{problem}{note}"));
            }
        }
    }
    Some(bits)
}

fn problem_with(field: &Field, section: &Section, bits: u32) -> Option<&'static str> {
    match (&field.target, field.kind) {
        (Target::Const(_) | Target::Zero, RelocationKind::Relative) => Some(
            "a function can be loaded anywhere, so its distance to a fixed address is unknown\n\
             = help: put the address into a register first, or write `[abs …]`",
        ),
        (Target::Const(_), _) => None,
        _ if field.width < 4 => Some("this field is too narrow for an address that the linker chooses"),
        (_, RelocationKind::Relative) => None,
        _ if bits == 64 && section.kind == SectionKind::Code => Some(
            "position-independent code cannot hold an absolute address\n\
             = help: load it with `lea rax, [rel …]`, or keep it in a `dq` in `section .rodata`",
        ),
        _ if bits == 64 && field.width < 8 => Some("an address needs 64 bits here\n= help: use `dq`"),
        _ => None,
    }
}
