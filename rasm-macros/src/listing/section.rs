//! The sections and their contents: bytes, fields, and the blocks that Rust values repeat.

use rasm_core::embed::{Container, Contents, Piece, SectionTemplate};
use rasm_core::{Section, SectionId};

use super::unwind::{self, Stretch};
use super::{Listing, Owner};
use crate::report::Reports;

impl Listing<'_> {
    fn is_entry(&self, id: SectionId) -> bool {
        matches!(self.owner, Owner::Function(_, entry) if entry == id)
    }

    /// The label at the start of a section.
    pub(super) fn start_of(&self, id: SectionId) -> String {
        if self.is_entry(id) { self.temporary(id.index()) } else { self.anchor(id.index()) }
    }

    pub(super) fn write_sections(&mut self, reports: &mut Reports) {
        let program = self.program;
        for (id, section, late) in program.sections() {
            if self.is_entry(id) {
                self.write_contents(id, section, late, reports);
                continue;
            }
            // Nothing would tell of a table or a header that the linker had dropped.
            let is_retained = late.linkage.is_retained || self.is_only_for_linker(id, section);
            let header = self.header(section, late, is_retained);
            self.line(format_args!(".pushsection {header}"));
            self.write_contents(id, section, late, reports);
            if is_retained && self.target.container == Container::MachO {
                self.line(format_args!(".no_dead_strip {}", self.start_of(id)));
            }
            self.line(".popsection");
        }
    }

    fn write_contents(&mut self, id: SectionId, section: &Section, late: &SectionTemplate, reports: &mut Reports) {
        if late.alignment != 1.into() {
            let alignment = self.number(late.alignment);
            self.line(format_args!(".balign {alignment}"));
        }
        self.line(format_args!("{}:", self.start_of(id)));
        if Contents::of(section) == Contents::Zeroed {
            let size = self.number(late.size);
            return self.line(format_args!(".zero {size}"));
        }
        for part in unwind::interleave(late, section.bytes()) {
            match part {
                Stretch::Directive(directive) => self.write_unwinding(directive),
                Stretch::Pieces(pieces) => {
                    let mut rest = &pieces[..];
                    while let Some(taken) = self.write_piece(id, rest, reports) {
                        rest = &rest[taken..];
                    }
                }
            }
        }
    }

    /// Writes the first of `pieces`, or several that go together, and gives their number.
    fn write_piece(&mut self, id: SectionId, pieces: &[Piece<'_>], reports: &mut Reports) -> Option<usize> {
        match *pieces {
            [] => return None,
            [Piece::Open(block), Piece::Bytes(_, &[byte]), Piece::Close(_), ..] => {
                let count = self.number(block.count);
                self.line(format_args!(".fill {count}, 1, {byte}"));
                return Some(3);
            }
            [Piece::Bytes(_, bytes), Piece::Field(field), ..] if self.write_carried(bytes, field) => return Some(2),
            [Piece::Bytes(_, bytes), ..] => self.bytes(bytes),
            [Piece::Field(field), ..] => {
                if let Err(refusal) = self.write_field(id, field) {
                    let location = self.program.locate(field);
                    reports.error(location.span, format!("{refusal}{}", location.note()));
                }
            }
            [Piece::Open(block), ..] => {
                let (count, drift) = (self.number(block.count), self.drift(block.id));
                self.line(format_args!(".set {drift}, 0\n.rept {count}"));
            }
            [Piece::Close(block), ..] => {
                let (stride, drift) = (self.number(block.stride), self.drift(block.id));
                self.line(format_args!(".set {drift}, {drift} + {stride}\n.endr"));
            }
        }
        Some(1)
    }
}
