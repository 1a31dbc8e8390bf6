//! Chooses the relocation type for a field, and what the relocation names.

use object::elf::*;

use super::Abi;
use super::error::ElfError;
use crate::diagnostic::Problem;
use crate::format::Environment;
use crate::format::objects::error::unsupported;
use crate::format::objects::symbols::{SymbolsByAddress, written_offset};
use crate::module::RelocationKind::{Absolute, Relative, Signed};
use crate::module::{Base, Relocation};

/// How a relocation names its target.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Naming {
    /// By its section, unless it is external.
    Section,
    /// The same, and measured from the start of the field's section: the code adds `$$` to find the GOT.
    FromSectionStart,
    /// By the nearest global symbol before it.
    NearestGlobal,
    /// By the global symbol that it is, for which the linker makes a table entry.
    Global,
}

fn i386_type(relocation: &Relocation) -> Option<(u32, Naming)> {
    let plain = if relocation.wrt.is_some() { Naming::NearestGlobal } else { Naming::Section };
    Some(match (relocation.wrt, relocation.kind, relocation.width) {
        (None, Relative, 1) => (R_386_PC8, plain),
        (None, Relative, 2) => (R_386_PC16, plain),
        (None, Relative, 4) => (R_386_PC32, plain),
        (Some("..plt"), Relative, 4) => (R_386_PLT32, Naming::Section),
        (_, Relative, _) => return None,
        (None | Some("..sym"), _, 1) => (R_386_8, plain),
        (None | Some("..sym"), _, 2) => (R_386_16, plain),
        (None | Some("..sym"), _, 4) => (R_386_32, plain),
        (Some("..gotpc"), _, 4) => (R_386_GOTPC, Naming::FromSectionStart),
        (Some("..gotoff"), _, 4) => (R_386_GOTOFF, Naming::Section),
        (Some("..got"), _, 4) => (R_386_GOT32, Naming::Global),
        (Some("..tlsie"), _, 4) => (R_386_TLS_IE, Naming::Global),
        _ => return None,
    })
}

fn x86_64_type(relocation: &Relocation, is_wide: bool) -> Option<(u32, Naming)> {
    let plain = if relocation.wrt.is_some() { Naming::NearestGlobal } else { Naming::Section };
    Some(match (relocation.wrt, relocation.kind, relocation.width) {
        (None, Relative, 1) => (R_X86_64_PC8, plain),
        (None, Relative, 2) => (R_X86_64_PC16, plain),
        (None, Relative, 4) => (R_X86_64_PC32, plain),
        (None, Relative, 8) if is_wide => (R_X86_64_PC64, plain),
        (Some("..plt"), Relative, 4) => (R_X86_64_PLT32, Naming::Global),
        (Some("..got" | "..gotpc"), Relative, 4) => (R_X86_64_GOTPCREL, Naming::Global),
        (Some("..got" | "..gotpc"), Relative, 8) if is_wide => (R_X86_64_GOTPCREL64, Naming::Global),
        (Some("..gottpoff"), Relative, 4) => (R_X86_64_GOTTPOFF, Naming::Global),
        (_, Relative, _) => return None,
        (None | Some("..sym"), _, 1) => (R_X86_64_8, plain),
        (None | Some("..sym"), _, 2) => (R_X86_64_16, plain),
        (None | Some("..sym"), Absolute, 4) => (R_X86_64_32, plain),
        (None | Some("..sym"), Signed, 4) => (R_X86_64_32S, plain),
        (None | Some("..sym"), _, 8) => (R_X86_64_64, plain),
        (Some("..gotpc"), _, 4 | 8) => (R_X86_64_GOTPC32, Naming::FromSectionStart),
        (Some("..gotoff"), _, 8) if is_wide => (R_X86_64_GOTOFF64, Naming::Section),
        (Some("..got"), _, 4) => (R_X86_64_GOT32, Naming::Global),
        (Some("..got"), _, 8) if is_wide => (R_X86_64_GOT64, Naming::Global),
        _ => return None,
    })
}

/// A relocation in ELF's terms.
pub(super) struct RelocationEntry {
    pub kind: u32,
    /// `External` stands for any symbol here.
    pub target: Option<Base>,
    pub addend: i64,
}

pub(super) fn entry(
    relocation: &Relocation,
    abi: Abi,
    globals: &SymbolsByAddress,
    environment: &dyn Environment,
) -> Result<RelocationEntry, Problem> {
    let found = if abi == Abi::I386 { i386_type(relocation) } else { x86_64_type(relocation, abi.is_wide()) };
    let (kind, naming) = found.ok_or_else(|| unsupported(relocation, environment))?;
    let mut entry = RelocationEntry { kind, target: relocation.target, addend: relocation.addend };
    let (wrt, offset) = (relocation.wrt.unwrap_or_default(), written_offset(relocation));
    match (naming, relocation.target) {
        (Naming::Section, _) | (Naming::NearestGlobal, Some(Base::External(_))) => {}
        (Naming::FromSectionStart, _) => entry.addend = entry.addend.wrapping_add_unsigned(relocation.offset),
        (Naming::Global, Some(Base::External(_))) if offset == 0 => {}
        (Naming::Global, Some(Base::External(_))) => return Err(Problem::error(ElfError::OffsetFromSymbol { wrt })),
        (_, Some(Base::Section(id))) => {
            let found =
                if naming == Naming::Global { globals.at(Some(id), offset) } else { globals.before(Some(id), offset) };
            let (symbol, value) = found.ok_or_else(|| {
                Problem::error(ElfError::NoGlobalSymbol { wrt })
                    .help("a label of this file needs no `wrt`, or else `global`")
            })?;
            (entry.target, entry.addend) = (Some(Base::External(symbol)), entry.addend.wrapping_sub(value));
        }
        (_, None | Some(Base::Segment(_))) => return Err(Problem::error(ElfError::NoGlobalSymbol { wrt })),
    }
    Ok(entry)
}
