//! Emits what takes room. This file claims the room in a section, and fills it with finished bytes or padding.

mod branch;
mod data;
mod field;
mod instruction;

use super::Emitter;
use crate::diagnostic::{Problem, WarningClass};
use crate::layout::{Padding, count};
use crate::limits::Limit;
use crate::module::{SectionId, SectionKind};
use crate::parse::Count;

causes! {
    enum ContentError {
        InAbsolute => "only space can be reserved here: `absolute` and `struc` have no room for code or data",
        InZeroed { section: String } => "section `{section}` only reserves space, so these bytes are dropped",
        Zeroing { section: String } => "section `{section}` has contents, so this space is filled with zeros",
        SectionTooLarge { section: String } => "section `{section}` outgrows the address space",
    }
}

/// What a statement puts into its section.
#[derive(Clone, Copy)]
struct Payload {
    has_values: bool,
    has_reservations: bool,
    /// An earlier copy of the statement has had the message that it does not belong here.
    is_later_copy: bool,
}

const VALUES: Payload = Payload { has_values: true, has_reservations: false, is_later_copy: false };
const RESERVATIONS: Payload = Payload { has_values: false, has_reservations: true, is_later_copy: false };

impl Emitter<'_, '_> {
    fn offset(&self) -> u64 {
        self.sweep.cursor.here.offset as u64
    }

    /// Moves on by `size` bytes, and gives the section that the caller must add them to, if it keeps bytes.
    fn claim(&mut self, size: u64, payload: Payload) -> Option<SectionId> {
        if size == 0 {
            return None;
        }
        self.sweep.cursor.advance(size);
        let Some(id) = self.sweep.cursor.section else {
            if payload.has_values && !payload.is_later_copy {
                self.report(Problem::error(ContentError::InAbsolute));
            }
            return None;
        };
        self.note_line(id.index());
        let section = self.sections.get_mut(id.index())?;
        let start = std::mem::replace(&mut section.size, self.sweep.cursor.here.offset as u64);
        let name = || String::from_utf8_lossy(&section.name).into_owned();
        let has_gaps = section.gaps.is_some();
        let keeps_bytes = if has_gaps { payload.has_values } else { section.kind != SectionKind::Zeroed };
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
        } else if keeps_bytes && payload.has_reservations {
            Problem::warning(WarningClass::Zeroing, ContentError::Zeroing { section: name() })
        } else if !keeps_bytes && payload.has_values && !payload.is_later_copy {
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
}
