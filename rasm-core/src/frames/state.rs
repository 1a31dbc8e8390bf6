//! What is known of the registers and the stack before one instruction, on every path from a function's entry.

use super::labels::{LabelSet, Labels};
use super::machine::{Convention, Reg, RegSet};
use super::step::StepId;

/// Far more than any stack, and small enough that no sum of a few offsets overflows.
const REACH: u32 = 1 << 28;

/// A quantity that the analysis cannot know, but can measure from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Baseline {
    Zero,
    /// What the register held at the entry.
    Entry(Reg),
    /// The caller's stack pointer before its call, which DWARF calls the canonical frame address or CFA.
    Frame,
    /// The latest stack address whose distance from the frame is unknown, as after `and rsp, -32`.
    Floating,
}

/// How a value relates to its labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Relation {
    /// It is the address of one of them.
    Exact,
    /// It was read from a table of them, so it is one's address by the time that it is jumped to.
    Listed,
    /// Something was added to one's address.
    Near,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum AbstractValue {
    /// It could be anything, also what some register held at the entry.
    Unknown,
    /// The code has made it, on some path at least.
    Made,
    /// The register's entry value after one step that another could undo.
    Altered,
    /// What the caller left this far above the frame's address.
    Incoming(i32),
    Sum(Baseline, i32),
    Label(Relation, LabelSet),
}

impl AbstractValue {
    #[inline(always)]
    pub fn entry(reg: Reg) -> Self {
        Self::Sum(Baseline::Entry(reg), 0)
    }

    pub fn number(number: i32) -> Self {
        if number.unsigned_abs() < REACH { Self::Sum(Baseline::Zero, number) } else { Self::Made }
    }

    /// The register whose entry value this is.
    #[inline(always)]
    pub fn as_entry(self) -> Option<Reg> {
        if let Self::Sum(Baseline::Entry(reg), 0) = self { Some(reg) } else { None }
    }

    #[inline(always)]
    pub fn as_stack(self) -> Option<Position> {
        if let Self::Sum(base @ (Baseline::Frame | Baseline::Floating), offset) = self {
            Some(Position { base, offset })
        } else {
            None
        }
    }

    pub fn plus(self, amount: i32) -> Self {
        match self {
            _ if amount == 0 => self,
            Self::Sum(base, offset) => match offset.checked_add(amount) {
                Some(sum) if sum.unsigned_abs() < REACH => Self::Sum(base, sum),
                _ => Self::Unknown,
            },
            Self::Label(Relation::Exact, labels) => Self::Label(Relation::Near, labels),
            Self::Altered => Self::Unknown,
            Self::Incoming(_) => Self::Made,
            _ => self,
        }
    }

    /// Whether later steps could make an entry value of it again.
    pub fn may_be_undone(self) -> bool {
        matches!(self, Self::Unknown | Self::Altered | Self::Sum(Baseline::Entry(_), _)) && self.as_entry().is_none()
    }

    /// What is known of a value that is either of two.
    pub fn join(self, other: Self, labels: &mut Labels) -> Self {
        match (self, other) {
            _ if self == other => self,
            (Self::Label(first, these), Self::Label(second, those)) => {
                Self::Label(first.max(second), labels.union(these, those))
            }
            _ if self.may_be_undone() || other.may_be_undone() => Self::Unknown,
            _ => Self::Made,
        }
    }
}

/// An address on the stack. Its base is [`Baseline::Frame`] or [`Baseline::Floating`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Position {
    pub base: Baseline,
    pub offset: i32,
}

impl Position {
    pub fn plus(self, amount: i32) -> Position {
        Position { offset: (self.offset + amount).clamp(-2 * (REACH as i32), 2 * REACH as i32), ..self }
    }

    pub fn is_below(self, other: Position) -> bool {
        self.base == other.base && self.offset < other.offset
    }
}

/// A place on the stack whose contents are known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct StackSlot {
    pub position: Position,
    pub size: u8,
    pub value: AbstractValue,
    /// It has given a register its entry value back on some path, so the function may use the place for something else.
    pub is_spent: bool,
}

#[derive(Clone, Debug)]
pub(super) struct State {
    /// The stack pointer is always a [`Position`].
    pub values: [AbstractValue; Reg::COUNT],
    /// Oldest first.
    pub slots: Vec<StackSlot>,
    /// Those whose entry value has gone where the analysis cannot follow, and so may come back from there.
    pub escaped: RegSet,
    /// Those that have got their entry value back on some path.
    pub restored: RegSet,
    /// For each register, the step that took its entry value. For the stack pointer, the step that set it afloat.
    pub culprits: [StepId; Reg::COUNT],
    /// The step that last moved the stack pointer from where it was at the entry.
    pub opener: StepId,
    /// Whether [`Baseline::Floating`] is a multiple of 16.
    pub is_floating_aligned: bool,
    /// If [`Baseline::Floating`] was made by rounding down, the offset from the frame that it lies at or below.
    pub ceiling: Option<i32>,
    /// Those that were last popped while the slot with their entry value was still further up.
    pub popped_early: RegSet,
    /// Another module's helper has run, so a scratch register that looks intact may not be.
    pub has_called_privately: bool,
    /// The path has met a shallower one. Only the walk of [`deepest`](super::deepest) goes on from there.
    pub has_forked: bool,
    /// A callee may have taken arguments off the stack, so the stack pointer is only right if the function balances.
    pub is_assumed: bool,
    /// The path has gone through a table, whose entries may not all be meant for that jump.
    pub is_speculative: bool,
    pub is_outermost: bool,
}

