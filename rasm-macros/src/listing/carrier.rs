//! On Mach-O, LLVM makes a distance to another object's data only from an instruction's operand.
//!
//! So the last two bytes before such a field are written, with it, as whichever instruction has those bytes. None is a
//! branch, which LLVM might pad.

use rasm_core::embed::{Container, Field, FieldKind, Role};

use super::Listing;
use crate::program::Aim;

const ARITHMETIC: [&str; 8] = ["add", "or", "adc", "sbb", "and", "sub", "xor", "cmp"];
const REGISTERS: [[&str; 8]; 2] =
    [["al", "cl", "dl", "bl", "ah", "ch", "dh", "bh"], ["eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi"]];

impl Listing<'_> {
    /// Writes `bytes` and the field after them, if that needs an instruction and has one, and tells whether it did.
    pub(super) fn write_carried(&mut self, bytes: &[u8], field: &Field) -> bool {
        let (aim, relocation) = (self.program.aim(field), &field.relocation);
        let is_distance =
            field.role == Role::Addend && FieldKind::of(relocation) == FieldKind::Relative && relocation.width() == 4;
        let is_to_data = relocation.branch_bits().is_none()
            && field.wrt().is_none()
            && matches!(aim, Aim::External(_) | Aim::Item(_));
        let ([before @ .., opcode, mod_rm], true) = (bytes, is_distance && is_to_data) else { return false };
        if self.target.container != Container::MachO || self.target.bits() != 64 || mod_rm & 0xC7 != 0x05 {
            return false;
        }
        let Some((lead, tail)) = instruction_with(*opcode, usize::from(mod_rm >> 3)) else { return false };
        let (symbol, value) = (self.symbol(aim).unwrap_or_default(), self.value(field));
        self.bytes(before);
        self.line(format_args!("{lead} {symbol} + {value} + 4(%rip){tail}"));
        true
    }
}

/// The text before and after the memory operand of the instruction with this opcode and `reg` field.
fn instruction_with(opcode: u8, reg: usize) -> Option<(String, String)> {
    let is_wide = usize::from(opcode & 1);
    let (suffix, register) = (["b", "l"][is_wide], REGISTERS[is_wide][reg]);
    let (mnemonic, loads) = match opcode {
        0..0x40 if opcode & 4 == 0 => (ARITHMETIC[usize::from(opcode >> 3)], opcode & 2 != 0),
        0x84 | 0x85 => ("test", false),
        0x86 | 0x87 => ("xchg", false),
        0x88..=0x8B => ("mov", opcode & 2 != 0),
        0x8D => ("lea", true),
        0xFE | 0xFF => return Some((format!("{}{suffix}", ["inc", "dec"].get(reg)?), String::new())),
        _ => return None,
    };
    Some(match loads {
        true => (format!("{mnemonic}{suffix}"), format!(", %{register}")),
        false => (format!("{mnemonic}{suffix} %{register},"), String::new()),
    })
}
