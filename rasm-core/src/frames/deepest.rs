//! A second look at a function whose paths meet with different depths of the stack, as they do when a `pop` is missing.
//!
//! The first walk gives up the stack pointer there. This one goes on with the deeper path, and round a loop only once.
//! What then leaves too much on the stack leaves at least as much on the real path, provided that nothing later could
//! make up for it. So it gives up at whatever might: a loop that pops, or a second meeting of different depths.

use super::state::State;
use super::step::StepId;

pub(super) enum Choice {
    Keep,
    Replace,
    GiveUp,
}

/// Chooses between the state that a block has and a new one with another depth, which comes from the block `source`.
pub(super) fn choose(old: &State, new: &mut State, source: StepId, target: StepId) -> Choice {
    let (is_deeper, is_shallower) = (new.sp().is_below(old.sp()), old.sp().is_below(new.sp()));
    match (target <= source, is_deeper, is_shallower) {
        (true, true, _) => Choice::Keep,
        (false, true, _) if !old.has_forked => {
            new.has_forked = true;
            Choice::Replace
        }
        (false, _, true) if !new.has_forked && old.has_forked => Choice::Keep,
        (false, _, true) if !new.has_forked => {
            *new = State { has_forked: true, ..old.clone() };
            Choice::Replace
        }
        _ => Choice::GiveUp,
    }
}
