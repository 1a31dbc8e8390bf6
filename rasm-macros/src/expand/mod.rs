//! Turns a program into Rust: a `Code`, or a naked function.

mod code;
mod function;
mod listing;
mod platform;

pub use code::code;
pub use function::function;
use proc_macro::TokenStream;
use rasm_core::RelocationKind;

use crate::input::Operand;
use crate::program::{Field, Program};
use crate::quote::{SUPPORT, option, parse, quote, string};

/// Items that make Cargo compile the crate again when something that the assembler read changes.
fn dependencies(program: &Program) -> TokenStream {
    // rustc would read a device such as `/dev/urandom` for ever.
    let files =
        program.files.iter().filter(|path| path.is_file()).map(|path| ("include_bytes", path.to_string_lossy()));
    let variables = program.variables.iter().map(|name| ("option_env", name.into()));
    let item = |(reader, name): (&str, std::borrow::Cow<'_, str>)| {
        parse(&format!("const _: () = {{ let _ = ::core::{reader}!({}); }};", string(&name)))
    };
    files.chain(variables).map(item).collect()
}

/// The item `const OPERAND: i128` for the `const` operand with this index.
fn operand_item(index: usize, operand: &Operand) -> TokenStream {
    let value = if operand.is_untyped() {
        "@".into()
    } else {
        format!("{{ let __rasm_value = @; {SUPPORT}::widen(&__rasm_value, __rasm_value as i128) }}")
    };
    let value = if operand.is_negated { format!("i128::saturating_neg({value})") } else { value };
    quote(&format!("const {}: i128 = {value};", operand_name(index)), operand.span, &operand.value)
}

fn operand_name(index: usize) -> String {
    format!("__RASM_OPERAND_{index}")
}

/// The operand with this index plus `addend` as an `i64`, or a compile error if that does not fit `shape`.
fn checked_operand(index: usize, operand: &Operand, addend: i64, shape: &str) -> String {
    format!("{SUPPORT}::checked({}, {addend}, {shape}, {})", operand_name(index), string(&operand.describe()))
}

/// An expression for the kind and the width of a field.
fn shape(field: &Field) -> String {
    let kind = match field.kind {
        RelocationKind::Relative => "Relative",
        RelocationKind::Signed => "Signed",
        _ => "Absolute",
    };
    format!("{SUPPORT}::field({SUPPORT}::{kind}, {}, {})", field.width, option(field.branch_bits))
}
