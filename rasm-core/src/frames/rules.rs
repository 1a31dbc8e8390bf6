//! How to get from one instruction to the caller, in no format's terms.
//!
//! Where there are several ways, all are kept. Shared code then keeps those that hold for each of its functions, and a
//! format takes the one that it can express.

use super::machine::{Convention, Reg, RegSet};
use super::state::{AbstractValue, Baseline, Position, State};
use super::step::StepId;

/// A register's value plus a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Offset {
    pub from: Reg,
    pub by: i32,
}

/// The ways to the frame's address, which is the caller's stack pointer. There is at least one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct FrameAddress {
    pub above_sp: Option<i32>,
    pub in_register: Option<Offset>,
    /// The word at this address, plus a number.
    pub in_memory: Option<(Offset, i32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Home {
    /// This far from the frame's address.
    Frame(i32),
    At(Offset),
}

/// Where the caller's value of a register is. With no way at all, the function has destroyed it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Kept {
    pub in_place: bool,
    pub in_memory: Option<Home>,
    pub in_register: Option<Reg>,
    /// It has come back from memory, which the function may now use for something else.
    pub is_reloaded: bool,
}

impl Kept {
    const IN_PLACE: Kept = Kept { in_place: true, in_memory: None, in_register: None, is_reloaded: false };

