//! The expansion of `x86_global!`: a `global_asm!`.

use proc_macro2::{Span, TokenStream};
use quote::quote;

use super::{Numbers, Runtime, dependencies};
use crate::input::Source;
use crate::listing::{Listing, Owner};
use crate::program::Program;
use crate::report::Reports;
use crate::target::{Machine, Target};

pub fn global(source: Option<Source>, target: Target, mut reports: Reports, runtime: &Runtime) -> TokenStream {
    if target.machine == Machine::Other {
        reports.error(Span::call_site(), "this is x86 code, but the target is not");
    }
    let program =
        source.filter(|_| !reports.has_errors()).and_then(|source| Program::linked(source, target, None, &mut reports));
    let Some(program) = program else { return reports.into_items() };
    let listing = Listing::write(Numbers { program: &program, runtime }, target, Owner::Module, &mut reports);
    if reports.has_errors() {
        return reports.into_items();
    }
    let (warnings, arguments) =
        (reports.into_items(), listing.into_arguments(dependencies(&program.source), TokenStream::new()));
    quote! {
        #warnings
        ::core::arch::global_asm!(#arguments);
        // The linker takes an object from a library only if something in it is wanted.
        const _: () = {
            #[used]
            static __RASM_ANCHOR: () = ();
        };
    }
}
