//! Fills a field with its number, or leaves it to a linker or to the template.

use super::Emitter;
use crate::diagnostic::Problem;
use crate::embed::Role;
use crate::expr::{Address, Number, Wrt};
use crate::isa::Bits;
use crate::layout::field::{Filling, Slot};
use crate::limits::Limit;
use crate::module::Relocation;

impl Emitter<'_, '_> {
    pub(super) fn fill(&mut self, slot: &Slot, address: &Address, branch: Option<Bits>) {
        if let Some(problem) = self.fill_quietly(slot, address, branch) {
            self.report(problem);
        }
    }

    /// Writes a field's number, or adds its relocation.
    pub(super) fn fill_quietly(&mut self, slot: &Slot, address: &Address, branch: Option<Bits>) -> Option<Problem> {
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
