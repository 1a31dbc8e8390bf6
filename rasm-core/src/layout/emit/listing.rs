//! Tells the listing what each line has put into its section.

use super::Emitter;
use crate::expr::Address;
use crate::layout::{Listed, Padding};
use crate::limits::Limit;
use crate::listing::Shown;
use crate::module::{Base, RelocationKind};
use crate::parse::{Data, DataPiece, Repeater};

impl Emitter<'_, '_> {
    pub(super) fn list(&mut self, offset: u64, shown: Shown<'_>) {
        let (Some((row, _)), Some(listing)) = (self.row, &mut self.cx.listing) else { return };
        // Its text is not made yet, and takes about this much for each byte.
        self.listed_size += 8 * if let Shown::Bytes(bytes) = shown { bytes.len() as u64 } else { 1 };
        if self.listed_size > self.cx.limits.get(Limit::Bytes) {
            self.row = None;
            return self.report(self.cx.limits.exceeded(Limit::Bytes, "the listing is too long"));
        }
        listing.show(row, offset, shown);
    }

    /// Lists a run of plain bytes, which may be those of many statements.
    pub(super) fn list_plain_bytes(&mut self, mut bytes: &[u8]) {
        let mut offset = self.sweep.cursor.here.offset as u64;
        while !bytes.is_empty() {
            let statement;
            (statement, bytes) = bytes.split_at(self.rows.advance(bytes.len(), &mut self.row));
            self.list_bytes(offset, statement);
            offset = offset.wrapping_add(statement.len() as u64);
        }
    }

    pub(super) fn list_bytes(&mut self, offset: u64, bytes: &[u8]) {
        match self.row {
            None => {}
            Some((_, Listed::OneByOne)) => self.list(offset, Shown::Bytes(bytes)),
            Some((_, Listed::AsFile)) => self.list(offset, Shown::File(bytes.len() as u64)),
        }
    }

    pub(super) fn list_copies(&mut self, offset: u64, copies: u64) {
        if copies > 1 {
            self.list(offset, Shown::Repeated(copies));
        }
    }

    /// Lists bytes of the current section. A field that is left to the linker shows the offset written in the source.
    pub(super) fn list_written(&mut self, start: u64, length: u64) {
        let (Some(_), Some(id)) = (self.row, self.sweep.cursor.section) else { return };
        let section = &self.sections[id.index()];
        let written = section.bytes.get(start as usize..(start + length) as usize);
        let bytes = written.map_or_else(|| vec![0; length as usize], <[u8]>::to_vec);
        let first = section.relocations.partition_point(|field| field.offset < start);
        let fields: Vec<_> =
            section.relocations[first..].iter().take_while(|field| field.offset < start + length).cloned().collect();
        let mut next = 0;
        for field in fields {
            let at = (field.offset - start) as usize;
            self.list(start + next as u64, Shown::Bytes(&bytes[next..at]));
            if let Some(Base::Segment(_)) = field.target {
                self.list(field.offset, Shown::Segment);
                next = at + usize::from(field.width.min(2));
                continue;
            }
            let width = field.width.min(self.cx.options.format.widest_relocation());
            let value = &field.addend.wrapping_add(field.anchor).to_le_bytes()[..width.into()];
            let is_relative = field.kind == RelocationKind::Relative;
            self.list(field.offset, if is_relative { Shown::Distance(value) } else { Shown::Address(value) });
            next = at + value.len();
        }
        self.list(start + next as u64, Shown::Bytes(&bytes[next..]));
    }

    pub(super) fn list_padding(&mut self, padding: &Padding, offset: i64, end: Option<i64>) {
        let mut offset_of_run = offset as u64;
        for (bytes, copies) in padding.runs(offset, end).into_iter().filter(|run| run.1 > 0) {
            self.list(offset_of_run, Shown::Bytes(&bytes));
            self.list_copies(offset_of_run, copies);
            offset_of_run = offset_of_run.wrapping_add(bytes.len() as u64 * copies);
        }
    }

    /// Lists every copy of a `dup`, but only the first of a `times`.
    pub(super) fn list_data(&mut self, start: u64, data: &Data, operands: &[Address]) {
        let (mut offset, mut index) = (start, 0);
        // For each open repeat: its piece, the offset of its latest copy, and how many copies are left.
        let mut repeats: Vec<(usize, u64, u64)> = Vec::new();
        while index < data.pieces.len() && self.row.is_some() {
            let copies = operands[index].offset as u64;
            match data.pieces[index] {
                DataPiece::Bytes { start, end } => {
                    self.list_bytes(offset, &data.bytes[start..end]);
                    offset = offset.wrapping_add((end - start) as u64);
                }
                DataPiece::Value { width, .. } => {
                    self.list_written(offset, width.into());
                    offset = offset.wrapping_add(width.into());
                }
                DataPiece::Reserve(width) => {
                    self.list(offset, Shown::Reserved(width.into()));
                    offset = offset.wrapping_add(width.into());
                }
                DataPiece::Repeat { end, .. } if copies == 0 => index = end,
                DataPiece::Repeat { .. } => repeats.push((index, offset, copies - 1)),
                DataPiece::End => match repeats.pop() {
                    Some((piece, copy, left @ 1..)) if copy != offset => match data.pieces[piece] {
                        DataPiece::Repeat { count, .. } if count.repeater == Repeater::Times => {
                            self.list_copies(start, left + 1);
                        }
                        _ => {
                            repeats.push((piece, offset, left - 1));
                            index = piece;
                        }
                    },
                    _ => {}
                },
            }
            index += 1;
        }
    }
}
