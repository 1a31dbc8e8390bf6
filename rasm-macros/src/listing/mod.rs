//! Writes a program as the template of a `naked_asm!` or a `global_asm!`.
//!
//! It holds directives: bytes, with an expression in each field. LLVM may pad or lengthen a mnemonic, which would move
//! bytes under the distances that rasm computed, so only `carrier` and `jump` write any. Late numbers are `const` operands.

mod carrier;
mod debug;
mod field;
mod header;
mod jump;
mod section;
mod symbol;
mod unwind;

use std::collections::HashMap;
use std::fmt::Display;

pub use header::own_section;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use rasm_core::SectionId;
use rasm_core::embed::{Container, NodeId, Number};

use crate::expand::{Numbers, located_at};
use crate::input::Operand;
use crate::program::Program;
use crate::report::Reports;
use crate::target::Target;

/// Sets apart the labels of each call, and of each instance of a generic function. The template is the body of an
/// assembler macro, where this gives the number of macros that have run before it.
const INSTANCE: &str = "\\@";

const BYTES_PER_LINE: usize = 32;

/// What the listing is the body of.
#[derive(Clone, Copy)]
pub enum Owner<'a> {
    /// The function of this name, which starts in this section.
    Function(&'a Ident, SectionId),
    Module,
}

pub struct Listing<'a> {
    program: &'a Program,
    numbers: Numbers<'a>,
    target: Target,
    owner: Owner<'a>,
    text: String,
    /// Each is `name = const …` or `name = sym …`.
    operands: Vec<TokenStream>,
    names: HashMap<Named, Ident>,
    /// The symbols that branches reach through a jump of the listing's own.
    jumps: Vec<String>,
    /// How many labels have been made for the offsets that relocations and unwind tables need as symbols.
    aliases: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Named {
    Number(NodeId),
    Item(usize),
}

/// Text that stays text in a template, where braces would name an operand.
fn escaped(text: &[u8]) -> String {
    String::from_utf8_lossy(text).replace('{', "{{").replace('}', "}}")
}

impl<'a> Listing<'a> {
    pub fn write(numbers: Numbers<'a>, target: Target, owner: Owner<'a>, reports: &mut Reports) -> Self {
        let (program, (text, operands, names, jumps, aliases)) = (numbers.program, Default::default());
        let mut listing = Listing { program, numbers, target, owner, text, operands, names, jumps, aliases };
        // Unless the macro has a named parameter and mentions it, LLVM takes the `$` in a symbol for a numbered one.
        listing.line(".macro rasm_listing unused\n/* \\unused */");
        listing.write_declarations();
        listing.write_sections(reports);
        listing.write_jumps();
        listing.write_symbols();
        if target.container == Container::Elf {
            listing.write_line_tables();
        }
        listing.line(".endm\nrasm_listing\n.purgem rasm_listing");
        listing
    }

    /// The macro's arguments. rustc checks `items`, and runs `assertions` and the template's checks, in one more operand.
    pub fn into_arguments(mut self, items: TokenStream, assertions: TokenStream) -> TokenStream {
        let numbers = self.numbers;
        let checks = TokenStream::from_iter([numbers.declare(numbers.checked()), numbers.checks()]);
        if !(items.is_empty() && assertions.is_empty() && checks.is_empty()) {
            // An item, unlike an operand, shows its errors to `cargo check` too.
            let checks = match numbers.operands(numbers.checked()).any(Operand::may_be_generic) {
                true => checks,
                false => quote!(const _: () = { #checks };),
            };
            self.line("/* {checks} */");
            self.operands.push(quote!(checks = const { #items #checks #assertions 0 }));
        }
        let Listing { text, operands, .. } = self;
        quote!(#text, #(#operands,)* options(att_syntax))
    }

    fn line(&mut self, line: impl Display) {
        self.text += &format!("{line}\n");
    }

    fn bytes(&mut self, bytes: &[u8]) {
        for row in bytes.chunks(BYTES_PER_LINE) {
            self.line(format_args!(".byte {}", row.iter().map(u8::to_string).collect::<Vec<_>>().join(",")));
        }
    }

    /// A label that stays out of the object's symbols.
    fn temporary(&self, role: impl Display) -> String {
        match (self.target.container, self.target.bits()) {
            (Container::MachO, _) | (Container::Coff, 32) => format!("Lrasm{INSTANCE}_{role}"),
            (Container::Elf | Container::Coff, _) => format!(".Lrasm{INSTANCE}_{role}"),
        }
    }

    /// A label that starts a stretch which the linker moves or drops as a whole. On Mach-O that takes a symbol.
    fn anchor(&self, role: impl Display) -> String {
        match self.target.container {
            Container::MachO => format!("l_rasm{INSTANCE}_{role}"),
            Container::Elf | Container::Coff => self.temporary(role),
        }
    }

    /// An expression for a number.
    fn number(&mut self, number: Number) -> String {
        let Some(late) = number.late else { return format!("({})", number.constant) };
        let numbers = self.numbers;
        let late = self.operand(Named::Number(late), Span::call_site(), || {
            let (declarations, value) = (numbers.declare([Some(late).into()]), numbers.get(Some(late).into()));
            quote!(const { #declarations #value })
        });
        format!("({late} + {})", number.constant)
    }

    /// An expression for the address of a `sym` operand.
    fn item(&mut self, index: usize) -> String {
        let Operand { value: path, span, .. } = &self.program.source.operands[index];
        self.operand(Named::Item(index), *span, || quote_spanned!(located_at(*span)=> sym #path))
    }

    /// rustc's errors about the operand point at `place`.
    fn operand(&mut self, named: Named, place: Span, value: impl FnOnce() -> TokenStream) -> String {
        let name = self.names.entry(named).or_insert_with(|| {
            let (name, value) = (format_ident!("operand{}", self.operands.len(), span = located_at(place)), value());
            self.operands.push(quote!(#name = #value));
            name
        });
        format!("{{{name}}}")
    }
}
