//! Builds a [`Code`] at compile time, from what the assembler left and the numbers that rustc has worked out.

use crate::relocation::{Field, Relocation};
use crate::{Code, Constant, Label, Section, SectionKind};

/// A `Code` whose bytes are yet to be written.
pub struct Plan {
    pub origin: Option<u64>,
    pub sections: &'static [Section],
    /// The pieces of each section.
    pub contents: &'static [&'static [Piece]],
    /// `None` for one in a block that is left out.
    pub labels: &'static [Option<Label>],
    pub constants: &'static [Constant],
}

/// A block's number, and the factor of the distance from its first copy to the current one.
type Drifts = &'static [(usize, i64)];

pub enum Piece {
    Bytes(&'static [u8]),
    Number {
        field: Field,
        value: i64,
        drifts: Drifts,
    },
    /// Its section and offset are yet to be set.
    Relocation {
        relocation: Relocation,
        drifts: Drifts,
    },
    Block {
        id: usize,
        count: i64,
        body: &'static [Piece],
    },
}

/// The copy of a block that is being written, with those of the blocks around it.
struct Round<'a> {
    block: usize,
    drift: usize,
    outer: Option<&'a Round<'a>>,
}

const fn with_drift(mut value: i64, mut drifts: Drifts, copies: Option<&Round<'_>>) -> i64 {
    while let [(block, factor), others @ ..] = drifts {
        let mut rest = copies;
        while let Some(copy) = rest {
            if copy.block == *block {
                value = value.wrapping_add(factor.wrapping_mul(copy.drift as i64));
            }
            rest = copy.outer;
        }
        drifts = others;
    }
    value
}

const fn count_relocations(mut pieces: &[Piece]) -> usize {
    let mut total = 0;
    while let [piece, others @ ..] = pieces {
        total += match piece {
            // The counts inside a block that is left out are unchecked.
            Piece::Bytes(_) | Piece::Number { .. } | Piece::Block { count: 0, .. } => 0,
            Piece::Relocation { .. } => 1,
            Piece::Block { count, body, .. } => count_relocations(body) * *count as usize,
        };
        pieces = others;
    }
    total
}

impl Plan {
    /// The length of the bytes.
    pub const fn length(&self) -> usize {
        let (mut length, mut rest) = (0, self.sections);
        while let [section, others @ ..] = rest {
            let has_bytes = section.size > 0 && !matches!(section.kind, SectionKind::Zeroed);
            if has_bytes && section.offset + section.size > length {
                length = section.offset + section.size;
            }
            rest = others;
        }
        length
    }

    pub const fn relocation_count(&self) -> usize {
        let (mut total, mut rest) = (0, self.contents);
        while let [pieces, others @ ..] = rest {
            (total, rest) = (total + count_relocations(pieces), others);
        }
        total
    }

    /// Writes the tables, unless they need more room than these sizes give.
    pub const fn carry_out<const BYTES: usize, const RELOCATIONS: usize, const LABELS: usize>(
        &self,
    ) -> Option<Tables<BYTES, RELOCATIONS, LABELS>> {
        let Plan { origin, sections, constants, .. } = *self;
        if self.length() > BYTES || self.relocation_count() > RELOCATIONS {
            return None;
        }
        let mut tables = Tables {
            rest: Code { bytes: &[], origin, sections, labels: &[], constants, relocations: &[] },
            bytes: [0; BYTES],
            relocations: [Relocation::UNUSED; RELOCATIONS],
            labels: [Label { name: "", section: 0, offset: 0 }; LABELS],
            length: self.length(),
            relocation_count: 0,
            label_count: 0,
        };
        let mut index = 0;
        while index < sections.len() {
            tables.write(self.contents[index], index, sections[index].offset, None);
            index += 1;
        }
        let mut labels = self.labels;
        while let [label, others @ ..] = labels {
            if let Some(label) = label {
                tables.labels[tables.label_count] = *label;
                tables.label_count += 1;
            }
            labels = others;
        }
        Some(tables)
    }
}

/// What a `Code` borrows. Each array may have room to spare.
pub struct Tables<const BYTES: usize, const RELOCATIONS: usize, const LABELS: usize> {
    rest: Code,
    bytes: [u8; BYTES],
    relocations: [Relocation; RELOCATIONS],
    labels: [Label; LABELS],
    length: usize,
    relocation_count: usize,
    label_count: usize,
}

impl<const BYTES: usize, const RELOCATIONS: usize, const LABELS: usize> Tables<BYTES, RELOCATIONS, LABELS> {
    /// Writes `pieces` from `offset` on, and gives the offset after them.
    const fn write(
        &mut self,
        mut pieces: &[Piece],
        section: usize,
        mut offset: usize,
        copies: Option<&Round<'_>>,
    ) -> usize {
        while let [piece, others @ ..] = pieces {
            match *piece {
                Piece::Bytes(bytes) => offset = self.repeat(bytes, 1, offset),
                Piece::Block { count, body: [Piece::Bytes(bytes)], .. } => offset = self.repeat(bytes, count, offset),
                Piece::Number { field, value, drifts } => {
                    field.write(&mut self.bytes, offset, with_drift(value, drifts, copies) as u64);
                    offset += field.width;
                }
                Piece::Relocation { relocation, drifts } => {
                    let addend = with_drift(relocation.addend, drifts, copies);
                    self.relocations[self.relocation_count] = Relocation { section, offset, addend, ..relocation };
                    self.relocation_count += 1;
                    offset += relocation.field.width;
                }
                Piece::Block { id, mut count, body } => {
                    let first = offset;
                    while count > 0 {
                        let copy = Round { block: id, drift: offset - first, outer: copies };
                        (offset, count) = (self.write(body, section, offset, Some(&copy)), count - 1);
                    }
                }
            }
            pieces = others;
        }
        offset
    }

    /// Doubles what it has written, since rustc interprets a loop slowly but copies at full speed.
    const fn repeat(&mut self, bytes: &[u8], count: i64, offset: usize) -> usize {
        let length = bytes.len() * count as usize;
        if length > 0 {
            let room = self.bytes.split_at_mut(offset).1.split_at_mut(length).0;
            room.split_at_mut(bytes.len()).0.copy_from_slice(bytes);
            let mut written = bytes.len();
            while written < length {
                let step = if written < length - written { written } else { length - written };
                let (done, rest) = room.split_at_mut(written);
                rest.split_at_mut(step).0.copy_from_slice(done.split_at(step).0);
                written += step;
            }
        }
        offset + length
    }
}

/// The code in `tables`, if they had room for it.
pub const fn code_in<const BYTES: usize, const RELOCATIONS: usize, const LABELS: usize>(
    tables: &'static Option<Tables<BYTES, RELOCATIONS, LABELS>>,
) -> Option<Code> {
    let Some(tables) = tables else { return None };
    Some(Code {
        bytes: tables.bytes.split_at(tables.length).0,
        relocations: tables.relocations.split_at(tables.relocation_count).0,
        labels: tables.labels.split_at(tables.label_count).0,
        ..tables.rest
    })
}

/// No array's length can depend on a generic parameter, so such code is tried in tables of several sizes.
#[track_caller]
pub const fn first_code(mut tries: &[Option<Code>]) -> Code {
    while let [first, others @ ..] = tries {
        match first {
            Some(code) => return *code,
            None => tries = others,
        }
    }
    panic!("where a generic parameter decides a size, `x86!` has room for 1 MiB and 1024 relocations")
}