impl State {
    pub fn at_entry(convention: Convention) -> Self {
        let mut values = [AbstractValue::Unknown; Reg::COUNT];
        for reg in RegSet::ALL.without(RegSet::of(Reg::RETURN)) {
            values[reg.index()] = AbstractValue::entry(reg);
        }
        let word = convention.word();
        values[Reg::SP.index()] = AbstractValue::Sum(Baseline::Frame, -word);
        let position = Position { base: Baseline::Frame, offset: -word };
        State {
            values,
            slots: vec![StackSlot {
                position,
                size: word as u8,
                value: AbstractValue::entry(Reg::RETURN),
                is_spent: false,
            }],
            escaped: RegSet::NONE,
            restored: RegSet::NONE,
            culprits: Default::default(),
            opener: StepId::default(),
            is_floating_aligned: false,
            ceiling: None,
            popped_early: RegSet::NONE,
            has_called_privately: false,
            has_forked: false,
            is_assumed: false,
            is_speculative: false,
            is_outermost: false,
        }
    }

    #[inline(always)]
    pub fn value(&self, reg: Reg) -> AbstractValue {
        self.values[reg.index()]
    }

    #[inline(always)]
    pub fn is_intact(&self, reg: Reg) -> bool {
        matches!(self.value(reg), AbstractValue::Sum(Baseline::Entry(owner), 0) if owner.index() == reg.index())
    }

    /// Whether the register surely lacks its entry value, on some path.
    pub fn is_spoiled(&self, reg: Reg) -> bool {
        !self.is_intact(reg) && self.value(reg) != AbstractValue::Unknown && !self.escaped.contains(reg)
    }

    /// Whether the register's entry value can be nowhere but in the register itself.
    pub fn is_unsaved(&self, reg: Reg) -> bool {
        let holds =
            |value: AbstractValue| matches!(value, AbstractValue::Sum(Baseline::Entry(owner), _) if owner == reg);
        self.value(reg) != AbstractValue::Unknown
            && !self.escaped.contains(reg)
            && !RegSet::ALL.without(RegSet::of(reg)).any(|other| holds(self.value(other)))
            && !self.slots.iter().any(|slot| holds(slot.value))
    }

    /// Whether the register lacks its entry value on some path, and no load could bring that back.
    pub fn is_lost(&self, reg: Reg) -> bool {
        !self.is_intact(reg) && self.is_unsaved(reg)
    }

    #[inline(always)]
    pub fn sp(&self) -> Position {
        self.value(Reg::SP).as_stack().unwrap_or(Position { base: Baseline::Floating, offset: 0 })
    }

    pub fn slot_at(&self, position: Position) -> Option<&StackSlot> {
        self.slots.iter().find(|slot| slot.position == position)
    }

    /// Whether the register's entry value is on the stack.
    pub fn has_in_slot(&self, reg: Reg) -> bool {
        self.slots.iter().any(|slot| slot.value == AbstractValue::entry(reg))
    }

    /// Where the stack pointer is only assumed, a register that could set it right again, so that no return would tell.
    pub fn anchor(&self) -> Option<Reg> {
        let holds_frame = |reg: &Reg| matches!(self.value(*reg), AbstractValue::Sum(Baseline::Frame, _));
        if !self.is_assumed {
            return None;
        }
        // Only in 32-bit code do callees take arguments off, and only its saved registers outlast them.
        Some(Reg::BP).filter(holds_frame).or_else(|| Convention::I386.saved().find(holds_frame))
    }

    /// Whether a `ret` would go to the caller.
    pub fn has_return_address_on_top(&self) -> bool {
        self.slot_at(self.sp()).is_some_and(|slot| slot.value == AbstractValue::entry(Reg::RETURN))
    }

    /// Notes that a copy of `value` is no longer followed.
    #[inline(always)]
    pub fn let_escape(&mut self, value: AbstractValue) {
        if let AbstractValue::Sum(Baseline::Entry(reg), _) = value {
            self.escaped.insert(reg);
        }
    }

    /// Like [`State::let_escape`], but not for a copy that has served its turn.
    pub fn lose_copy(&mut self, value: AbstractValue) {
        if !value.as_entry().is_some_and(|reg| self.is_intact(reg) && self.restored.contains(reg)) {
            self.let_escape(value);
        }
    }

