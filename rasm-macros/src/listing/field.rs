//! The fields: a number, or an expression from which LLVM makes the platform's relocation.

use std::fmt;

use rasm_core::SectionId;
use rasm_core::embed::{BlockId, Container, Field, FieldKind, Role, WrtTarget};

use super::{Listing, Owner};
use crate::program::Aim;

/// What a linker cannot do for a field.
pub enum Refusal {
    DistanceToAddress,
    Width(FieldKind, u8),
    Wrt,
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Refusal::DistanceToAddress => formatter.write_str(
                "this code can be loaded anywhere, so its distance to a fixed address is unknown\n\
                 = help: put the address into a register first",
            ),
            Refusal::Width(formula, width) => {
                let (what, help) = match formula {
                    FieldKind::Relative => ("a distance", "use a near jump"),
                    FieldKind::Absolute | FieldKind::Signed => {
                        ("an address", "load it with `lea`, or use a wider field")
                    }
                };
                write!(formatter, "this target's linker cannot put {what} into {} bits\n= help: {help}", 8 * width)
            }
            Refusal::Wrt => formatter.write_str("this target has no relocation for this `wrt` in such a field"),
        }
    }
}

fn directive(width: u8) -> &'static str {
    match width {
        1 => ".byte",
        2 => ".short",
        4 => ".long",
        _ => ".quad",
    }
}

