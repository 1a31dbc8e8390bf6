//! Emits `db`, `resb` and their kin, with their repeats.

use super::{Emitter, Payload, RESERVATIONS, VALUES};
use crate::diagnostic::Problem;
use crate::expr::{Address, Number};
use crate::layout::blocks::Copies;
use crate::layout::field::FieldSite;
use crate::layout::{DataItem, count};
use crate::listing::Shown;
use crate::module::{RelocationKind, Section, SectionId, append_owned};
use crate::parse::{Data, DataPiece};

causes! {
    enum OperandValueError {
        Register => "a register has no value that could be stored as data",
    }
}

/// A repeat that is being emitted.
struct OpenRepeat {
    piece: usize,
    copies_left: u64,
    /// The section's length and number of relocations at the start of the latest copy.
    start: usize,
    relocations: usize,
}

fn has_gap_after(section: &Section, offset: usize) -> bool {
    section.gaps.as_ref().and_then(|gaps| gaps.last()).is_some_and(|gap| gap.end > offset as u64)
}

impl Emitter<'_, '_> {
    pub fn data(&mut self, item: &mut DataItem) {
        self.origin = item.origin;
        // As for an instruction, every operand is evaluated once, at the start of the statement.
        let operands: Vec<Address> = item.data.pieces.iter().map(|piece| self.operand_of(piece)).collect();
        if self.sweep.late_counts(&item.data, self.scope).is_some() {
            return self.late_data(&item.data, &operands);
        }
        let mut counts =
            item.data.pieces.iter().zip(&operands).filter(|pair| matches!(pair.0, DataPiece::Repeat { .. }));
        let size = count::size_of(&item.data, &mut |_| counts.next().map_or(0, |pair| pair.1.offset as u64));
        let has = |test: fn(&DataPiece) -> bool| item.data.pieces.iter().any(test);
        let payload = Payload {
            has_values: has(|piece| matches!(piece, DataPiece::Bytes { .. } | DataPiece::Value { .. })),
            has_reservations: has(|piece| matches!(piece, DataPiece::Reserve(_))),
            is_later_copy: false,
        };
        let offset = self.offset();
        match (self.claim(size, payload), &*item.data.pieces, self.row) {
            (None, ..) => {}
            (Some(id), [DataPiece::Bytes { .. }], None) => {
                return append_owned(&mut self.sections[id.index()].bytes, std::mem::take(&mut item.data.bytes));
            }
            (Some(id), ..) => self.write_data(id, &item.data, &operands),
        }
        if payload.has_values {
            self.list_data(offset, &item.data, &operands);
        } else if item.data.pieces.is_empty() {
            self.list_bytes(offset, &[]);
        } else {
            self.list(offset, Shown::Reserved(size));
        }
    }

    /// Emits data in which each repeat is a block.
    fn late_data(&mut self, data: &Data, operands: &[Address]) {
        for (piece, operand) in data.pieces.iter().zip(operands) {
            let (offset, size) = (self.sweep.cursor.here.offset, count::size_of_piece(piece));
            match *piece {
                DataPiece::Repeat { .. } => {
                    self.sweep.open_block(Copies::Any(Number { constant: operand.offset, late: operand.late }));
                }
                DataPiece::End => self.close_block(),
                DataPiece::Bytes { start, end } => self.bytes(&data.bytes[start..end]),
                DataPiece::Reserve(_) => _ = self.zeros(size, RESERVATIONS),
                DataPiece::Value { width, .. } => {
                    if let Some(section) = self.zeros(size, VALUES) {
                        self.fill(
                            &FieldSite { section, offset, width, kind: RelocationKind::Absolute, to_end: 0 },
                            operand,
                            None,
                        );
                    }
                }
            }
        }
    }

    fn zeros(&mut self, size: u64, payload: Payload) -> Option<SectionId> {
        let id = self.claim(size, payload)?;
        self.sections[id.index()].bytes.extend(std::iter::repeat_n(0, size as usize));
        Some(id)
    }

    /// The value of a piece, or the count of a repeat.
    fn operand_of(&mut self, piece: &DataPiece) -> Address {
        match *piece {
            DataPiece::Repeat { count, .. } => {
                let Number { constant, late } = self.checked_count(count);
                Address { late, ..Address::constant(constant) }
            }
            DataPiece::Value { expression, pos, .. } => {
                let value = self.evaluate(expression, Some(pos)).unwrap_or_default();
                if value.registers[0].is_some() {
                    self.report(Problem::error(OperandValueError::Register).at(pos));
                }
                value.address
            }
            DataPiece::Bytes { .. } | DataPiece::Reserve(_) | DataPiece::End => Address::default(),
        }
    }

    fn write_data(&mut self, id: SectionId, data: &Data, operands: &[Address]) {
        let mut repeats: Vec<OpenRepeat> = Vec::new();
        let mut index = 0;
        while index < data.pieces.len() && !self.cx.reporter.is_stopped() {
            let late_fields = self.template.sections.get(id.index()).map_or(0, |late| late.fields.len());
            let section = &mut self.sections[id.index()];
            let (length, relocations) = (section.bytes.len(), section.relocations.len() + late_fields);
            match data.pieces[index] {
                DataPiece::Bytes { start, end } => section.bytes.extend_from_slice(&data.bytes[start..end]),
                DataPiece::Reserve(width) => self.reserve(id, width as usize),
                DataPiece::Value { width, pos, .. } => {
                    section.bytes.resize(length + width as usize, 0);
                    let site = FieldSite {
                        section: id,
                        offset: length as i64,
                        width,
                        kind: RelocationKind::Absolute,
                        to_end: 0,
                    };
                    if let Some(problem) = self.fill_quietly(&site, &operands[index], None) {
                        self.report(problem.at(pos));
                    }
                }
                DataPiece::Repeat { end, .. } => match (operands[index].offset as u64).checked_sub(1) {
                    Some(copies_left) => {
                        repeats.push(OpenRepeat { piece: index, copies_left, start: length, relocations })
                    }
                    None => index = end,
                },
                DataPiece::End => match repeats.pop() {
                    // Without relocations and gaps, the other copies are the same bytes.
                    Some(repeat) if repeat.relocations == relocations && !has_gap_after(section, repeat.start) => {
                        let end = length + (length - repeat.start) * repeat.copies_left as usize;
                        while section.bytes.len() < end {
                            let step = (section.bytes.len() - repeat.start).min(end - section.bytes.len());
                            section.bytes.extend_from_within(repeat.start..repeat.start + step);
                        }
                    }
                    Some(OpenRepeat { piece, copies_left: copies_left @ 1.., .. }) => {
                        repeats.push(OpenRepeat { piece, copies_left: copies_left - 1, start: length, relocations });
                        index = piece;
                    }
                    _ => {}
                },
            }
            index += 1;
        }
    }
}
