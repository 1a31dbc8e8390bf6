//! A jump or call to a bare label. Compilers write millions, so it is kept in a tenth of an instruction's room.

use super::InstructionItem;
use super::item::Sizing;
use crate::encode::Mode;
use crate::expr::{LoneSymbol, Programs};
use crate::isa::Mnemonic;
use crate::parse::instruction::{BareOperand, InstructionSyntax};
use crate::source::{Origin, Pos};

#[derive(Clone, Copy)]
pub(crate) struct Branch {
    mnemonic: Mnemonic,
    /// An index into [`Modes`].
    mode: u16,
    pub(super) target: LoneSymbol,
    pos: Pos,
    origin: Origin,
    pub(super) sizing: Sizing,
}

/// The distinct modes that branches were written in.
#[derive(Default)]
pub(super) struct Modes(Vec<Mode>);

impl Modes {
    fn index_of(&mut self, mode: Mode) -> Option<u16> {
        let index = self.0.iter().rposition(|&known| known == mode).unwrap_or_else(|| {
            self.0.push(mode);
            self.0.len() - 1
        });
        index.try_into().ok()
    }
}

impl Branch {
    /// `None` if the instruction has more to it than a mnemonic and a label.
    pub(super) fn pack(item: &InstructionItem, modes: &mut Modes, programs: &Programs) -> Option<Branch> {
        let (mnemonic, pos, target) = item.syntax.as_unary().filter(|_| item.times.is_none())?;
        let target = programs.lone_symbol(target.expression).filter(|&it| programs.symbol(it).1 == target.pos)?;
        Some(Branch {
            mnemonic,
            mode: modes.index_of(item.mode)?,
            target,
            pos,
            origin: item.origin,
            sizing: item.sizing,
        })
    }

    pub(super) fn unpack(&self, modes: &Modes, programs: &Programs) -> InstructionItem {
        let operand = BareOperand { expression: self.target.into(), pos: programs.symbol(self.target).1 };
        let syntax = InstructionSyntax::unary(self.mnemonic, self.pos, operand);
        InstructionItem {
            syntax,
            mode: modes.0[self.mode as usize],
            times: None,
            origin: self.origin,
            sizing: self.sizing,
        }
    }
}
