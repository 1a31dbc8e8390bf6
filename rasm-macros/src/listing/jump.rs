//! The few mnemonics, for relocations that LLVM makes from nothing else. None is a branch among rasm's own bytes.

use rasm_core::embed::{Container, Field, Formula, Role};

use super::Listing;
use super::section::unique;
use crate::program::Aim;

const ARITHMETIC: [&str; 8] = ["add", "or", "adc", "sbb", "and", "sub", "xor", "cmp"];
const REGISTERS: [[&str; 8]; 2] =
    [["al", "cl", "dl", "bl", "ah", "ch", "dh", "bh"], ["eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi"]];

impl Listing<'_> {
    /// The label of a jump to `symbol`.
    pub(super) fn jump_to(&mut self, symbol: String) -> String {
        let index = self.jumps.iter().position(|known| *known == symbol).unwrap_or_else(|| {
            self.jumps.push(symbol);
            self.jumps.len() - 1
        });
        self.anchor(format_args!("jump{index}"))
    }

    /// The jumps lie in a section apart, where LLVM may pad them as it likes.
    pub(super) fn write_jumps(&mut self) {
        for (index, symbol) in std::mem::take(&mut self.jumps).into_iter().enumerate() {
            let (label, here) = (self.anchor(format_args!("jump{index}")), self.temporary(format_args!("here{index}")));
            self.line(match self.target.container {
                // A 32-bit PLT needs the GOT's address in ebx. This goes through the GOT, and changes no register or flag.
                Container::Elf => format!(
                    ".pushsection .text.jumps,\"ax\",@progbits,{}
                    {label}:
                    .cfi_startproc
                    pushl %eax; .cfi_adjust_cfa_offset 4
                    pushl %eax; .cfi_adjust_cfa_offset 4
                    calll {here}; .cfi_adjust_cfa_offset 4
                    {here}: popl %eax; .cfi_adjust_cfa_offset -4
                    {here}_next: leal _GLOBAL_OFFSET_TABLE_ + ({here}_next - {here})(%eax), %eax
                    movl {symbol}@GOT(%eax), %eax
                    movl %eax, 4(%esp)
                    popl %eax; .cfi_adjust_cfa_offset -4
                    retl
                    .cfi_endproc",
                    unique(),
                ),
                Container::Coff | Container::MachO => {
                    format!(".pushsection __TEXT,__rasm_jumps,regular,pure_instructions\n{label}: jmp {symbol}")
                }
            });
            self.line(".popsection");
        }
    }

    /// On Mach-O, only an instruction's operand can be a distance to another object's data. So this writes the last
    /// two of `bytes`, and the field, as whichever instruction has those bytes. It tells whether there is one.
    pub(super) fn write_carried(&mut self, bytes: &[u8], field: &Field) -> bool {
        let (aim, relocation) = (self.program.aim(field), &field.relocation);
        let is_distance =
            field.role == Role::Addend && Formula::of(relocation) == Formula::Relative && relocation.width() == 4;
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
