//! What the loader needs to know of code, whether it was assembled at compile time or at run time.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use crate::relocation::{Field, Target};
use crate::{Code, SectionKind};

pub(super) struct Program<'a> {
    pub origin: Option<u64>,
    pub sections: Vec<Section<'a>>,
    pub labels: Vec<Label<'a>>,
    pub relocations: Vec<Relocation<'a>>,
}

pub(super) struct Section<'a> {
    pub kind: SectionKind,
    pub alignment: u64,
    pub size: u64,
    pub bytes: &'a [u8],
}

pub(super) struct Label<'a> {
    pub name: Cow<'a, str>,
    pub section: usize,
    /// From the start of the section.
    pub offset: u64,
}

#[derive(Clone, Copy)]
pub(super) enum Destination {
    Section(usize),
    Address(u64),
    /// Whatever the caller gives for the relocation's symbol.
    External,
}

pub(super) struct Relocation<'a> {
    pub section: usize,
    /// From the start of the section.
    pub offset: usize,
    pub field: Field,
    pub destination: Destination,
    pub addend: i64,
    pub symbol: Cow<'a, str>,
    pub file: Cow<'a, str>,
    pub line: u32,
}

impl Program<'static> {
    pub fn from_code(code: &Code) -> Self {
        let sections = code.sections.iter().map(|section| Section {
            kind: section.kind,
            alignment: section.alignment as u64,
            size: section.size as u64,
            bytes: code.contents(section),
        });
        let labels = code.labels.iter().map(|label| Label {
            name: label.name().into(),
            section: label.section(),
            offset: label.offset.wrapping_sub(code.sections[label.section()].offset as u64),
        });
        let relocations = code.relocations.iter().map(|relocation| Relocation {
            section: relocation.section,
            offset: relocation.offset - code.sections[relocation.section].offset,
            field: relocation.field,
            destination: match relocation.target {
                Target::Section(index) => Destination::Section(index),
                Target::External(_) => Destination::External,
                Target::Item(_) | Target::Address => Destination::Address(relocation.item.get()),
            },
            addend: relocation.addend,
            symbol: code.target_name(relocation).into(),
            file: relocation.file.into(),
            line: relocation.line,
        });
        Program {
            origin: code.origin,
            sections: sections.collect(),
            labels: labels.collect(),
            relocations: relocations.collect(),
        }
    }
}