    /// A slot that is still in use may yet bring its value back.
    pub fn lose_slot(&mut self, slot: StackSlot) {
        match slot.value.as_entry() {
            Some(reg) if self.is_intact(reg) && slot.position.is_below(self.sp()) => {}
            _ => self.let_escape(slot.value),
        }
    }

    /// Frees [`Baseline::Floating`] to stand for another address.
    pub fn forget_floating(&mut self) {
        let is_floating = |value: AbstractValue| matches!(value, AbstractValue::Sum(Baseline::Floating, _));
        for slot in std::mem::take(&mut self.slots) {
            match slot.position.base {
                Baseline::Floating => self.lose_slot(slot),
                _ if is_floating(slot.value) => {}
                _ => self.slots.push(slot),
            }
        }
        for value in self.values.iter_mut().filter(|value| is_floating(**value)) {
            *value = AbstractValue::Made;
        }
        (self.is_floating_aligned, self.ceiling) = (false, None);
    }

    /// Gives the stack pointer a value that nothing else is measured from.
    pub fn set_afloat(&mut self, culprit: StepId) {
        let sp = self.sp();
        if sp.base == Baseline::Frame {
            self.culprits[Reg::SP.index()] = culprit;
        }
        for slot in self.slots.extract_if(.., |slot| slot.position.is_below(sp)).collect::<Vec<_>>() {
            self.lose_slot(slot);
        }
        self.forget_floating();
        self.values[Reg::SP.index()] = AbstractValue::Sum(Baseline::Floating, 0);
    }

    /// Keeps only what also holds in `other`, where the two meet at `step`. Tells whether that changed anything.
    pub fn join(&mut self, mut other: State, step: StepId, labels: &mut Labels) -> bool {
        let before = self.clone();
        if self.sp() != other.sp() {
            self.set_afloat(step);
            other.set_afloat(step);
        }
        for slot in std::mem::take(&mut self.slots) {
            let twin = other.slots.iter().position(|twin| (twin.position, twin.size) == (slot.position, slot.size));
            let twin = twin.map(|index| other.slots.remove(index));
            let is_spent = slot.is_spent || twin.is_some_and(|twin| twin.is_spent);
            let twin = twin.map_or(AbstractValue::Made, |twin| twin.value);
            let value = slot.value.join(twin, labels);
            if slot.value != twin {
                self.lose_slot(slot);
                other.lose_slot(StackSlot { value: twin, ..slot });
            }
            if value != AbstractValue::Made {
                self.slots.push(StackSlot { value, is_spent, ..slot });
            }
        }
        for slot in std::mem::take(&mut other.slots) {
            other.lose_slot(slot);
        }
        let mut values = self.values;
        for reg in RegSet::ALL {
            if self.value(reg) != other.value(reg) {
                values[reg.index()] = self.join_register(&mut other, reg, labels);
            }
        }
        self.values = values;
        self.escaped = self.escaped.or(other.escaped);
        self.restored = self.restored.or(other.restored);
        self.is_floating_aligned &= other.is_floating_aligned;
        self.ceiling = self.ceiling.zip(other.ceiling).map(|(mine, theirs)| mine.max(theirs));
        self.popped_early = self.popped_early.and(other.popped_early);
        self.has_called_privately |= other.has_called_privately;
        self.has_forked |= other.has_forked;
        self.is_assumed |= other.is_assumed;
        self.is_speculative &= other.is_speculative;
        self.is_outermost |= other.is_outermost;
        !self.knows_the_same_as(&before)
    }

    fn join_register(&mut self, other: &mut State, reg: Reg, labels: &mut Labels) -> AbstractValue {
        let (mine, theirs) = (self.value(reg), other.value(reg));
        for (state, value) in [(&mut *self, mine), (&mut *other, theirs)] {
            if value.as_entry().is_some_and(|owner| owner != reg) {
                state.lose_copy(value);
            }
        }
        if self.is_intact(reg) {
            self.culprits[reg.index()] = other.culprits[reg.index()];
        }
        // A register that is changed under one condition and restored under the same only looks spoiled.
        let is_restored = |state: &State| state.is_intact(reg) && state.restored.contains(reg);
        if is_restored(self) || is_restored(other) { AbstractValue::Unknown } else { mine.join(theirs, labels) }
    }

    /// Whether the two differ only in whom they blame.
    pub fn knows_the_same_as(&self, other: &State) -> bool {
        let rest = |it: &State| {
            let flags = [
                it.is_floating_aligned,
                it.has_called_privately,
                it.has_forked,
                it.is_assumed,
                it.is_speculative,
                it.is_outermost,
            ];
            ([it.escaped, it.restored, it.popped_early], it.ceiling, flags)
        };
        self.values == other.values && self.slots == other.slots && rest(self) == rest(other)
    }
}
