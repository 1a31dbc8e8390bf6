//! Emits what takes room: bytes, data, instructions and padding.

use super::Emitter;
use crate::diagnostic::{Problem, WarningClass};
use crate::embed::Role;
use crate::encode::{self, Recorded};
use crate::expr::{Address, Number, Wrt};
use crate::isa::Bits;
use crate::layout::blocks::Copies;
use crate::layout::field::{Filling, Slot};
use crate::layout::{DataItem, InstructionItem, Padding, count};
use crate::limits::Limit;
use crate::listing::Shown;
use crate::module::{Relocation, RelocationKind, Section, SectionId, SectionKind};
use crate::parse::instruction::Instruction;
use crate::parse::{Count, Data, Piece};

causes! {
    enum ContentError {
        InAbsolute => "only space can be reserved here: `absolute` and `struc` have no room for code or data",
        InZeroed { section: String } => "section `{section}` only reserves space, so these bytes are dropped",
        Zeroing { section: String } => "section `{section}` has contents, so this space is filled with zeros",
        SectionTooLarge { section: String } => "section `{section}` outgrows the address space",
        RegisterInData => "a register has no value that could be stored as data",
    }
}

/// What a statement puts into its section.
#[derive(Clone, Copy)]
struct Contents {
    has_values: bool,
    has_reservations: bool,
    /// An earlier copy of the statement has had the message that it does not belong here.
    is_later_copy: bool,
}

