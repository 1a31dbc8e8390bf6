//! Turns a relocation into a fixup, and stores what the field holds.

use super::error::OmfError;
use super::numbering::{Datum, Numbering, Reference};
use super::records::{OffsetSize, RecordBody};
use crate::diagnostic::{Problem, WarningClass};
use crate::format::objects::error::unsupported;
use crate::format::objects::narrow;
use crate::format::{Environment, field};
use crate::module::RelocationKind::Relative;
use crate::module::{Base, Relocation};

/// What the linker puts into a field.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LocationType {
    Offset16 = 1,
    Paragraph = 2,
    Offset32 = 9,
}

pub(super) struct Fixup {
    /// Where the field starts in its segment.
    pub offset: u64,
    location: LocationType,
    is_relative: bool,
    reference: Reference,
}

impl Fixup {
    /// Fills in a field in the `bytes` of its segment. `None`: the linker has nothing to add.
    pub fn new(
        relocation: &Relocation,
        numbering: &Numbering<'_>,
        bytes: &mut [u8],
        environment: &mut dyn Environment,
    ) -> Result<Option<Fixup>, Problem> {
        let is_relative = relocation.kind == Relative;
        let datum = |symbol| numbering.datum(symbol).ok_or_else(|| unsupported(relocation, environment));
        let (target, own_frame) = match relocation.target {
            _ if relocation.width == 1 => {
                return Err(unsupported(relocation, environment).help("OMF relocates fields of 16 and 32 bits"));
            }
            None if is_relative => {
                return Err(Problem::error(OmfError::RelativeToNumber).help("write `segment:offset`"));
            }
            None => {
                field::store(bytes, relocation, relocation.addend, environment);
                return Ok(None);
            }
            Some(Base::Segment(_)) if is_relative => return Err(Problem::error(OmfError::RelativeToSegment)),
            Some(Base::Segment(symbol)) => (datum(symbol)?, None),
            Some(Base::Section(id)) => (Datum::Segment(id), numbering.frame_of_segment(id)),
            Some(Base::External(symbol)) => (datum(symbol)?, numbering.frame_of_external(symbol)),
        };
        let reference = Reference { target, frame: relocation.frame.map(datum).transpose()?.or(own_frame) };

        let location = if let Some(Base::Segment(_)) = relocation.target {
            check_paragraph(relocation, environment);
            LocationType::Paragraph
        } else {
            let relocation = &narrow(relocation, environment)?;
            // The linker measures a distance from the end of the field.
            let value = relocation.addend.wrapping_add(if is_relative { relocation.width.into() } else { 0 });
            field::store(bytes, relocation, value, environment);
            if relocation.width == 2 { LocationType::Offset16 } else { LocationType::Offset32 }
        };
        Ok(Some(Fixup { offset: relocation.offset, location, is_relative, reference }))
    }

    /// Where the field ends in its segment.
    pub fn end(&self) -> u64 {
        self.offset + if self.location == LocationType::Offset32 { 4 } else { 2 }
    }

    /// The form of record that it needs.
    pub fn width(&self) -> OffsetSize {
        if self.location == LocationType::Offset32 { OffsetSize::Wide } else { OffsetSize::Narrow }
    }

    /// Writes the fixup, for a record of data that begins at `start` in the segment.
    pub fn write(&self, start: u64, fields: &mut RecordBody) {
        const IS_FIXUP: u16 = 0x8000;
        const IS_FROM_FRAME: u16 = 0x4000;
        let mode = if self.is_relative { 0 } else { IS_FROM_FRAME };
        fields.put(&(IS_FIXUP | mode | (self.location as u16) << 10 | (self.offset - start) as u16).to_be_bytes());
        self.reference.write(false, fields);
    }
}

/// The field of a segment's paragraph stays zero.
fn check_paragraph(relocation: &Relocation, environment: &mut dyn Environment) {
    if relocation.width > 2 {
        let cause = OmfError::SegmentExtended { bits: relocation.width * 8 };
        environment.report(relocation.origin, Problem::warning(WarningClass::ZextReloc, cause));
    }
    // Dropped addend: NASM loses the 16 of `mov ax, data + 16`.
    if relocation.addend != 0 {
        let problem = Problem::warning(WarningClass::Suspect, OmfError::AddedToSegment);
        environment.report(relocation.origin, problem.help("add it with an instruction"));
    }
}
