//! The module's enums again, without `non_exhaustive`, which would force a wildcard arm on rasm's other crates.

use crate::module::{Base, Module, Place, Relocation, RelocationKind, Section, SectionId, SectionKind, Symbol};

/// A [`SectionKind`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Contents {
    Code,
    Constants,
    Variables,
    Zeroed,
}

impl Contents {
    /// What a section holds.
    pub fn of(section: &Section) -> Self {
        match section.kind {
            SectionKind::Code => Contents::Code,
            SectionKind::Constants => Contents::Constants,
            SectionKind::Variables => Contents::Variables,
            SectionKind::Zeroed => Contents::Zeroed,
        }
    }
}

/// A [`RelocationKind`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum FieldKind {
    Absolute,
    Signed,
    Relative,
}

impl FieldKind {
    /// How a relocation's value is worked out.
    pub fn of(relocation: &Relocation) -> Self {
        match relocation.kind {
            RelocationKind::Absolute => FieldKind::Absolute,
            RelocationKind::Signed => FieldKind::Signed,
            RelocationKind::Relative => FieldKind::Relative,
        }
    }
}

/// What an offset is counted from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Referent<'a> {
    /// The address zero, which leaves a plain number.
    Zero,
    /// The start of a section.
    Section(SectionId),
    /// The `extern` or `common` symbol with this name.
    External(&'a [u8]),
}

impl<'a> Referent<'a> {
    /// The target of a relocation.
    pub fn of(relocation: &Relocation, module: &'a Module) -> Self {
        match relocation.target {
            None => Referent::Zero,
            Some(Base::Section(section)) => Referent::Section(section),
            // Only OMF has segments, and each goes by a symbol.
            Some(Base::External(symbol) | Base::Segment(symbol)) => {
                Referent::External(&module.symbols[symbol.index()].name)
            }
        }
    }

    /// What messages call it.
    pub fn name(self, module: &'a Module) -> &'a [u8] {
        match self {
            Referent::Zero => b"(absolute address)",
            Referent::Section(id) => &module.sections[id.index()].name,
            Referent::External(name) => name,
        }
    }

    /// What a symbol stands for, with the known part of its offset.
    pub fn of_symbol(symbol: &'a Symbol, module: &'a Module) -> (Self, i64) {
        match symbol.place {
            Place::Constant(value) => (Referent::Zero, value),
            Place::Section(section, offset) => (Referent::Section(section), offset),
            Place::Alias(other, offset) => (Referent::External(&module.symbols[other.index()].name), offset),
            Place::External | Place::Common(_) | Place::Segment => (Referent::External(&symbol.name), 0),
        }
    }
}
