//! What a step does to the state.
//!
//! A store through a pointer that is not followed, or with an index, is taken to miss the saved registers. Every
//! compiler takes the same for granted.

use super::labels::Labels;
use super::machine::{Convention, Reg, RegSet};
use super::state::{AbstractValue, Baseline, Position, Relation, StackSlot, State};
use super::step::{Action, MemoryOperand, MemoryUse, Step, StepId, StepOperand};

/// Real frames have far fewer slots of interest. The cap keeps a step's cost constant.
const MOST_SLOTS: usize = 64;

/// A state on its way through one step.
pub(super) struct Execution<'e> {
    pub state: &'e mut State,
    pub labels: &'e mut Labels,
    pub convention: Convention,
    pub id: StepId,
    pub step: &'e Step,
}

impl Execution<'_> {
    pub fn run(&mut self) {
        self.note_disguised_copies();
        match self.step.action {
            Action::Nothing => {}
            Action::Compute => self.compute(),
            Action::Copy { to, from } => self.copy(to, from),
            Action::Choose { to, from } => {
                let (old, new) = (self.state.value(to), self.read(from));
                self.state.let_escape(new);
                let value = old.join(new, self.labels);
                self.set(to, value);
            }
            Action::Exchange(first, second) => {
                let (first_value, second_value) = (self.read(first), self.read(second));
                // The register may be part of the address.
                let (first, second) = ((first, second_value), (second, first_value));
                for (operand, value) in if second.0 == StepOperand::Memory { [second, first] } else { [first, second] }
                {
                    self.write(operand, value);
                }
            }
            Action::LoadAddress(reg) => {
                let Some(MemoryUse { address, .. }) = self.step.memory else {
                    return self.set(reg, AbstractValue::Made);
                };
                // A sum of two registers may disguise either.
                for part in address
                    .index
                    .iter()
                    .flat_map(|&index| [address.base, Some(index)])
                    .flatten()
                    .filter(|&part| part != reg)
                {
                    self.state.let_escape(self.state.value(part));
                }
                match self.address(address) {
                    AbstractValue::Made if address.base == Some(reg) => self.set(reg, altered(self.state.value(reg))),
                    value if address.base == Some(reg) => self.set(reg, value),
                    value => self.set(reg, self.foreign(StepOperand::Register(reg), value)),
                }
            }
            Action::Add(reg, amount) => self.add(reg, amount, 1),
            Action::Subtract(reg, amount) => self.add(reg, amount, -1),
            Action::RoundDown(reg, bits) => self.round_down(reg, bits),
            Action::Push(operands) => {
                for operand in operands.into_iter().flatten() {
                    let value = self.read(operand);
                    let value = self.stored_by_sp(value);
                    self.push(value);
                }
            }
            Action::Pop(operands) => {
                for operand in operands.into_iter().flatten() {
                    let value = self.pop();
                    self.write(operand, self.foreign(operand, self.loaded_by_sp(operand, value)));
                    if let StepOperand::Register(reg) = operand {
                        self.note_pop(reg);
                    }
                }
                self.set_all(self.step.writes.and(RegSet::of(Reg::DIRECTION)), AbstractValue::Unknown);
            }
            Action::PushAll => {
                let values = self.state.values;
                values[..8].iter().for_each(|&value| self.push(value));
            }
            Action::PopAll => {
                for reg in RegSet::GENERAL.take(8).collect::<Vec<_>>().into_iter().rev() {
                    let value = self.pop();
                    self.write(if reg == Reg::SP { StepOperand::Other } else { StepOperand::Register(reg) }, value);
                }
            }
            Action::Enter(size) => {
                self.push(self.state.value(Reg::BP));
                self.set(Reg::BP, self.state.value(Reg::SP));
                self.move_sp(-i32::from(size));
            }
            Action::Leave => {
                self.set(Reg::SP, self.state.value(Reg::BP));
                let value = self.pop();
                self.set(Reg::BP, value);
            }
            Action::Reset(reg) => {
                self.set_all(self.step.writes, AbstractValue::Made);
                self.set(reg, AbstractValue::entry(reg));
            }
            Action::Reload => self.set_all(self.step.writes.or(RegSet::of(Reg::UPPER_HALVES)), AbstractValue::Unknown),
        }
    }

    /// A value that is not known may be the register's entry value after all, and a copy of it is not followed.
    fn note_disguised_copies(&mut self) {
        let Step { action, reads, writes, .. } = *self.step;
        let copied =
            if matches!(action, Action::Exchange(..) | Action::PushAll) { reads } else { reads.without(writes) };
        for reg in copied.and(self.convention.saved()) {
            if self.state.value(reg).may_be_undone() && !self.state.has_in_slot(reg) {
                self.state.escaped.insert(reg);
            }
        }
    }

    pub fn set(&mut self, reg: Reg, value: AbstractValue) {
        if reg == Reg::SP {
            return self.set_sp(value);
        }
        let was_intact = self.state.is_intact(reg);
        // A copy that is changed like this could be changed back.
        if let (AbstractValue::Sum(Baseline::Entry(owner), _), AbstractValue::Altered | AbstractValue::Unknown) =
            (self.state.value(reg), value)
            && owner != reg
            && !matches!(self.step.action, Action::Copy { .. } | Action::Pop(_))
        {
            self.state.escaped.insert(owner);
        }
        self.state.values[reg.index()] = value;
        match (was_intact, self.state.is_intact(reg)) {
            (true, false) => self.state.culprits[reg.index()] = self.id,
            (false, true) => self.state.restored.insert(reg),
            _ => {}
        }
    }

    pub fn set_all(&mut self, regs: RegSet, value: AbstractValue) {
        for reg in regs {
            self.set(reg, value);
        }
    }

    fn set_sp(&mut self, value: AbstractValue) {
        let Some(sp) = value.as_stack() else { return self.state.set_afloat(self.id) };
        let old = self.state.sp();
        if sp.base == Baseline::Floating && old.base == Baseline::Frame {
            self.state.culprits[Reg::SP.index()] = self.id;
        }
        if self.state.value(Reg::SP) == AbstractValue::Sum(Baseline::Frame, -self.convention.word()) {
            self.state.opener = self.id;
        }
        self.state.values[Reg::SP.index()] = value;
        let floor = sp.plus(-self.convention.red_zone());
        // Back on the frame, what floated is below the stack pointer.
        self.state.slots.retain(|slot| match slot.position.base {
            Baseline::Floating if sp.base == Baseline::Frame => old.base == Baseline::Frame,
            _ => !slot.position.is_below(floor),
        });
    }

    pub fn move_sp(&mut self, amount: i32) {
        self.set_sp(self.state.value(Reg::SP).plus(amount));
    }

    fn push(&mut self, value: AbstractValue) {
        self.move_sp(-self.convention.word());
        self.store(Some(self.state.sp()), self.convention.word() as u8, value);
    }

    fn pop(&mut self) -> AbstractValue {
        let value = self.load_slot(self.state.sp(), self.convention.word() as u8);
        self.move_sp(self.convention.word());
        value
    }

    /// A register that is saved by an assumed stack pointer may lie elsewhere, and with an anchor nothing would show it.
    fn stored_by_sp(&mut self, value: AbstractValue) -> AbstractValue {
        match value.as_entry() {
            Some(reg) if self.state.anchor().is_some() && !self.state.has_in_slot(reg) => {
                self.state.let_escape(value);
                AbstractValue::Unknown
            }
            _ => value,
        }
    }

    /// If the stack pointer is higher than assumed, a load that seems to miss the register's own slot may hit it.
    fn loaded_by_sp(&self, to: StepOperand, value: AbstractValue) -> AbstractValue {
        match to {
            StepOperand::Register(reg)
                if self.state.is_assumed
                    && (value == AbstractValue::Made || value.as_entry().is_some_and(|owner| owner != reg))
                    && self.state.has_in_slot(reg) =>
            {
                AbstractValue::Unknown
            }
            _ => value,
        }
    }

    /// Whatever an unknown value from elsewhere is, it is not one that was never saved.
    fn foreign(&self, to: StepOperand, value: AbstractValue) -> AbstractValue {
        match (to, value) {
            (StepOperand::Register(reg), AbstractValue::Unknown | AbstractValue::Altered)
                if self.convention.saved().contains(reg) && self.state.is_unsaved(reg) =>
            {
                AbstractValue::Made
            }
            _ => value,
        }
    }

    fn note_pop(&mut self, reg: Reg) {
        let sp = self.state.sp();
        match self.state.slots.iter().any(|slot| slot.value == AbstractValue::entry(reg) && !slot.position.is_below(sp))
        {
            true => self.state.popped_early.insert(reg),
            false => self.state.popped_early.remove(reg),
        }
    }

    pub fn address(&self, address: MemoryOperand) -> AbstractValue {
        let [base, index] = [address.base, address.index].map(|reg| reg.map(|reg| self.state.value(reg)));
        match (base, index, address.displacement, address.label) {
            (Some(listed @ AbstractValue::Label(Relation::Listed, _)), ..)
            | (_, Some(listed @ AbstractValue::Label(Relation::Listed, _)), ..) => listed,
            (_, None, _, Some(label)) => AbstractValue::Label(Relation::Exact, label),
            (.., Some(label)) => AbstractValue::Label(Relation::Near, label),
            (Some(base), _, Some(displacement), _) => base.plus(displacement),
            (Some(AbstractValue::Label(_, labels)), ..) | (_, Some(AbstractValue::Label(_, labels)), ..) => {
                AbstractValue::Label(Relation::Near, labels)
            }
            (Some(AbstractValue::Unknown | AbstractValue::Altered), ..) => AbstractValue::Unknown,
            _ => AbstractValue::Made,
        }
    }

    pub fn read(&mut self, operand: StepOperand) -> AbstractValue {
        match (operand, self.step.memory) {
            (StepOperand::Register(reg), _) => self.state.value(reg),
            (StepOperand::Number(number), _) => AbstractValue::number(number),
            (StepOperand::Label(label), _) => AbstractValue::Label(Relation::Exact, label),
            (StepOperand::Memory, Some(memory)) => self.load(memory),
            (StepOperand::Memory | StepOperand::Other, _) => AbstractValue::Made,
        }
    }

    fn load(&mut self, memory: MemoryUse) -> AbstractValue {
        let address = self.address(memory.address);
        if let Some(position) = address.as_stack() {
            return self.load_slot(position, memory.size);
        }
        // In `[base + index * 4 + table - base]` the index may itself come from a table.
        let named =
            memory.address.label.or(if let AbstractValue::Label(_, labels) = address { Some(labels) } else { None });
        named
            .and_then(|tables| self.labels.entries(tables))
            .map_or(AbstractValue::Made, |it| AbstractValue::Label(Relation::Listed, it))
    }

    pub fn load_slot(&mut self, position: Position, size: u8) -> AbstractValue {
        let overlapping = self.state.slots.iter().find(|slot| overlaps(slot, position, size.into())).copied();
        match overlapping {
            Some(slot) if slot.position == position && slot.size == size => slot.value,
            Some(slot) => {
                self.state.let_escape(slot.value);
                AbstractValue::Unknown
            }
            None if position.is_below(self.state.sp().plus(-self.convention.red_zone())) => AbstractValue::Unknown,
            None if position.base == Baseline::Frame && position.offset >= 0 => {
                AbstractValue::Incoming(position.offset)
            }
            // Only what lies below a rounded address is sure to be none of the frame's own slots.
            None if position.base == Baseline::Floating && (self.state.ceiling.is_none() || position.offset >= 0) => {
                AbstractValue::Unknown
            }
            None => AbstractValue::Made,
        }
    }

    fn write(&mut self, operand: StepOperand, value: AbstractValue) {
        match (operand, self.step.memory) {
            (StepOperand::Register(reg), _) => self.set(reg, value),
            (StepOperand::Memory, Some(memory)) => {
                self.store(self.address(memory.address).as_stack(), memory.size, value)
            }
            _ => {}
        }
    }

    pub fn store(&mut self, position: Option<Position>, size: u8, value: AbstractValue) {
        let Some(position) = position else { return self.state.let_escape(value) };
        self.overwrite(position, size.into());
        let is_safe = !position.is_below(self.state.sp().plus(-self.convention.red_zone()));
        match value {
            AbstractValue::Made | AbstractValue::Incoming(_) | AbstractValue::Sum(Baseline::Zero, _) => {}
            _ if is_safe && self.state.slots.len() < MOST_SLOTS => {
                self.state.slots.push(StackSlot { position, size, value, is_spent: false })
            }
            _ => self.state.let_escape(value),
        }
    }

    pub fn overwrite(&mut self, position: Position, size: i32) {
        self.state.slots.retain(|slot| !overlaps(slot, position, size));
    }

    fn copy(&mut self, to: StepOperand, from: StepOperand) {
        let mut value = self.read(from);
        if let (StepOperand::Register(reg), Some(memory), AbstractValue::Made) = (to, self.step.memory, value)
            && self.address(memory.address).as_stack().is_none()
            && self.state.has_in_slot(reg)
        {
            // The pointer is not followed, so this may be how the saved value comes back.
            value = AbstractValue::Unknown;
        }
        if self.state.is_assumed && self.step.memory.is_some_and(|memory| memory.address.base == Some(Reg::SP)) {
            value = if to == StepOperand::Memory { self.stored_by_sp(value) } else { self.loaded_by_sp(to, value) };
        }
        if let (StepOperand::Memory, Some(memory)) = (from, self.step.memory)
            && value.as_entry().is_some_and(|reg| to == StepOperand::Register(reg))
        {
            let position = self.address(memory.address).as_stack();
            self.state.slots.iter_mut().for_each(|slot| slot.is_spent |= Some(slot.position) == position);
        }
        if from != to {
            value = self.foreign(to, value);
        }
        match (to, value) {
            (StepOperand::Register(Reg::SP), _) if value.as_stack().is_none() => {
                self.state.set_afloat(self.id);
                if let StepOperand::Register(source) = from
                    && value.as_entry().is_none()
                {
                    self.set(source, self.state.value(Reg::SP));
                }
            }
            (StepOperand::Register(_), AbstractValue::Altered) => self.write(to, AbstractValue::Unknown),
            _ => self.write(to, value),
        }
        self.set_all(self.step.writes.and(RegSet::of(Reg::UPPER_HALVES)), AbstractValue::Made);
    }

    fn add(&mut self, reg: Reg, amount: StepOperand, sign: i32) {
        let (old, added) = (self.state.value(reg), self.read(amount));
        self.state.let_escape(added);
        let value = match (old, added) {
            (_, AbstractValue::Sum(Baseline::Zero, number)) => old.plus(sign * number),
            (AbstractValue::Label(Relation::Listed, _), _) => old,
            _ if sign < 0 && !matches!(old, AbstractValue::Label(..)) => altered(old),
            (_, AbstractValue::Label(Relation::Listed, _)) => added,
            // `add rax, second - first` turns one label into another.
            _ if sign > 0
                && matches!((old, amount), (AbstractValue::Label(Relation::Exact, _), StepOperand::Label(_))) =>
            {
                added
            }
            (_, AbstractValue::Label(_, labels)) | (AbstractValue::Label(_, labels), _) => {
                AbstractValue::Label(Relation::Near, labels)
            }
            _ => altered(old),
        };
        self.set(reg, value);
    }

    fn round_down(&mut self, reg: Reg, bits: u8) {
        let is_on_frame = self.state.sp().base == Baseline::Frame;
        let ceiling = self.state.value(reg).as_stack().filter(|old| old.base == Baseline::Frame).map(|old| old.offset);
        if reg == Reg::SP {
            self.state.set_afloat(self.id);
        } else if is_on_frame && self.state.value(reg).as_stack().is_some() {
            // It may become the stack pointer, after the old one is stored through it.
            self.state.forget_floating();
            self.set(reg, AbstractValue::Sum(Baseline::Floating, 0));
        } else {
            return self.set(reg, AbstractValue::Made);
        }
        (self.state.is_floating_aligned, self.state.ceiling) = (bits >= 4, ceiling);
    }

    fn compute(&mut self) {
        let Step { reads, writes, writes_others, is_reversible, memory, .. } = *self.step;
        let mut result = AbstractValue::Made;
        let stores = memory.is_some_and(|memory| memory.is_written);
        let mut take = |state: &mut State, value: AbstractValue, spreads: bool| {
            if spreads {
                state.let_escape(value);
            }
            if matches!(value, AbstractValue::Label(Relation::Listed, _)) {
                result = value;
            }
        };
        for reg in reads {
            let others = writes.without(RegSet::of(reg)).without(RegSet::of(Reg::UPPER_HALVES));
            let value = self.state.value(reg);
            take(self.state, value, stores || writes_others || !others.is_empty());
        }
        if let Some(memory) = memory {
            if memory.is_read {
                let value = self.load(memory);
                take(self.state, value, stores || writes_others || !writes.is_empty());
            }
            if let (true, Some(position)) = (stores, self.address(memory.address).as_stack()) {
                self.overwrite(position, memory.size.into());
            }
        }
        for reg in writes {
            let value = match result {
                _ if !reg.is_general() => AbstractValue::Made,
                AbstractValue::Made if is_reversible && reads.contains(reg) => altered(self.state.value(reg)),
                _ => result,
            };
            self.set(reg, value);
        }
    }
}

/// The result of a step that another could undo.
pub(super) fn altered(value: AbstractValue) -> AbstractValue {
    match value {
        AbstractValue::Sum(Baseline::Entry(_), 0) => AbstractValue::Altered,
        AbstractValue::Unknown | AbstractValue::Altered | AbstractValue::Sum(Baseline::Entry(_), _) => {
            AbstractValue::Unknown
        }
        _ => AbstractValue::Made,
    }
}

fn overlaps(slot: &StackSlot, position: Position, size: i32) -> bool {
    slot.position.is_below(position.plus(size)) && position.is_below(slot.position.plus(slot.size.into()))
}
