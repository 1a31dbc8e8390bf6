//! What a step does to the state.
//!
//! A store through a pointer that is not followed, or with an index, is taken to miss the saved registers. Every
//! compiler takes the same for granted.

use super::labels::Labels;
use super::machine::{Convention, Reg, RegSet};
use super::state::{Base, Position, Relation, Slot, State, Value};
use super::step::{Action, Address, MemoryUse, Operand, Step, StepId};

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
                for (operand, value) in if second.0 == Operand::Memory { [second, first] } else { [first, second] } {
                    self.write(operand, value);
                }
            }
            Action::LoadAddress(reg) => {
                let Some(MemoryUse { address, .. }) = self.step.memory else { return self.set(reg, Value::Made) };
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
                    Value::Made if address.base == Some(reg) => self.set(reg, altered(self.state.value(reg))),
                    value if address.base == Some(reg) => self.set(reg, value),
                    value => self.set(reg, self.foreign(Operand::Register(reg), value)),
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
                    if let Operand::Register(reg) = operand {
                        self.note_pop(reg);
                    }
                }
                self.set_all(self.step.writes.and(RegSet::of(Reg::DIRECTION)), Value::Unknown);
            }
            Action::PushAll => {
                let values = self.state.values;
                values[..8].iter().for_each(|&value| self.push(value));
            }
            Action::PopAll => {
                for reg in RegSet::GENERAL.take(8).collect::<Vec<_>>().into_iter().rev() {
                    let value = self.pop();
                    self.write(if reg == Reg::SP { Operand::Other } else { Operand::Register(reg) }, value);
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
                self.set_all(self.step.writes, Value::Made);
                self.set(reg, Value::entry(reg));
            }
            Action::Reload => self.set_all(self.step.writes.or(RegSet::of(Reg::UPPER_HALVES)), Value::Unknown),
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

    pub fn set(&mut self, reg: Reg, value: Value) {
        if reg == Reg::SP {
            return self.set_sp(value);
        }
        let was_intact = self.state.is_intact(reg);
        // A copy that is changed like this could be changed back.
        if let (Value::Sum(Base::Entry(owner), _), Value::Altered | Value::Unknown) = (self.state.value(reg), value)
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

    pub fn set_all(&mut self, regs: RegSet, value: Value) {
        for reg in regs {
            self.set(reg, value);
        }
    }

    fn set_sp(&mut self, value: Value) {
        let Some(sp) = value.as_stack() else { return self.state.set_afloat(self.id) };
        let old = self.state.sp();
        if sp.base == Base::Floating && old.base == Base::Frame {
            self.state.culprits[Reg::SP.index()] = self.id;
        }
        if self.state.value(Reg::SP) == Value::Sum(Base::Frame, -self.convention.word()) {
            self.state.opener = self.id;
        }
        self.state.values[Reg::SP.index()] = value;
        let floor = sp.plus(-self.convention.red_zone());
        // Back on the frame, what floated is below the stack pointer.
        self.state.slots.retain(|slot| match slot.position.base {
            Base::Floating if sp.base == Base::Frame => old.base == Base::Frame,
            _ => !slot.position.is_below(floor),
        });
    }

    pub fn move_sp(&mut self, amount: i32) {
        self.set_sp(self.state.value(Reg::SP).plus(amount));
    }

    fn push(&mut self, value: Value) {
        self.move_sp(-self.convention.word());
        self.store(Some(self.state.sp()), self.convention.word() as u8, value);
    }

    fn pop(&mut self) -> Value {
        let value = self.load_slot(self.state.sp(), self.convention.word() as u8);
        self.move_sp(self.convention.word());
        value
    }

    /// A register that is saved by an assumed stack pointer may lie elsewhere, and with an anchor nothing would show it.
    fn stored_by_sp(&mut self, value: Value) -> Value {
        match value.as_entry() {
            Some(reg) if self.state.anchor().is_some() && !self.state.has_in_slot(reg) => {
                self.state.let_escape(value);
                Value::Unknown
            }
            _ => value,
        }
    }

    /// If the stack pointer is higher than assumed, a load that seems to miss the register's own slot may hit it.
    fn loaded_by_sp(&self, to: Operand, value: Value) -> Value {
        match to {
            Operand::Register(reg)
                if self.state.is_assumed
                    && (value == Value::Made || value.as_entry().is_some_and(|owner| owner != reg))
                    && self.state.has_in_slot(reg) =>
            {
                Value::Unknown
            }
            _ => value,
        }
    }

    /// Whatever an unknown value from elsewhere is, it is not one that was never saved.
    fn foreign(&self, to: Operand, value: Value) -> Value {
        match (to, value) {
            (Operand::Register(reg), Value::Unknown | Value::Altered)
                if self.convention.saved().contains(reg) && self.state.is_unsaved(reg) =>
            {
                Value::Made
            }
            _ => value,
        }
    }

    fn note_pop(&mut self, reg: Reg) {
        let sp = self.state.sp();
        match self.state.slots.iter().any(|slot| slot.value == Value::entry(reg) && !slot.position.is_below(sp)) {
            true => self.state.popped_early.insert(reg),
            false => self.state.popped_early.remove(reg),
        }
    }

    pub fn address(&self, address: Address) -> Value {
        let [base, index] = [address.base, address.index].map(|reg| reg.map(|reg| self.state.value(reg)));
        match (base, index, address.displacement, address.label) {
            (Some(listed @ Value::Label(Relation::Listed, _)), ..)
            | (_, Some(listed @ Value::Label(Relation::Listed, _)), ..) => listed,
            (_, None, _, Some(label)) => Value::Label(Relation::Exact, label),
            (.., Some(label)) => Value::Label(Relation::Near, label),
            (Some(base), _, Some(displacement), _) => base.plus(displacement),
            (Some(Value::Label(_, labels)), ..) | (_, Some(Value::Label(_, labels)), ..) => {
                Value::Label(Relation::Near, labels)
            }
            (Some(Value::Unknown | Value::Altered), ..) => Value::Unknown,
            _ => Value::Made,
        }
    }

    pub fn read(&mut self, operand: Operand) -> Value {
        match (operand, self.step.memory) {
            (Operand::Register(reg), _) => self.state.value(reg),
            (Operand::Number(number), _) => Value::number(number),
            (Operand::Label(label), _) => Value::Label(Relation::Exact, label),
            (Operand::Memory, Some(memory)) => self.load(memory),
            (Operand::Memory | Operand::Other, _) => Value::Made,
        }
    }

    fn load(&mut self, memory: MemoryUse) -> Value {
        let address = self.address(memory.address);
        if let Some(position) = address.as_stack() {
            return self.load_slot(position, memory.size);
        }
        // In `[base + index * 4 + table - base]` the index may itself come from a table.
        let named = memory.address.label.or(if let Value::Label(_, labels) = address { Some(labels) } else { None });
        named
            .and_then(|tables| self.labels.entries(tables))
            .map_or(Value::Made, |it| Value::Label(Relation::Listed, it))
    }

    pub fn load_slot(&mut self, position: Position, size: u8) -> Value {
        let overlapping = self.state.slots.iter().find(|slot| overlaps(slot, position, size.into())).copied();
        match overlapping {
            Some(slot) if slot.position == position && slot.size == size => slot.value,
            Some(slot) => {
                self.state.let_escape(slot.value);
                Value::Unknown
            }
            None if position.is_below(self.state.sp().plus(-self.convention.red_zone())) => Value::Unknown,
            None if position.base == Base::Frame && position.offset >= 0 => Value::Incoming(position.offset),
            // Only what lies below a rounded address is sure to be none of the frame's own slots.
            None if position.base == Base::Floating && (self.state.ceiling.is_none() || position.offset >= 0) => {
                Value::Unknown
            }
            None => Value::Made,
        }
    }

    fn write(&mut self, operand: Operand, value: Value) {
        match (operand, self.step.memory) {
            (Operand::Register(reg), _) => self.set(reg, value),
            (Operand::Memory, Some(memory)) => self.store(self.address(memory.address).as_stack(), memory.size, value),
            _ => {}
        }
    }

    pub fn store(&mut self, position: Option<Position>, size: u8, value: Value) {
        let Some(position) = position else { return self.state.let_escape(value) };
        self.overwrite(position, size.into());
        let is_safe = !position.is_below(self.state.sp().plus(-self.convention.red_zone()));
        match value {
            Value::Made | Value::Incoming(_) | Value::Sum(Base::Zero, _) => {}
            _ if is_safe && self.state.slots.len() < MOST_SLOTS => {
                self.state.slots.push(Slot { position, size, value, is_spent: false })
            }
            _ => self.state.let_escape(value),
        }
    }

    pub fn overwrite(&mut self, position: Position, size: i32) {
        self.state.slots.retain(|slot| !overlaps(slot, position, size));
    }

    fn copy(&mut self, to: Operand, from: Operand) {
        let mut value = self.read(from);
        if let (Operand::Register(reg), Some(memory), Value::Made) = (to, self.step.memory, value)
            && self.address(memory.address).as_stack().is_none()
            && self.state.has_in_slot(reg)
        {
            // The pointer is not followed, so this may be how the saved value comes back.
            value = Value::Unknown;
        }
        if self.state.is_assumed && self.step.memory.is_some_and(|memory| memory.address.base == Some(Reg::SP)) {
            value = if to == Operand::Memory { self.stored_by_sp(value) } else { self.loaded_by_sp(to, value) };
        }
        if let (Operand::Memory, Some(memory)) = (from, self.step.memory)
            && value.as_entry().is_some_and(|reg| to == Operand::Register(reg))
        {
            let position = self.address(memory.address).as_stack();
            self.state.slots.iter_mut().for_each(|slot| slot.is_spent |= Some(slot.position) == position);
        }
        if from != to {
            value = self.foreign(to, value);
        }
        match (to, value) {
            (Operand::Register(Reg::SP), _) if value.as_stack().is_none() => {
                self.state.set_afloat(self.id);
                if let Operand::Register(source) = from
                    && value.as_entry().is_none()
                {
                    self.set(source, self.state.value(Reg::SP));
                }
            }
            (Operand::Register(_), Value::Altered) => self.write(to, Value::Unknown),
            _ => self.write(to, value),
        }
        self.set_all(self.step.writes.and(RegSet::of(Reg::UPPER_HALVES)), Value::Made);
    }

    fn add(&mut self, reg: Reg, amount: Operand, sign: i32) {
        let (old, added) = (self.state.value(reg), self.read(amount));
        self.state.let_escape(added);
        let value = match (old, added) {
            (_, Value::Sum(Base::Zero, number)) => old.plus(sign * number),
            (Value::Label(Relation::Listed, _), _) => old,
            _ if sign < 0 && !matches!(old, Value::Label(..)) => altered(old),
            (_, Value::Label(Relation::Listed, _)) => added,
            // `add rax, second - first` turns one label into another.
            _ if sign > 0 && matches!((old, amount), (Value::Label(Relation::Exact, _), Operand::Label(_))) => added,
            (_, Value::Label(_, labels)) | (Value::Label(_, labels), _) => Value::Label(Relation::Near, labels),
            _ => altered(old),
        };
        self.set(reg, value);
    }

    fn round_down(&mut self, reg: Reg, bits: u8) {
        let is_on_frame = self.state.sp().base == Base::Frame;
        let ceiling = self.state.value(reg).as_stack().filter(|old| old.base == Base::Frame).map(|old| old.offset);
        if reg == Reg::SP {
            self.state.set_afloat(self.id);
        } else if is_on_frame && self.state.value(reg).as_stack().is_some() {
            // It may become the stack pointer, after the old one is stored through it.
            self.state.forget_floating();
            self.set(reg, Value::Sum(Base::Floating, 0));
        } else {
            return self.set(reg, Value::Made);
        }
        (self.state.is_floating_aligned, self.state.ceiling) = (bits >= 4, ceiling);
    }

    fn compute(&mut self) {
        let Step { reads, writes, writes_others, is_reversible, memory, .. } = *self.step;
        let mut result = Value::Made;
        let stores = memory.is_some_and(|memory| memory.is_written);
        let mut take = |state: &mut State, value: Value, spreads: bool| {
            if spreads {
                state.let_escape(value);
            }
            if matches!(value, Value::Label(Relation::Listed, _)) {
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
                _ if !reg.is_general() => Value::Made,
                Value::Made if is_reversible && reads.contains(reg) => altered(self.state.value(reg)),
                _ => result,
            };
            self.set(reg, value);
        }
    }
}

/// The result of a step that another could undo.
pub(super) fn altered(value: Value) -> Value {
    match value {
        Value::Sum(Base::Entry(_), 0) => Value::Altered,
        Value::Unknown | Value::Altered | Value::Sum(Base::Entry(_), _) => Value::Unknown,
        _ => Value::Made,
    }
}

fn overlaps(slot: &Slot, position: Position, size: i32) -> bool {
    slot.position.is_below(position.plus(size)) && position.is_below(slot.position.plus(slot.size.into()))
}
