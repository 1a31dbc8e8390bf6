//! Prints code as its sections, with each label and relocation among the bytes.

use core::fmt::{self, Formatter};

use crate::code::Code;
use crate::relocation::{Relocation, RelocationKind, Target};
use crate::section::{Section, SectionKind};

const BYTES_PER_ROW: usize = 16;

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        if let Some(origin) = self.origin {
            writeln!(formatter, "org {origin:#x}")?;
        }
        for constant in self.constants {
            writeln!(formatter, "{} equ {}", constant.name, constant.value)?;
        }
        (0..self.sections.len()).try_for_each(|index| self.write_section(formatter, index))
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl Code {
    fn write_section(&self, formatter: &mut Formatter<'_>, index: usize) -> fmt::Result {
        let section @ Section { name, alignment, size, .. } = &self.sections[index];
        let kind = match section.kind {
            SectionKind::Code => "code",
            SectionKind::Constants => "constants",
            SectionKind::Variables => "variables",
            SectionKind::Zeroed => "zeroed",
        };
        writeln!(formatter, "section {name} ({kind}, size {size}, align {alignment})")?;

        let labels = || self.labels.iter().filter(|label| label.section() == index);
        let mut relocations = self.relocations.iter().filter(|relocation| relocation.section == index).peekable();
        let (mut offset, mut rest) = (section.offset, self.contents(section));
        while !rest.is_empty() {
            for label in labels().filter(|label| label.offset() == offset) {
                writeln!(formatter, "{}:", label.name())?;
            }
            // A row ends at the next label, and after a relocation's field.
            let ahead = labels().filter(|label| label.offset() > offset).map(|label| label.offset() - offset);
            let mut length = ahead.fold(rest.len().min(BYTES_PER_ROW), usize::min);
            let relocation = relocations.next_if(|relocation| relocation.offset < offset + length);
            if let Some(relocation) = relocation {
                length = length.min((relocation.offset + relocation.width()).saturating_sub(offset));
            }
            write!(formatter, "  {offset:04x} ")?;
            rest[..length].iter().try_for_each(|byte| write!(formatter, " {byte:02x}"))?;
            relocation.map_or(Ok(()), |relocation| self.write_relocation(formatter, relocation))?;
            writeln!(formatter)?;
            (offset, rest) = (offset + length, &rest[length..]);
        }
        labels()
            .filter(|label| !(section.offset..offset).contains(&label.offset()))
            .try_for_each(|label| writeln!(formatter, "{}: {:04x}", label.name(), label.offset))
    }

    fn write_relocation(&self, formatter: &mut Formatter<'_>, relocation: &Relocation) -> fmt::Result {
        let kind = match relocation.kind() {
            RelocationKind::Absolute => "absolute",
            RelocationKind::Signed => "signed",
            RelocationKind::Relative => "relative",
        };
        let addend = relocation.addend;
        write!(formatter, "  <- {:04x}: {}-bit {kind} ", relocation.offset, 8 * relocation.width())?;
        match relocation.target {
            Target::Section(index) => write!(formatter, "{}{addend:+}", self.sections[index].name),
            Target::External(name) => write!(formatter, "{name}{addend:+}"),
            Target::Item(path) => write!(formatter, "sym({path}){addend:+}"),
            Target::Address => write!(formatter, "{addend:#x}"),
        }
    }
}
