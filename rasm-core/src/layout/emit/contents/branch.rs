//! Writes a jump or call to a label of the same section, which needs no encoder.

use super::{Emitter, VALUES};
use crate::encode::BranchOpcode;
use crate::expr::Address;
use crate::layout::branch::Branch;
use crate::layout::field::{FieldSite, Filling};
use crate::layout::relax;
use crate::module::RelocationKind;

impl Emitter<'_, '_> {
    pub fn branch(&mut self, branch: &Branch) {
        let Some((opcode, distance)) = self.opcode_and_distance(branch) else {
            return self.instruction(&branch.unpack(&self.sweep.branch_modes, &self.scope.programs));
        };
        self.origin = branch.origin;
        let (offset, bytes) = (self.offset(), &opcode.with_distance(distance)[..opcode.size().into()]);
        if let Some(id) = self.claim(bytes.len() as u64, VALUES) {
            self.sections[id.index()].bytes.extend_from_slice(bytes);
        }
        self.list_bytes(offset, bytes);
    }

    /// `None` if there is more to do: to report, to relocate or to keep the trail.
    fn opcode_and_distance(&mut self, branch: &Branch) -> Option<(BranchOpcode, i64)> {
        let (opcodes, Some(target)) = self.sweep.local_branch(branch, self.scope)? else { return None };
        let section = self.sweep.cursor.section.filter(|_| self.tracker.is_none())?;
        let (here, is_near) = (self.sweep.cursor.here, self.sweep.forces_near(branch.sizing));
        let short = opcodes.short.filter(|short| !is_near && relax::reaches(here.offset, short.size(), target));
        let opcode = short.unwrap_or(opcodes.near);
        let (offset, width) = (here.offset.checked_add((opcode.size() - opcode.width).into())?, opcode.width);
        let site = FieldSite { section, offset, width, kind: RelocationKind::Relative, to_end: width.into() };
        match site.fill(&Address { base: here.base, ..Address::constant(target) }, &self.subsections) {
            Filling::Number { value, problem: None } => Some((opcode, value)),
            _ => None,
        }
    }
}
