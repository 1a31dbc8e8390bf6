//! Fills a field with its number, or leaves it to a linker or to the template.

use super::Emitter;
use crate::context::Leftovers;
use crate::diagnostic::Problem;
use crate::embed::Role;
use crate::expr::{Address, Number, Wrt};
use crate::isa::Bits;
use crate::layout::field::{FieldSite, Filling};
use crate::limits::Limit;
use crate::module::Relocation;

impl Emitter<'_, '_> {
    pub(super) fn fill(&mut self, site: &FieldSite, address: &Address, branch: Option<Bits>) {
        if let Some(problem) = self.fill_quietly(site, address, branch) {
            self.report(problem);
        }
    }

    /// Writes a field's number, or adds its relocation.
    pub(super) fn fill_quietly(
        &mut self,
        site: &FieldSite,
        address: &Address,
        branch: Option<Bits>,
    ) -> Option<Problem> {
        let filling = site.fill(address, &self.subsections);
        let late = self.late_part(site, address, &filling);
        let (role, kind, addend, anchor) = match filling {
            Filling::Number { value, .. } if late.is_some() => (Role::Number, site.kind, value, 0),
            Filling::Number { value, problem } => {
                let bytes = &mut self.sections[site.section.index()].bytes;
                let field = bytes.get_mut(site.offset as usize..)?.get_mut(..site.width as usize)?;
                field.copy_from_slice(&value.to_le_bytes()[..site.width as usize]);
                return problem;
            }
            Filling::Relocation { kind, addend, anchor } => (Role::Addend, kind, addend, anchor),
        };
        // Only the module's readers need the line, and finding the first takes a pass over its file.
        let (path, line) = match self.cx.leftovers {
            Leftovers::Tidied => self.cx.sources.line_of(self.origin),
            Leftovers::Abandoned => (self.cx.sources.path_at(self.origin.pos), 0),
        };
        let (wrt, frame) = match address.wrt {
            Some(Wrt::Special(index)) => (Some(self.scope.wrt_targets[index as usize]), None),
            Some(Wrt::Segment(symbol)) => (None, Some(symbol)),
            None => (None, None),
        };
        let relocation = Relocation {
            offset: site.offset as u64,
            width: site.width,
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
            true => self.late_field(site.section, relocation, role, Number { constant: addend, late }),
            false => self.sections[site.section.index()].relocations.push(relocation),
        }
        // A relocation takes room in the output too, and a `times` can ask for millions.
        self.total_size += size_of::<Relocation>() as u64;
        if self.total_size > self.cx.limits.get(Limit::Bytes) {
            return Some(self.cx.limits.exceeded(Limit::Bytes, "there are too many relocations"));
        }
        let is_crossing = role == Role::Addend && self.cx.reporter.is_enabled(site.crossing_class(kind));
        is_crossing.then(|| site.crossing_warning(kind))
    }
}
