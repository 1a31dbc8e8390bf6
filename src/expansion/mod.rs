//! What the macros expand to. None of it is public API.

#![allow(missing_docs)]

mod address;
mod message;
mod plan;
mod target;
mod value;

pub use address::{Address, IsStatic, MayBeFunction, NotAFunction, Probe, Take, is_function};
pub(crate) use message::Message;
pub use plan::{Piece, Plan, code_in, first_code};
pub use rasm_macros::expand;
pub use value::{number, operand};

use crate::relocation::{Field, Relocation};
pub use crate::{Code, Constant, Label, RelocationKind, Section, SectionKind, Target};

/// Code that is one `.text` section, and nothing else.
pub const fn text<const SIZE: usize>(bytes: &'static [u8; SIZE]) -> Code {
    let sections = const { &[section(".text", SectionKind::Code, 1, 0, SIZE as i64, None)] };
    Code { bytes, origin: None, sections, labels: &[], constants: &[], relocations: &[] }
}

pub const fn labelled_text<const SIZE: usize>(bytes: &'static [u8; SIZE], labels: &'static [Label]) -> Code {
    Code { labels, ..text(bytes) }
}

/// What an editor is shown in place of the code. rustc would refuse it.
pub const fn unassembled() -> Code {
    panic!("rasm took this compiler for an editor, since it gives tokens no lines")
}

pub const fn section(
    name: &'static str,
    kind: SectionKind,
    alignment: i64,
    offset: i64,
    size: i64,
    address: Option<u64>,
) -> Section {
    Section { name, kind, alignment: alignment as usize, offset: offset as usize, size: size as usize, address }
}

pub const fn address(address: i64) -> Option<u64> {
    Some(address as u64)
}

pub const fn label(name: &'static str, section: usize, offset: i64) -> Label {
    Label { name, section, offset: offset as u64 }
}

pub const fn label_if(exists: bool, label: Label) -> Option<Label> {
    if exists { Some(label) } else { None }
}

pub const fn constant(name: &'static str, value: i64) -> Constant {
    Constant { name, value }
}

pub const fn field(kind: RelocationKind, width: usize, branch_bits: Option<u32>) -> Field {
    Field { kind, width, branch_bits }
}

pub const fn relocation(
    field: Field,
    (target, item, symbol): (Target, Address, &'static str),
    addend: i64,
    (file, line): (&'static str, u32),
) -> Relocation {
    Relocation { field, target, item, symbol, addend, file, line, ..Relocation::UNUSED }
}