const VALUES: Contents = Contents { has_values: true, has_reservations: false, is_later_copy: false };
const RESERVATIONS: Contents = Contents { has_values: false, has_reservations: true, is_later_copy: false };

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
    fn offset(&self) -> u64 {
        self.sweep.cursor.here.offset as u64
    }

    /// Moves on by `size` bytes, and gives the section that the caller must add them to, if it keeps bytes.
    fn claim(&mut self, size: u64, contents: Contents) -> Option<SectionId> {
        if size == 0 {
            return None;
        }
        self.sweep.cursor.advance(size);
        let Some(id) = self.sweep.cursor.section else {
            if contents.has_values && !contents.is_later_copy {
                self.report(Problem::error(ContentError::InAbsolute));
            }
            return None;
        };
        self.note_line(id.index());
        let section = self.sections.get_mut(id.index())?;
        let start = std::mem::replace(&mut section.size, self.sweep.cursor.here.offset as u64);
        let name = || String::from_utf8_lossy(&section.name).into_owned();
        let has_gaps = section.gaps.is_some();
        let keeps_bytes = if has_gaps { contents.has_values } else { section.kind != SectionKind::Zeroed };
        // Reserved space takes memory only once something follows it.
        let gap = if has_gaps { start.saturating_sub(section.bytes.len() as u64) } else { 0 };
        self.total_size = self.total_size.saturating_add(if keeps_bytes { size.saturating_add(gap) } else { 0 });
        let problem = if self.total_size > self.cx.limits.get(Limit::Bytes) {
            self.cx.limits.exceeded(Limit::Bytes, "the output is too large")
        } else if section.size == i64::MAX as u64 {
            Problem::fatal(ContentError::SectionTooLarge { section: name() })
        } else if has_gaps {
            if keeps_bytes && gap > 0 {
                self.reserve(id, gap as usize);
            }
            return keeps_bytes.then_some(id);
        } else if keeps_bytes && contents.has_reservations {
            Problem::warning(WarningClass::Zeroing, ContentError::Zeroing { section: name() })
        } else if !keeps_bytes && contents.has_values && !contents.is_later_copy {
            Problem::warning(WarningClass::Other, ContentError::InZeroed { section: name() })
        } else {
            return keeps_bytes.then_some(id);
        };
        self.report(problem);
        (keeps_bytes && !self.cx.reporter.is_stopped()).then_some(id)
    }

    /// Adds zeros that stand for reserved space.
    fn reserve(&mut self, id: SectionId, size: usize) {
        let section = &mut self.sections[id.index()];
        let gap = section.bytes.len() as u64..(section.bytes.len() + size) as u64;
        section.bytes.resize(gap.end as usize, 0);
        let Some(gaps) = &mut section.gaps else { return };
        match gaps.last_mut() {
            Some(last) if last.end == gap.start => last.end = gap.end,
            _ => {
                self.total_size += size_of_val(&gap) as u64;
                gaps.push(gap);
                if self.total_size > self.cx.limits.get(Limit::Bytes) {
                    self.report(self.cx.limits.exceeded(Limit::Bytes, "the output is too large"));
                }
            }
        }
    }

    pub(super) fn bytes(&mut self, bytes: &[u8]) {
        self.list_plain_bytes(bytes);
        if let Some(id) = self.claim(bytes.len() as u64, VALUES) {
            self.sections[id.index()].bytes.extend_from_slice(bytes);
        }
    }

    pub(super) fn padding(&mut self, padding: &Padding) {
        self.origin = padding.origin;
        if self.sweep.cursor.here.late.is_some() {
            self.refuse_late_padding();
        }
        let offset = self.sweep.cursor.here.offset;
        let end = self.scope.symbols.get(padding.end).meaning.map(|end| end.offset);
        if let Some(id) = self.claim(padding.size(offset, end), VALUES) {
            for (bytes, copies) in padding.runs(offset, end) {
                self.sections[id.index()].bytes.extend(bytes.repeat(copies as usize));
            }
            self.list_padding(padding, offset, end);
        }
    }

    pub(super) fn copies(&mut self, count: Count) -> u64 {
        let Some(value) = self.evaluate(count.expression, Some(count.pos)) else { return 0 };
        count::copies(count, &value, &self.scope.programs).unwrap_or_else(|problem| {
            self.report(problem);
            0
        })
    }

    pub(super) fn instruction(&mut self, instruction: &InstructionItem) {
        self.origin = instruction.origin;
        let count = instruction.times.map_or(Number::from(1), |count| self.checked_count(count));
        let copies = count.known().unwrap_or(1) as u64;
        let (mut warnings, mut is_complete) = (Vec::new(), true);
        let mut label = None;
        let mut evaluate = |expression| {
            label = label.or_else(|| self.added_label(expression));
            let value = self.evaluate(expression, None);
            is_complete &= value.is_some();
            Ok(value.unwrap_or_else(crate::expr::Value::unknown))
        };
        let mut resolved = Instruction::default();
        if let Err(problem) = instruction.syntax.resolve_into(&mut resolved, &mut evaluate, &mut warnings) {
            return self.report(problem);
        }
        if count.late.is_some() {
            self.sweep.open_block(Copies::Any(count));
        }
        let mut encoded = std::mem::take(&mut self.sweep.encoded);
        for copy in 0..copies {
            let setting = self.sweep.setting(instruction);
            if let Err(problem) = encode::encode(&resolved, &setting, &mut encoded) {
                warnings.push(problem);
                break;
            }
            if copy == 0 {
                warnings.append(&mut encoded.warnings);
            }
            if self.tracker.is_some()
                && let Some(recorded) = Recorded::new(&resolved, instruction.mode.bits, &encoded)
            {
                self.track_instruction(
                    recorded,
                    label,
                    copy..if encoded.fields().is_empty() { copies } else { copy + 1 },
                );
            }
            let length = encoded.bytes().len() as u64;
            // Where the bytes are dropped, each copy of a jump still has its own size and must reach its target.
            let keeper = self.claim(length, Contents { is_later_copy: copy > 0, ..VALUES });
            let Some(section) = self.sweep.cursor.section.filter(|_| !self.cx.reporter.is_stopped()) else {
                self.claim(length * (copies - copy - 1), VALUES);
                break;
            };
            if keeper.is_some() {
                self.sections[section.index()].bytes.extend_from_slice(encoded.bytes());
            }
            let mut dropped = if keeper.is_some() { Vec::new() } else { encoded.bytes().to_vec() };
            for field in encoded.fields().iter().filter(|_| is_complete) {
                let (offset, to_end) = (i64::from(field.offset), length as i64 - i64::from(field.offset));
                let slot =
                    Slot { section, offset: setting.offset + offset, width: field.width, kind: field.kind, to_end };
                if keeper.is_some() {
                    self.fill(&slot, &field.address, field.is_branch.then_some(instruction.mode.bits));
                } else if let Filling::Number { value, problem } = slot.fill(&field.address, &self.subsections) {
                    let width = usize::from(field.width);
                    dropped[offset as usize..][..width].copy_from_slice(&value.to_le_bytes()[..width]);
                    warnings.extend(problem.filter(|_| warnings.is_empty()));
                }
            }
            if copy == 0 {
                match keeper {
                    Some(_) => self.list_written(setting.offset as u64, length),
                    None => self.list_bytes(setting.offset as u64, &dropped),
                }
                self.list_copies(setting.offset as u64, copies);
            }
            let (rest, is_constant) = (length * (copies - copy - 1), encoded.fields().is_empty());
            if is_constant || rest > self.cx.limits.get(Limit::Bytes) {
                if let Some(section) = self.claim(rest, VALUES) {
                    self.sections[section.index()].bytes.extend(encoded.bytes().repeat((copies - copy - 1) as usize));
                }
                break;
            }
        }
        self.sweep.encoded = encoded;
        if count.late.is_some() {
            self.close_block();
        }
        for problem in warnings {
            self.report(problem);
        }
    }

    pub(super) fn data(&mut self, item: &DataItem) {
        self.origin = item.origin;
        // As for an instruction, every operand is evaluated once, at the start of the statement.
        let operands: Vec<Address> = item.data.pieces.iter().map(|piece| self.operand_of(piece)).collect();
        if self.sweep.late_counts(&item.data, self.scope).is_some() {
            return self.late_data(&item.data, &operands);
        }
        let mut counts = item.data.pieces.iter().zip(&operands).filter(|pair| matches!(pair.0, Piece::Repeat { .. }));
        let size = count::size_of(&item.data, &mut |_| counts.next().map_or(0, |pair| pair.1.offset as u64));
        let has = |test: fn(&Piece) -> bool| item.data.pieces.iter().any(test);
        let contents = Contents {
            has_values: has(|piece| matches!(piece, Piece::Bytes { .. } | Piece::Value { .. })),
            has_reservations: has(|piece| matches!(piece, Piece::Reserve(_))),
            is_later_copy: false,
        };
        let offset = self.offset();
        if let Some(section) = self.claim(size, contents) {
            self.write_data(section, &item.data, &operands);
        }
        if contents.has_values {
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
                Piece::Repeat { .. } => {
                    self.sweep.open_block(Copies::Any(Number { constant: operand.offset, late: operand.late }));
                }
                Piece::End => self.close_block(),
                Piece::Bytes { start, end } => self.bytes(&data.bytes[start..end]),
                Piece::Reserve(_) => _ = self.zeros(size, RESERVATIONS),
                Piece::Value { width, .. } => {
                    if let Some(section) = self.zeros(size, VALUES) {
                        self.fill(
                            &Slot { section, offset, width, kind: RelocationKind::Absolute, to_end: 0 },
                            operand,
                            None,
                        );
                    }
                }
            }
        }
    }

    fn zeros(&mut self, size: u64, contents: Contents) -> Option<SectionId> {
        let id = self.claim(size, contents)?;
        self.sections[id.index()].bytes.extend(std::iter::repeat_n(0, size as usize));
        Some(id)
    }

    /// The value of a piece, or the count of a repeat.
    fn operand_of(&mut self, piece: &Piece) -> Address {
        match *piece {
            Piece::Repeat { count, .. } => {
                let Number { constant, late } = self.checked_count(count);
                Address { late, ..Address::constant(constant) }
            }
            Piece::Value { expression, pos, .. } => {
                let value = self.evaluate(expression, Some(pos)).unwrap_or_default();
                if value.registers[0].is_some() {
                    self.report(Problem::error(ContentError::RegisterInData).at(pos));
                }
                value.address
            }
            Piece::Bytes { .. } | Piece::Reserve(_) | Piece::End => Address::default(),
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
                Piece::Bytes { start, end } => section.bytes.extend_from_slice(&data.bytes[start..end]),
                Piece::Reserve(width) => self.reserve(id, width as usize),
                Piece::Value { width, pos, .. } => {
                    section.bytes.resize(length + width as usize, 0);
                    let slot =
                        Slot { section: id, offset: length as i64, width, kind: RelocationKind::Absolute, to_end: 0 };
                    if let Some(problem) = self.fill_quietly(&slot, &operands[index], None) {
                        self.report(problem.at(pos));
                    }
                }
                Piece::Repeat { end, .. } => match (operands[index].offset as u64).checked_sub(1) {
                    Some(copies_left) => {
                        repeats.push(OpenRepeat { piece: index, copies_left, start: length, relocations })
                    }
                    None => index = end,
                },
                Piece::End => match repeats.pop() {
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

    fn fill(&mut self, slot: &Slot, address: &Address, branch: Option<Bits>) {
        if let Some(problem) = self.fill_quietly(slot, address, branch) {
            self.report(problem);
        }
    }

    /// Writes a field's number, or adds its relocation.
    fn fill_quietly(&mut self, slot: &Slot, address: &Address, branch: Option<Bits>) -> Option<Problem> {
        let filling = slot.fill(address, &self.subsections);
        let late = self.late_part(slot, address, &filling);
        let (role, kind, addend, anchor) = match filling {
            Filling::Number { value, .. } if late.is_some() => (Role::Number, slot.kind, value, 0),
            Filling::Number { value, problem } => {
                let bytes = &mut self.sections[slot.section.index()].bytes;
                let field = bytes.get_mut(slot.offset as usize..)?.get_mut(..slot.width as usize)?;
                field.copy_from_slice(&value.to_le_bytes()[..slot.width as usize]);
                return problem;
            }
            Filling::Relocation { kind, addend, anchor } => (Role::Addend, kind, addend, anchor),
        };
        let (path, line) = self.cx.sources.line_of(self.origin);
        let (wrt, frame) = match address.wrt {
            Some(Wrt::Special(index)) => (Some(self.scope.wrt_targets[index as usize]), None),
            Some(Wrt::Segment(symbol)) => (None, Some(symbol)),
            None => (None, None),
        };
        let relocation = Relocation {
            offset: slot.offset as u64,
            width: slot.width,
            kind,
            target: address.base,
            addend,
            anchor,
            wrt,
            frame,
            branch,
            origin: self.origin,
            path,
            line,
        };
        match self.is_late(late) {
            true => self.late_field(slot.section, relocation, role, Number { constant: addend, late }),
            false => self.sections[slot.section.index()].relocations.push(relocation),
        }
        // A relocation takes room in the output too, and a `times` can ask for millions.
        self.total_size += size_of::<Relocation>() as u64;
        if self.total_size > self.cx.limits.get(Limit::Bytes) {
            return Some(self.cx.limits.exceeded(Limit::Bytes, "there are too many relocations"));
        }
        let is_crossing = role == Role::Addend && self.cx.reporter.is_enabled(slot.crossing_class(kind));
        is_crossing.then(|| slot.crossing_warning(kind))
    }
}
