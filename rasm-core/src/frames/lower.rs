//! Turns a recorded instruction into a step, by the facts of its row.

use super::labels::LabelSet;
use super::machine::{Convention, Reg, RegSet};
use super::step::{Action, Callee, MemoryOperand, MemoryUse, Step, StepFlow, StepId, StepOperand, Target};
use crate::encode::{Given, Recorded};
use crate::isa::{self, Access, Bank, Bits, Effect, Facts, Immediate, Implicit, Prefix, Register, Width};
use crate::layout::{Placed, Spot};
use crate::module::Base;

/// The instructions that another can undo, so that a register which they change may still come back whole.
const REVERSIBLE: &[&str] = &[
    "add", "sub", "adc", "sbb", "inc", "dec", "xor", "not", "neg", "rol", "ror", "rcl", "rcr", "bswap", "btc", "xchg",
    "xadd",
];

struct Lowering<'a> {
    instruction: &'a Recorded,
    facts: Facts,
    convention: Convention,
    externals: &'a [Callee],
    label: Option<LabelSet>,
    step: Step,
}

/// `find` gives the step that starts at a spot.
pub(super) fn lower(
    placed: &Placed,
    label: Option<LabelSet>,
    convention: Convention,
    externals: &[Callee],
    find: &dyn Fn(Spot) -> Option<StepId>,
) -> Step {
    let Placed { spot, instruction, origin, sequence, is_off, is_outermost, .. } = placed;
    let step = Step {
        is_off: *is_off,
        is_outermost: *is_outermost,
        ..Step::plain(*spot, StepFlow::Opaque, *origin, *sequence)
    };
    if instruction.bits != convention.bits() {
        return step;
    }
    let mut lowering = Lowering { instruction, facts: instruction.form.facts(), convention, externals, label, step };
    lowering.note_operands();
    lowering.note_implicits();
    lowering.step.flow = lowering.flow(find);
    let name = instruction.mnemonic.name();
    lowering.step.is_padding = matches!(name, "nop" | "int3");
    lowering.step.action = lowering.action(name).unwrap_or_else(|| lowering.computation(name));
    lowering.step
}

