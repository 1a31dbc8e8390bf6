//! Chooses the relocation type for a field, and the addend that the field holds.

use object::pe;

use super::Flavor;
use super::error::CoffError;
use crate::diagnostic::Problem;
use crate::format::objects::error::unsupported;
use crate::format::objects::narrow;
use crate::format::{Environment, field};
use crate::module::RelocationKind::Relative;
use crate::module::{Base, Place, Relocation, Section, Symbol};

fn relocation_type(relocation: &Relocation, is_64: bool) -> Option<u16> {
    let (i386, amd64) = match (relocation.wrt, relocation.kind, relocation.width) {
        (_, Relative, 4) => (pe::IMAGE_REL_I386_REL32, pe::IMAGE_REL_AMD64_REL32),
        (_, Relative, _) => return None,
        (None, _, 4) => (pe::IMAGE_REL_I386_DIR32, pe::IMAGE_REL_AMD64_ADDR32),
        (None, _, 8) => return Some(pe::IMAGE_REL_AMD64_ADDR64),
        (Some("..imagebase"), _, 4) => (pe::IMAGE_REL_I386_DIR32NB, pe::IMAGE_REL_AMD64_ADDR32NB),
        // Only debug information asks for these two.
        (Some("..offset"), _, 4) => (pe::IMAGE_REL_I386_SECREL, pe::IMAGE_REL_AMD64_SECREL),
        (Some("..section"), _, 2) => (pe::IMAGE_REL_I386_SECTION, pe::IMAGE_REL_AMD64_SECTION),
        _ => return None,
    };
    Some(if is_64 { amd64 } else { i386 })
}

/// Stores the addend in the `bytes` of a `section`, and gives the relocation's type.
pub(super) fn apply(
    relocation: &Relocation,
    section: &Section,
    flavor: Flavor,
    symbols: &[Symbol],
    bytes: &mut [u8],
    environment: &mut dyn Environment,
) -> Result<u16, Problem> {
    let is_64 = flavor == Flavor::Win64;
    let relocation = match &section.name[..] {
        // The unwind tables hold only offsets into the image, so there NASM implies `wrt ..imagebase`.
        b".pdata" | b".xdata" if is_64 => &Relocation { wrt: Some("..imagebase"), ..relocation.clone() },
        _ if is_64 => relocation,
        _ => &narrow(relocation, environment)?,
    };
    let kind = relocation_type(relocation, is_64).ok_or_else(|| unsupported(relocation, environment))?;
    let mut addend = relocation.addend;
    if relocation.kind == Relative {
        addend = match flavor {
            Flavor::Win32 if relocation.target.is_none() => {
                return Err(Problem::error(CoffError::RelativeToNumber).help("load the address into a register"));
            }
            // Windows measures from the end of the field, and plain COFF from the start of the section.
            Flavor::Win32 | Flavor::Win64 => addend.wrapping_add(4),
            Flavor::Plain => addend.wrapping_sub_unsigned(relocation.offset),
        };
    }
    // Plain COFF's linker takes off the value of a common symbol, which is its size.
    if let (Flavor::Plain, Some(Base::External(id))) = (flavor, relocation.target)
        && let Place::Common(size) = symbols[id.index()].place
    {
        addend = addend.wrapping_add_unsigned(size);
    }
    field::store(bytes, relocation, addend, environment);
    Ok(kind)
}