    pub fn is_destroyed(self) -> bool {
        self == Kept::default()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Rules {
    pub frame: FrameAddress,
    /// The return address, and the registers that are not simply in place, in order.
    pub kept: Vec<(Reg, Kept)>,
}

/// Why there are no rules for an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Obstacle {
    StackPointer,
    Register(Reg),
    /// Two functions share the code, and have different frames.
    Shared,
    Unbalanced,
    Far,
    /// It may be entered by other means than a call.
    Uncalled,
    Opaque,
    Unreached,
    /// The rules are known, but the format has no way to say them.
    Inexpressible,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Gap {
    pub cause: Obstacle,
    pub at: StepId,
}

/// Which registers the rules of one walk speak of.
#[derive(Clone, Copy)]
pub(super) struct Duties {
    /// The callers need these back, so there are no rules while one is out of reach.
    pub needed: RegSet,
    /// These are given where they are known.
    pub described: RegSet,
}

impl Rules {
    /// Replaces the rules with those that `state` gives before the step `id`.
    pub fn derive(&mut self, state: &State, id: StepId, duties: Duties, convention: Convention) -> Result<(), Gap> {
        self.frame = frame_address(state);
        let sp = state.sp();
        if self.frame == FrameAddress::default() {
            return Err(Gap { cause: Obstacle::StackPointer, at: state.culprits[Reg::SP.index()] });
        }
        self.kept.clear();
        let (mut homes, mut spent) = ([None; Reg::COUNT], RegSet::NONE);
        for slot in &state.slots {
            // A slot that has been popped is of no more use.
            if let Some(reg) =
                slot.value.as_entry().filter(|&reg| !(state.is_intact(reg) && slot.position.is_below(sp)))
                && homes[reg.index()].is_none()
            {
                homes[reg.index()] = home(state, slot.position);
                spent.extend(slot.is_spent.then_some(reg));
            }
        }
        for reg in duties.described.or(RegSet::of(Reg::RETURN)) {
            let (value, in_place, in_memory) = (AbstractValue::entry(reg), state.is_intact(reg), homes[reg.index()]);
            let mut copies = if in_place || in_memory.is_some() { RegSet::NONE } else { RegSet::GENERAL };
            let in_register = copies.find(|&copy| state.value(copy) == value);
            let is_reloaded = in_place && in_memory.is_some() && spent.contains(reg);
            let kept = Kept { in_place, in_memory, in_register, is_reloaded };
            match kept.is_destroyed() {
                true if reg == Reg::RETURN => return Err(Gap { cause: Obstacle::Register(reg), at: id }),
                true if duties.needed.contains(reg) => {
                    return Err(Gap { cause: Obstacle::Register(reg), at: state.culprits[reg.index()] });
                }
                true if !convention.saved().contains(reg) => {}
                false if in_place && (in_memory.is_none() || !convention.saved().contains(reg)) => {}
                _ => self.kept.push((reg, kept)),
            }
        }
        Ok(())
    }

    pub fn kept(&self, reg: Reg) -> Kept {
        self.kept.iter().find(|kept| kept.0 == reg).map_or(Kept::IN_PLACE, |kept| kept.1)
    }

    /// The rules that hold wherever either of two does, if they are enough.
    pub fn common(&self, other: &Rules, convention: Convention) -> Option<Rules> {
        fn both<T: PartialEq>(first: Option<T>, second: Option<T>) -> Option<T> {
            if first == second { first } else { None }
        }
        let frame = FrameAddress {
            above_sp: both(self.frame.above_sp, other.frame.above_sp),
            in_register: both(self.frame.in_register, other.frame.in_register),
            in_memory: both(self.frame.in_memory, other.frame.in_memory),
        };
        let mut rules = Rules { frame, kept: Vec::new() };
        for reg in self.kept.iter().chain(&other.kept).map(|kept| kept.0).collect::<RegSet>() {
            let (mine, theirs) = (self.kept(reg), other.kept(reg));
            let (in_place, in_memory) = (mine.in_place && theirs.in_place, both(mine.in_memory, theirs.in_memory));
            let is_reloaded = in_place && in_memory.is_some() && (mine.is_reloaded || theirs.is_reloaded);
            let shared =
                Kept { in_place, in_memory, in_register: both(mine.in_register, theirs.in_register), is_reloaded };
            // No caller counts on a register that its callee destroys.
            let kept = match (mine.is_destroyed(), theirs.is_destroyed()) {
                (true, _) => theirs,
                (_, true) => mine,
                _ if !shared.is_destroyed() => shared,
                _ if reg == Reg::RETURN || convention.saved().contains(reg) => return None,
                _ => Kept::IN_PLACE,
            };
            rules.kept.extend((kept != Kept::IN_PLACE).then_some((reg, kept)));
        }
        (frame != FrameAddress::default()).then_some(rules)
    }
}

fn frame_address(state: &State) -> FrameAddress {
    let from = |reg: Reg| match state.value(reg) {
        AbstractValue::Sum(Baseline::Frame, offset) => Some(Offset { from: reg, by: -offset }),
        _ => None,
    };
    let frame_pointer = from(Reg::BP);
    if let Some(Offset { by, .. }) = from(Reg::SP) {
        return match state.anchor() {
            Some(anchor) => FrameAddress { above_sp: None, in_register: from(anchor), in_memory: None },
            None => FrameAddress { above_sp: Some(by), in_register: frame_pointer, in_memory: None },
        };
    }
    // Windows cannot name `rax`, which comes first. Later registers also tend to keep their values longer.
    let in_register = frame_pointer.or_else(|| RegSet::GENERAL.filter_map(from).last());
    let in_memory = state.slots.iter().find_map(|slot| match (slot.value, slot.position.base) {
        (AbstractValue::Sum(Baseline::Frame, offset), Baseline::Floating) => {
            Some((floating(state, slot.position)?, -offset))
        }
        _ => None,
    });
    FrameAddress { above_sp: None, in_register, in_memory }
}

fn home(state: &State, position: Position) -> Option<Home> {
    if position.base == Baseline::Frame {
        Some(Home::Frame(position.offset))
    } else {
        floating(state, position).map(Home::At)
    }
}

/// A floating position, measured from a register.
fn floating(state: &State, position: Position) -> Option<Offset> {
    [Reg::SP, Reg::BP].into_iter().find_map(|from| {
        let held = state.value(from).as_stack().filter(|held| held.base == Baseline::Floating)?;
        Some(Offset { from, by: position.offset - held.offset })
    })
}
