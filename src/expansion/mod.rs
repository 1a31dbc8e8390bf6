//! What the macros expand to. None of it is public API.

#![allow(missing_docs)]

mod address;
mod message;
mod operand;

pub use address::{Address, IsStatic, MayBeFunction, Probe, Take, is_function};
pub(crate) use message::Message;
pub use operand::{checked, patch, widen};

pub use crate::relocation::RelocationKind::{Absolute, Relative, Signed};
use crate::relocation::{Field, Relocation, RelocationKind, Target};
use crate::{Code, Constant, Label, Section, SectionKind};

pub const fn code(
    bytes: &'static [u8],
    origin: Option<u64>,
    sections: &'static [Section],
    labels: &'static [Label],
    constants: &'static [Constant],
    relocations: &'static [Relocation],
) -> Code {
    Code { bytes, origin, sections, labels, constants, relocations }
}

/// Code that is one `.text` section with labels, and nothing else.
pub const fn text<const SIZE: usize>(bytes: &'static [u8; SIZE]) -> Code {
    let sections = const { &[section(".text", SectionKind::Code, 1, 0, SIZE, None)] };
    Code { bytes, origin: None, sections, labels: &[], constants: &[], relocations: &[] }
}

pub const fn labelled_text<const SIZE: usize>(bytes: &'static [u8; SIZE], labels: &'static [Label]) -> Code {
    Code { labels, ..text(bytes) }
}

pub const fn section(
    name: &'static str,
    kind: SectionKind,
    alignment: usize,
    offset: usize,
    size: usize,
    address: Option<u64>,
) -> Section {
    Section { name, kind, alignment, offset, size, address }
}

pub const fn label(name: &'static str, section: usize, offset: u64) -> Label {
    Label { name, section, offset }
}

pub const fn constant(name: &'static str, value: i64) -> Constant {
    Constant { name, value }
}

pub const fn field(kind: RelocationKind, width: usize, branch_bits: Option<u32>) -> Field {
    Field { kind, width, branch_bits }
}

pub const fn relocation(
    (section, offset): (usize, usize),
    field: Field,
    (target, item, label): (Target, Address, Option<usize>),
    addend: i64,
    (file, line): (&'static str, u32),
) -> Relocation {
    Relocation { section, offset, field, target, item, label, addend, file, line }
}
