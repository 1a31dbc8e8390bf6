//! A jump or call to a bare label. Compilers write millions, so it is kept in a tenth of an instruction's room.

use super::InstructionItem;
use super::item::KnownSize;
use crate::encode::{BranchOpcodes, EncodingMode};
use crate::expr::{LoneSymbol, Programs};
use crate::isa::Mnemonic;
use crate::parse::instruction::{BareOperand, InstructionSyntax};
use crate::source::{Origin, Pos};

#[derive(Clone, Copy)]
pub(crate) struct Branch {
    mnemonic: Mnemonic,
    /// An index into [`BranchModes`].
    mode: u16,
    pub(super) target: LoneSymbol,
    pos: Pos,
    pub(super) origin: Origin,
    pub(super) sizing: KnownSize,
}

/// The distinct modes that branches were written in.
#[derive(Default)]
pub(super) struct BranchModes(Vec<BranchMode>);

struct BranchMode {
    mode: EncodingMode,
    /// Those of each mnemonic so far.
    opcodes: Vec<(Mnemonic, Option<BranchOpcodes>)>,
}

impl BranchModes {
    fn index_of(&mut self, mode: EncodingMode) -> Option<u16> {
        let index = self.0.iter().rposition(|known| known.mode == mode).unwrap_or_else(|| {
            self.0.push(BranchMode { mode, opcodes: Vec::new() });
            self.0.len() - 1
        });
        index.try_into().ok()
    }

    /// `None` if the branch needs the encoder each time.
    pub fn opcodes(&mut self, branch: &Branch) -> Option<BranchOpcodes> {
        let BranchMode { mode, opcodes: known } = &mut self.0[branch.mode as usize];
        if let Some(&(_, opcodes)) = known.iter().find(|known| known.0 == branch.mnemonic) {
            return opcodes;
        }
        let opcodes = BranchOpcodes::of(branch.mnemonic, *mode);
        known.push((branch.mnemonic, opcodes));
        opcodes
    }
}

impl Branch {
    /// `None` if the instruction has more to it than a mnemonic and a label.
    pub(super) fn pack(
        syntax: &InstructionSyntax,
        mode: EncodingMode,
        origin: Origin,
        modes: &mut BranchModes,
        programs: &Programs,
    ) -> Option<Branch> {
        let (mnemonic, pos, target) = syntax.as_unary()?;
        let target = programs.lone_symbol(target.expression).filter(|&it| programs.symbol(it).1 == target.pos)?;
        Some(Branch { mnemonic, mode: modes.index_of(mode)?, target, pos, origin, sizing: KnownSize::Open })
    }

    pub(super) fn unpack(&self, modes: &BranchModes, programs: &Programs) -> InstructionItem {
        let operand = BareOperand { expression: self.target.into(), pos: programs.symbol(self.target).1 };
        let syntax = InstructionSyntax::unary(self.mnemonic, self.pos, operand);
        let mode = modes.0[self.mode as usize].mode;
        InstructionItem { syntax, mode, times: None, origin: self.origin, sizing: self.sizing }
    }
}

#[cfg(test)]
mod tests {
    use crate::{FileSystem, Format, Options, assemble};

    /// A sum keeps a target off the short way.
    #[test]
    fn a_branch_is_what_its_instruction_comes_to() {
        let outcome = |setting: &str, mnemonic: &str, gap: u32, suffix: &str| {
            let targets = ["back", "ahead", "elsewhere", "number", "outside"];
            let lines = targets.map(|target| format!("{mnemonic} {target}{suffix}\n")).concat();
            let source = format!(
                "{setting}\nextern outside\nback: times {gap} nop\n{lines}times {gap} nop\nahead:\n\
                 section .data\nelsewhere:\nnumber equ 5"
            );
            let format = if setting.contains("subsections") { Format::Macho32 } else { Format::Elf32 };
            let assembly = assemble("a.asm", source, Options::new(format).listing(true), &FileSystem);
            let messages: Vec<String> = assembly.diagnostics().iter().map(|it| it.message().into()).collect();
            let listing = String::from_utf8_lossy(assembly.listing().unwrap()).replace("+0", "");
            (assembly.output().map(<[u8]>::to_vec), messages, listing)
        };
        let settings = ["bits 16", "bits 64", "bits 16\ncpu 8086", "default bnd", "subsections_via_symbols"];
        for setting in settings.into_iter().chain(["", "section .bss", "absolute 0"]) {
            for mnemonic in ["jmp", "jz", "call", "loop", "jecxz", "xbegin", "push", "inc"] {
                for gap in [0, 104, 107, 108, 109, 110, 111, 112, 113, 126, 127, 70000] {
                    let case = format!("{setting}: {mnemonic} over {gap}");
                    assert_eq!(outcome(setting, mnemonic, gap, ""), outcome(setting, mnemonic, gap, "+0"), "{case}");
                }
            }
        }
    }
}