impl Listing<'_> {
    /// The assembler's variable for how far the current copy of a block lies from its first.
    pub(super) fn drift(&self, block: BlockId) -> String {
        self.temporary(format_args!("drift{}", block.index()))
    }

    /// The number or the addend.
    pub(super) fn value(&mut self, field: &Field) -> String {
        let drifts = field.drifts.iter().map(|&(block, factor)| format!(" + {} * ({factor})", self.drift(block)));
        let drifts: String = drifts.collect();
        format!("({}{drifts})", self.number(field.value))
    }

    pub(super) fn symbol(&mut self, aim: Aim<'_>) -> Option<String> {
        Some(match aim {
            Aim::Zero => return None,
            Aim::Section(id) => self.start_of(id),
            Aim::External(name) => self.global_name(name),
            Aim::Item(index) => self.item(index),
        })
    }

    pub(super) fn write_field(&mut self, section: SectionId, field: &Field) -> Result<(), Refusal> {
        let (formula, width, value) = (FieldKind::of(&field.relocation), field.relocation.width(), self.value(field));
        let aim = self.program.aim(field);
        let symbol = if field.role == Role::Addend { self.symbol(aim) } else { None };
        let expression = match (symbol, field.wrt()) {
            (None, _) if field.role == Role::Addend && formula == FieldKind::Relative => {
                return Err(Refusal::DistanceToAddress);
            }
            // The range that NASM takes is wider than LLVM's.
            (None, None) => format!("{value} & {}", (u64::MAX >> (64 - 8 * width)) as i64),
            (None, Some(_)) => return Err(Refusal::Wrt),
            (Some(symbol), None | Some(WrtTarget::Plt | WrtTarget::Symbol)) if formula == FieldKind::Relative => {
                format!("{} - . + {value}", self.branch_target(symbol, aim, field)?)
            }
            (Some(symbol), None | Some(WrtTarget::Symbol)) => return self.write_address(field, &symbol, &value),
            (Some(symbol), Some(wrt)) => self.special(section, symbol, wrt, field)?,
        };
        self.line(format_args!("{} {expression}", directive(width)));
        Ok(())
    }

    /// What a distance is measured to. A call or jump to another module may have to go through a stub.
    fn branch_target(&mut self, symbol: String, aim: Aim<'_>, field: &Field) -> Result<String, Refusal> {
        let (container, width) = (self.target.container, field.relocation.width());
        let is_elf = container == Container::Elf;
        if !(width == 4 || is_elf && (width < 4 || self.target.bits() == 64)) {
            return Err(Refusal::Width(FieldKind::Relative, width));
        }
        let is_to_start = width == 4 && field.value == (-4).into() && field.drifts.is_empty();
        let is_branch = field.relocation.branch_bits().is_some() && is_to_start;
        let asks_for_stub = field.wrt() == Some(WrtTarget::Plt) && width == 4;
        let is_function = matches!(self.owner, Owner::Function(..));
        Ok(match (container, self.target.bits()) {
            _ if matches!(aim, Aim::Section(_)) => symbol,
            (Container::Elf, 32) if is_branch && is_function && self.target.is_hosted => self.jump_to(symbol),
            (Container::Elf, bits) if asks_for_stub || is_branch && bits == 64 => format!("{symbol}@PLT"),
            (Container::MachO, _) if is_branch => self.jump_to(symbol),
            (Container::Elf | Container::Coff | Container::MachO, _) => symbol,
        })
    }

    fn write_address(&mut self, field: &Field, symbol: &str, addend: &str) -> Result<(), Refusal> {
        let (formula, width) = (FieldKind::of(&field.relocation), field.relocation.width());
        let is_signed = match formula {
            FieldKind::Absolute => false,
            FieldKind::Signed => true,
            FieldKind::Relative => return Err(Refusal::Wrt),
        };
        let plain = format!("{} {symbol} + {addend}", directive(width));
        // No label's address fits a byte, but another module's symbol may be a small number.
        let is_external = matches!(self.program.aim(field), Aim::External(_));
        let line = match (self.target.container, self.target.bits(), width) {
            (Container::Elf, 64, 4) if is_signed => format!(".reloc ., R_X86_64_32S, {symbol} + {addend}\n.long 0"),
            (_, 32, 8) if !is_signed => format!(".long {symbol} + {addend}, 0"),
            (Container::Elf, _, 1) if !is_signed && is_external => plain,
            (Container::Elf, _, 2) if !is_signed => plain,
            (Container::Elf | Container::Coff, _, 4 | 8) | (Container::MachO, 32, 4) | (Container::MachO, _, 8) => {
                plain
            }
            (Container::Elf | Container::Coff | Container::MachO, ..) => return Err(Refusal::Width(formula, width)),
        };
        self.line(line);
        Ok(())
    }

    /// The expression for a `wrt` that names a table or a base.
    fn special(
        &mut self,
        section: SectionId,
        symbol: String,
        wrt: WrtTarget,
        field: &Field,
    ) -> Result<String, Refusal> {
        let is_relative = FieldKind::of(&field.relocation) == FieldKind::Relative;
        let (container, bits, value) = (self.target.container, self.target.bits(), self.value(field));
        let (modifier, bias) = match (wrt, bits, is_relative, field.relocation.width()) {
            (WrtTarget::ImageBase, _, false, 4) => return Ok(format!("{symbol}@IMGREL + {value}")),
            (WrtTarget::GotOffset, 32, false, 4) | (WrtTarget::GotOffset, 64, false, 8) => {
                return Ok(format!("{symbol}@GOTOFF + {value}"));
            }
            // NASM measures this one from the start of the section.
            (WrtTarget::GotPc, 32, false, 4) => {
                self.line(format_args!(".reloc ., R_386_GOTPC, {symbol}"));
                return Ok(format!("{value} + (. - {})", self.start_of(section)));
            }
            // Mach-O measures from the end of the field.
            (WrtTarget::Got, 64, true, 4) => ("GOTPCREL", if container == Container::MachO { 4 } else { 0 }),
            (WrtTarget::Got, 32, false, 4) | (WrtTarget::Got, 64, false, 4 | 8) if container == Container::Elf => {
                ("GOT", 0)
            }
            (WrtTarget::ThreadOffset, 64, true, 4) => ("GOTTPOFF", 0),
            (WrtTarget::ThreadOffset, 32, false, 4) => ("INDNTPOFF", 0),
            (
                WrtTarget::ImageBase
                | WrtTarget::GotOffset
                | WrtTarget::GotPc
                | WrtTarget::Got
                | WrtTarget::ThreadOffset
                | WrtTarget::Plt
                | WrtTarget::Symbol,
                ..,
            ) => {
                return Err(Refusal::Wrt);
            }
        };
        if !matches!(self.program.aim(field), Aim::Section(_)) {
            return Ok(format!("{symbol}@{modifier} + {value} + {bias}"));
        }
        // A table has an entry for a symbol, and not for an offset from one.
        self.aliases += 1;
        let (alias, anchor) = (self.anchor(format_args!("alias{}", self.aliases)), field.anchor());
        self.line(format_args!("{alias} = {symbol} + {value} + {anchor}"));
        Ok(format!("{alias}@{modifier} + {}", bias - anchor))
    }
}
