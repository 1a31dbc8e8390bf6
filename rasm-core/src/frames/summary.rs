//! What a call does to its caller's state: by the callee's summary, or by the convention for another module's.

use super::execute::{Execution, altered};
use super::machine::{Convention, Reg, RegSet};
use super::map::Map;
use super::state::{AbstractValue, Baseline, Position, State};
use super::step::StepId;

/// The effects of a subroutine, measured from its own entry.
#[derive(Debug, Default)]
pub(super) struct CalleeSummary {
    /// The state once it has returned. `None`: it never does.
    pub exit: Option<State>,
    /// Some path leaves it in a way that was not followed.
    pub is_vague: bool,
    /// It is no function, but would return properly if it were entered with the stack pointer here.
    pub closes_at: Option<Position>,
    /// The offsets and sizes of what it writes in its caller's frame.
    pub stores: Map<(i32, u8)>,
    /// It jumps to addresses that its caller gives it in these registers.
    pub jumps_through: RegSet,
    /// A call to another module for each remainder, modulo 16, of the stack pointer's offset from the frame.
    pub calls_out: [Option<StepId>; 16],
}

impl CalleeSummary {
    pub fn note_call_out(&mut self, offset: i32, call: StepId) {
        self.calls_out[(offset & 15) as usize].get_or_insert(call);
    }

    /// Counts as its own what a callee does, whose frame lies at this offset from its own.
    pub fn take_over(&mut self, callee: &CalleeSummary, frame: i32) {
        for (offset, call) in callee.calls_out.iter().enumerate() {
            if let Some(call) = call {
                self.note_call_out(frame + offset as i32, *call);
            }
        }
        for &((offset, size), ()) in &callee.stores.entries {
            let own = Position { base: Baseline::Frame, offset: frame }.plus(offset).offset;
            if own >= 0 {
                self.stores.add((own, size), ());
            }
        }
    }
}

