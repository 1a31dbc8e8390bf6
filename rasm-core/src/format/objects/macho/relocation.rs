//! Chooses the relocation type for a field, what the relocation names, and the addend that the field holds.

use object::macho::*;

use super::error::MachoError;
use crate::diagnostic::Problem;
use crate::format::objects::error::unsupported;
use crate::format::objects::narrow;
use crate::format::objects::symbols::{SymbolsByAddress, written_offset};
use crate::format::{Environment, field};
use crate::module::RelocationKind::Relative;
use crate::module::{Base, Relocation, SymbolId};

/// A relocation in Mach-O's terms.
pub(super) struct RelocationEntry {
    pub kind: u8,
    pub width: u8,
    /// `External` stands for any symbol here.
    pub target: Option<Base>,
}

/// Makes the relocations of one section.
pub(super) struct Relocator<'a> {
    pub symbols: &'a SymbolsByAddress,
    /// The address of each section.
    pub addresses: &'a [u64],
    /// This section's.
    pub address: u64,
    pub has_instructions: bool,
    pub bytes: &'a mut [u8],
}

impl Relocator<'_> {
    /// As i386 does it: the field holds its value as if the sections stayed where the object has them.
    pub fn by_section(&mut self, relocation: &Relocation, environment: &mut dyn Environment) -> RelocationEntry {
        let mut value = relocation.addend;
        if let Some(Base::Section(id)) = relocation.target {
            value = value.wrapping_add_unsigned(self.addresses[id.index()]);
        }
        if relocation.kind == Relative {
            value = value.wrapping_sub_unsigned(self.address.wrapping_add(relocation.offset));
        }
        field::store(self.bytes, relocation, value, environment);
        RelocationEntry { kind: GENERIC_RELOC_VANILLA, width: relocation.width, target: relocation.target }
    }

    pub fn i386(
        &mut self,
        relocation: &Relocation,
        environment: &mut dyn Environment,
    ) -> Result<RelocationEntry, Problem> {
        let relocation = &narrow(relocation, environment)?;
        match (relocation.wrt, relocation.kind, relocation.width) {
            (None, ..) => Ok(self.by_section(relocation, environment)),
            (Some(_), Relative, _) | (Some(_), _, ..4) => Err(unsupported(relocation, environment)),
            (Some(_), ..) => self.by_symbol(relocation, GENERIC_RELOC_TLV, environment),
        }
    }

    pub fn x86_64(
        &mut self,
        relocation: &Relocation,
        environment: &mut dyn Environment,
    ) -> Result<RelocationEntry, Problem> {
        // The linker may rewrite a branch or a load, so they have types of their own. The bytes before tell them.
        let before = if self.has_instructions { &self.bytes[..relocation.offset as usize] } else { &[] };
        let is_branch = match before {
            [.., 0x0F, opcode] => opcode & 0xF0 == 0x80,
            [.., opcode] => matches!(opcode, 0xE8 | 0xE9),
            [] => false,
        };
        let is_load = matches!(before, [.., 0x48..=0x4F, 0x8B, operands] if operands & 0xC7 == 0x05);

        let kind = match (relocation.wrt, relocation.kind, relocation.width) {
            (None, Relative, 4 | 8) if is_branch && relocation.target.is_some() => X86_64_RELOC_BRANCH,
            (None, Relative, 4 | 8) => X86_64_RELOC_SIGNED,
            (Some("..gotpcrel"), Relative, 4 | 8) if is_load => X86_64_RELOC_GOT_LOAD,
            (Some("..gotpcrel"), Relative, 4 | 8) => X86_64_RELOC_GOT,
            (Some("..tlvp"), Relative, 4 | 8) => X86_64_RELOC_TLV,
            (None, _, 8) => X86_64_RELOC_UNSIGNED,
            (None, kind, 4) if kind != Relative => {
                let help = "use `default rel`, and `lea` to get an address into a register";
                return Err(unsupported(relocation, environment).help(help));
            }
            _ => return Err(unsupported(relocation, environment)),
        };
        self.by_symbol(relocation, kind, environment)
    }

    /// The field holds only the distance from a symbol.
    fn by_symbol(
        &mut self,
        relocation: &Relocation,
        kind: u8,
        environment: &mut dyn Environment,
    ) -> Result<RelocationEntry, Problem> {
        let (symbol, offset) = self.symbol(relocation)?;
        let mut value = relocation.addend.wrapping_sub(offset);
        if relocation.kind == Relative {
            value = value.wrapping_add(relocation.width.into());
        }
        field::store(self.bytes, relocation, value, environment);
        Ok(RelocationEntry { kind, width: relocation.width, target: Some(Base::External(symbol)) })
    }

    /// The symbol to name, with its offset from the relocation's target.
    fn symbol(&self, relocation: &Relocation) -> Result<(SymbolId, i64), Problem> {
        let section = match relocation.target {
            Some(Base::External(id) | Base::Segment(id)) => return Ok((id, 0)),
            Some(Base::Section(id)) => Some(id),
            None => None,
        };
        let offset = written_offset(relocation);
        match relocation.wrt {
            Some(wrt) => self.symbols.at(section, offset).ok_or_else(|| Problem::error(MachoError::NoSymbolAt { wrt })),
            None => self.symbols.before(section, offset).ok_or_else(|| Problem::error(MachoError::NoSymbolBefore)),
        }
    }
}