impl Lowering<'_> {
    fn operands(&self) -> &[Given] {
        &self.instruction.operands[..self.instruction.form.operand_count()]
    }

    fn followed(&self, register: Register) -> Option<Reg> {
        Reg::holding(register).filter(|&reg| reg.is_general() || self.convention.saved().contains(reg))
    }

    /// The register, if `register` is all of it.
    fn whole(&self, register: Register) -> Option<Reg> {
        let word = if self.convention.bits() == Bits::B64 { Bank::Qword } else { Bank::Dword };
        self.followed(register).filter(|_| register.bank == word || register.is_vector())
    }

    fn note(&mut self, regs: RegSet, access: Access) {
        if access.reads() {
            self.step.reads = self.step.reads.or(regs);
        }
        if access.writes() {
            self.step.writes = self.step.writes.or(regs);
        }
    }

    fn note_operands(&mut self) {
        for index in 0..self.operands().len() {
            let access = self.facts.operand(index);
            match self.instruction.operands[index] {
                Given::Register(register) => {
                    match self.followed(register) {
                        Some(reg) => self.note(RegSet::of(reg), access),
                        None => self.step.writes_others |= access.writes(),
                    }
                    if matches!(register, Register { bank: Bank::Ymm | Bank::Zmm, number: ..16 }) && access.writes() {
                        self.step.writes.insert(Reg::UPPER_HALVES);
                    }
                }
                Given::Memory { base, index: scaled } => {
                    let (address, size) = (self.address(base, scaled), self.instruction.form.slot(index).size().max(1));
                    self.step.memory =
                        Some(MemoryUse { address, size, is_read: access.reads(), is_written: access.writes() });
                }
                Given::Immediate { .. } => {}
            }
        }
    }

    fn address(&self, base: Option<Register>, index: Option<Register>) -> MemoryOperand {
        let Recorded { displacement, prefixes, .. } = self.instruction;
        let is_plain = index.is_none() && !prefixes.segment.is_some_and(Register::is_fs_or_gs);
        MemoryOperand {
            base: base.and_then(|base| self.whole(base)),
            index: index.filter(|index| index.is_general()).and_then(|index| self.whole(index)),
            displacement: displacement.as_constant().filter(|_| is_plain).map(|number| number as i32),
            label: self.label,
        }
    }

    fn note_implicits(&mut self) {
        for (implicit, access) in self.facts.implicits() {
            let regs = match implicit {
                Implicit::Vectors => RegSet::VECTORS.and(self.convention.saved()),
                Implicit::Direction if access.writes() => RegSet::of(Reg::DIRECTION),
                _ => implicit.register().and_then(|register| self.followed(register)).map_or(RegSet::NONE, RegSet::of),
            };
            self.step.writes_others |= implicit == Implicit::Vectors || implicit == Implicit::AtDi && access.writes();
            // A string instruction uses these as addresses.
            let is_pointer = matches!(implicit, Implicit::Si | Implicit::Di) && access.writes();
            self.note(regs, if is_pointer { Access::Write } else { access });
        }
        let walks_a_string = self.facts.implicit(Implicit::Direction).reads();
        if self.instruction.prefixes.repeat.is_some() && walks_a_string {
            self.note(RegSet::of(Reg::CX), Access::ReadWrite);
        }
    }

    /// Whether the instruction pushes, pops or jumps by less than a word.
    fn is_narrow(&self) -> bool {
        self.instruction.form.operand_width() == Width::Word
            || matches!(self.instruction.prefixes.operand_size, Some(Prefix::O16 | Prefix::Osp))
    }

    fn flow(&mut self, find: &dyn Fn(Spot) -> Option<StepId>) -> StepFlow {
        let flow = self.facts.flow();
        let go = |flow: fn(Target) -> StepFlow| {
            self.target(find).filter(|_| !self.is_narrow()).map_or(StepFlow::Opaque, flow)
        };
        match flow {
            isa::Flow::Next if self.instruction.mnemonic.name() == "hlt" => StepFlow::MayStop,
            isa::Flow::Next => StepFlow::Next,
            isa::Flow::Jump => go(StepFlow::Jump),
            isa::Flow::Branch => go(StepFlow::Branch),
            isa::Flow::Call => go(StepFlow::Call),
            isa::Flow::Return => match self.instruction.immediate.as_constant() {
                Some(bytes) if !self.is_narrow() => StepFlow::Return(bytes as u16),
                _ => StepFlow::Far,
            },
            isa::Flow::FarJump | isa::Flow::FarReturn => StepFlow::Far,
            isa::Flow::FarCall => StepFlow::Opaque,
            isa::Flow::Interrupt => {
                // The handler gives the stack back, and its result.
                self.step.writes.remove(Reg::SP);
                self.step.writes.remove(Reg::DIRECTION);
                self.step.writes.insert(Reg::AX);
                StepFlow::MayStop
            }
            isa::Flow::Trap => StepFlow::Trap,
        }
    }

    /// `None` for the middle of an instruction.
    fn target(&self, find: &dyn Fn(Spot) -> Option<StepId>) -> Option<Target> {
        let value = &self.instruction.immediate;
        Some(match (self.operands().first()?, value.base) {
            (Given::Immediate { .. }, Some(Base::Section(section))) => {
                Target::Step(find(Spot { section, offset: value.offset as u64 })?)
            }
            (Given::Immediate { .. }, Some(Base::External(symbol))) => {
                Target::Outside(self.externals.get(symbol.index()).copied().unwrap_or(Callee::Conventional))
            }
            (Given::Immediate { .. }, None) => Target::Outside(Callee::Conventional),
            _ => Target::Indirect(self.operand(0)),
        })
    }

    /// A part of a register is [`StepOperand::Other`].
    fn operand(&self, index: usize) -> StepOperand {
        match (self.instruction.operands[index], self.instruction.immediate.as_constant()) {
            (Given::Register(register), _) => self.whole(register).map_or(StepOperand::Other, StepOperand::Register),
            (Given::Memory { .. }, _) => StepOperand::Memory,
            (Given::Immediate { .. }, None) => self.label.map_or(StepOperand::Other, StepOperand::Label),
            // The number that counts is the one that was encoded, which a warning may have cut.
            (Given::Immediate { .. }, Some(number)) => match self.instruction.form.slot(index).immediate() {
                Immediate::SignedByte => StepOperand::Number((number as i8).into()),
                Immediate::OperandSized | Immediate::SignedDword => StepOperand::Number(number as i32),
                _ if self.convention == Convention::I386 => StepOperand::Number(number as i32),
                _ => i32::try_from(number)
                    .ok()
                    .filter(|&number| number >= 0)
                    .map_or(StepOperand::Other, StepOperand::Number),
            },
        }
    }

    /// The action of an instruction whose result the analysis can work out.
    fn action(&self, name: &str) -> Option<Action> {
        let count = self.operands().len();
        let on_stack = || match count {
            0 => [Some(StepOperand::Other), None],
            _ => [Some(self.operand(0)), (count > 1).then(|| self.operand(1))],
        };
        Some(match self.facts.effect() {
            _ if matches!(self.step.flow, StepFlow::Call(_) | StepFlow::Return(_) | StepFlow::Jump(_)) => {
                Action::Nothing
            }
            Effect::Copy => return self.copy(),
            Effect::Other => return self.arithmetic(name),
            Effect::SetDirection => return None,
            Effect::ClearDirection => Action::Reset(Reg::DIRECTION),
            _ if self.is_narrow() => return None,
            Effect::Push => Action::Push(on_stack()),
            Effect::Pop => Action::Pop(on_stack()),
            Effect::PushAll => Action::PushAll,
            Effect::PopAll => Action::PopAll,
            Effect::Leave => Action::Leave,
            Effect::Enter if self.instruction.operands[1] != (Given::Immediate { is_zero: true }) => return None,
            Effect::Enter => Action::Enter(self.instruction.immediate.as_constant()? as u16),
        })
    }

    fn copy(&self) -> Option<Action> {
        let (to, from) = (self.operand(0), self.operand(1));
        let fills_a_word = self.step.memory.is_some_and(|memory| i32::from(memory.size) == self.convention.word());
        match (self.instruction.operands[0], to, from) {
            _ if self.instruction.is_masked => None,
            (_, StepOperand::Register(_), StepOperand::Other) => None,
            (_, StepOperand::Register(_), _) | (_, StepOperand::Memory, StepOperand::Register(_)) => {
                Some(Action::Copy { to, from })
            }
            (_, StepOperand::Memory, StepOperand::Label(_)) if fills_a_word => Some(Action::Copy { to, from }),
            // `mov eax, 4096` clears the upper half.
            (
                Given::Register(register @ Register { bank: Bank::Dword, .. }),
                _,
                StepOperand::Number(0..) | StepOperand::Label(_),
            ) => Some(Action::Copy { to: StepOperand::Register(self.followed(register)?), from }),
            _ => None,
        }
    }

    fn arithmetic(&self, name: &str) -> Option<Action> {
        if self.facts.implicit(Implicit::UpperHalves).writes() {
            return Some(Action::Reset(Reg::UPPER_HALVES));
        }
        if self.facts.implicit(Implicit::Vectors).writes() {
            return Some(Action::Reload);
        }
        let Given::Register(register) = *self.operands().first()? else {
            return (name == "xchg" && self.operand(1) != StepOperand::Other)
                .then(|| Action::Exchange(StepOperand::Memory, self.operand(1)));
        };
        let reg = self.whole(register).filter(|reg| reg.is_general())?;
        Some(match (name, self.operands().len(), self.operand(1)) {
            ("lea", 2, _) => Action::LoadAddress(reg),
            ("inc", 1, _) => Action::Add(reg, StepOperand::Number(1)),
            ("dec", 1, _) => Action::Add(reg, StepOperand::Number(-1)),
            ("add", 2, amount) => Action::Add(reg, amount),
            ("sub", 2, amount) if amount != StepOperand::Register(reg) => Action::Subtract(reg, amount),
            ("and", 2, StepOperand::Number(mask @ ..0)) => Action::RoundDown(reg, mask.trailing_zeros() as u8),
            ("xchg", 2, other) if other != StepOperand::Other => Action::Exchange(StepOperand::Register(reg), other),
            (_, 2, from) if name.starts_with("cmov") => Action::Choose { to: reg, from },
            _ => return None,
        })
    }

    /// Whether it only sets the flags, as `or rbx, rbx` does, or is a fence or a probe, as `lock add dword [rsp], 0` is.
    fn changes_nothing(&self, name: &str) -> bool {
        match self.operands() {
            [Given::Register(first), Given::Register(second)] => {
                first == second && matches!(name, "or" | "and") && self.whole(*first).is_some()
            }
            [Given::Memory { .. }, Given::Immediate { is_zero: true }] => matches!(name, "or" | "add" | "xor" | "shl"),
            _ => false,
        }
    }

    fn computation(&mut self, name: &str) -> Action {
        if self.changes_nothing(name) {
            (self.step.writes, self.step.memory) = (RegSet::NONE, None);
            return Action::Nothing;
        }
        let Step { reads, writes, memory, .. } = self.step;
        if writes.is_empty() && reads.and(self.convention.saved()).is_empty() && memory.is_none() {
            return Action::Nothing;
        }
        if !reads.and(writes).and(RegSet::GENERAL).is_empty() {
            let clears_upper_half = |given: &Given| {
                matches!(given, Given::Register(Register { bank: Bank::Dword, .. })) && self.convention.word() == 8
            };
            let zeroes = matches!(self.operands(), [first, second] if first == second);
            self.step.is_reversible =
                REVERSIBLE.contains(&name) && !zeroes && !self.operands().iter().any(clears_upper_half);
        }
        Action::Compute
    }
}