impl Execution<'_> {
    /// Applies what the convention lets a callee do.
    pub fn call_outside(&mut self) {
        self.lend_stack();
        if self.convention == Convention::Microsoft {
            self.lend_home_space();
        }
        for reg in self.convention.scratch() {
            self.state.lose_copy(self.state.value(reg));
            self.set(reg, AbstractValue::Made);
        }
        self.set(Reg::DIRECTION, AbstractValue::entry(Reg::DIRECTION));
        self.set(Reg::UPPER_HALVES, AbstractValue::Unknown);
        // `stdcall` takes its arguments off the stack, and so does a function that returns a structure.
        self.state.is_assumed |= self.convention.word() == 4;
    }

    /// Like [`Execution::call_outside`], for a helper that follows no convention.
    pub fn call_private_helper(&mut self) {
        self.lend_stack();
        self.set(Reg::UPPER_HALVES, AbstractValue::Unknown);
        self.doubt_scratch();
    }

    /// A private helper may change any scratch register but those that its callers cannot do without.
    ///
    /// One is the only way back to the frame. Whether another holds that for a caller further up is for it to say.
    fn doubt_scratch(&mut self) {
        let is_frame = |value: AbstractValue| matches!(value, AbstractValue::Sum(Baseline::Frame, _));
        let slots = self.state.slots.iter().map(|slot| slot.value);
        let ways_back = self.state.values.into_iter().chain(slots).filter(|&value| is_frame(value)).count();
        for reg in self.convention.scratch() {
            let value = self.state.value(reg);
            if !(self.state.is_intact(reg) || ways_back == 1 && is_frame(value)) {
                self.state.lose_copy(value);
                self.set(reg, AbstractValue::Made);
            }
        }
        self.state.has_called_privately = true;
    }

    /// Applies the summary of a callee whose frame is at `frame`.
    pub fn call_inside(&mut self, summary: &CalleeSummary, frame: Position) {
        let Some(exit) = &summary.exit else { return self.call_outside() };
        // Only the return address is sure to overwrite anything.
        let below = frame.plus(-self.convention.word());
        for index in 0..self.state.slots.len() {
            if self.state.slots[index].position.is_below(below) {
                self.state.lose_slot(self.state.slots[index]);
            }
        }
        self.lend_stack();
        let before = self.state.values;
        let lost: RegSet = match summary.is_vague {
            true => self.convention.saved().filter(|&reg| self.state.is_lost(reg)).collect(),
            false => RegSet::NONE,
        };
        for &((offset, size), ()) in &summary.stores.entries {
            self.overwrite(frame.plus(offset), size.into());
        }
        for reg in exit.escaped {
            let value = before[reg.index()];
            self.state.let_escape(if value.may_be_undone() && !self.state.has_in_slot(reg) {
                AbstractValue::entry(reg)
            } else {
                value
            });
        }
        for reg in RegSet::ALL.without(RegSet::of(Reg::SP)).without(RegSet::of(Reg::RETURN)) {
            let was_intact = self.state.is_intact(reg);
            let is_reset = matches!(reg, Reg::DIRECTION | Reg::UPPER_HALVES) && exit.restored.contains(reg);
            let value = match exit.value(reg) {
                value if is_reset => value,
                AbstractValue::Unknown if lost.contains(reg) => AbstractValue::Made,
                AbstractValue::Altered => altered(before[reg.index()]),
                AbstractValue::Incoming(offset) => {
                    self.load_slot(frame.plus(offset), if reg.is_vector() { 16 } else { self.convention.word() as u8 })
                }
                value => translate(value, &before, frame),
            };
            self.set(reg, value);
            if was_intact && !self.state.is_intact(reg) && !exit.is_intact(reg) {
                self.state.culprits[reg.index()] = exit.culprits[reg.index()];
            }
        }
        self.set(Reg::SP, translate(exit.value(Reg::SP), &before, frame));
        // A subroutine may push registers for its caller.
        let lowest = if exit.sp().base == Baseline::Frame { exit.sp().offset.min(0) } else { 0 };
        for slot in
            exit.slots.iter().filter(|slot| slot.position.base == Baseline::Frame && slot.position.offset >= lowest)
        {
            self.store(Some(frame.plus(slot.position.offset)), slot.size, translate(slot.value, &before, frame));
        }
        if exit.has_called_privately {
            self.doubt_scratch();
        }
        self.state.is_assumed |= exit.is_assumed;
        self.state.is_speculative |= exit.is_speculative;
    }

    /// A callee is free to use what lies below the stack pointer.
    fn lend_stack(&mut self) {
        let sp = self.state.sp();
        self.state.slots.retain(|slot| !slot.position.is_below(sp));
    }

    /// On Windows it is also free to use the four words above, so a copy there that has served its turn is gone.
    fn lend_home_space(&mut self) {
        let end = self.state.sp().plus(32);
        while let Some(index) = self.state.slots.iter().position(|slot| slot.is_spent && slot.position.is_below(end)) {
            let slot = self.state.slots.remove(index);
            self.state.let_escape(slot.value);
        }
    }
}

/// A callee's value in its caller's terms.
fn translate(value: AbstractValue, before: &[AbstractValue; Reg::COUNT], frame: Position) -> AbstractValue {
    match value {
        AbstractValue::Sum(Baseline::Entry(Reg::RETURN) | Baseline::Floating, _) | AbstractValue::Incoming(_) => {
            AbstractValue::Made
        }
        AbstractValue::Sum(Baseline::Entry(reg), offset) => before[reg.index()].plus(offset),
        AbstractValue::Sum(Baseline::Frame, offset) => AbstractValue::Sum(frame.base, frame.offset).plus(offset),
        AbstractValue::Altered => AbstractValue::Unknown,
        _ => value,
    }
}

/// What holds all through a call: an unwinder may look at the caller at any time while the callee runs.
pub(super) fn during_call(before: &State, after: &State) -> State {
    let mut during = before.clone();
    for reg in RegSet::ALL.without(RegSet::of(Reg::SP)) {
        if before.value(reg) != after.value(reg) {
            during.values[reg.index()] =
                if after.value(reg) == AbstractValue::Unknown { AbstractValue::Unknown } else { AbstractValue::Made };
            during.culprits[reg.index()] = after.culprits[reg.index()];
        }
    }
    during.slots.retain(|slot| after.slots.contains(slot) || slot.value == AbstractValue::entry(Reg::RETURN));
    during.escaped = after.escaped;
    during
}
