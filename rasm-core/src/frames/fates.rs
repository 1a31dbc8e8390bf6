//! Where each block of a settled walk leads.
//!
//! A walk starts from the idea that its entry is called, and may take a table's word or the convention's on the way.
//! The function's returns put all that to the test. Code that leads only to a return that fails it gets no rules.

use super::machine::Reg;
use super::rules::{Gap, Obstacle};
use super::state::Baseline;
use super::walk::{Ending, Exit, Walk};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    /// To an exit that bears the depth of the stack out.
    Confirmed,
    Doubted(Gap),
    /// Only to exits that tell nothing.
    Untested,
    /// To no exit at all.
    Endless,
}

impl Exit {
    pub fn is_doubtful(&self) -> bool {
        self.doubt().is_some()
    }

    /// Why this exit casts doubt on the way to it.
    pub fn doubt(&self) -> Option<Gap> {
        let (sp, at) = (self.state.sp(), self.at);
        match self.ending {
            _ if self.state.is_outermost => None,
            Ending::Unbalanced(_) => Some(Gap { cause: Obstacle::Unbalanced, at }),
            Ending::Unfollowed if sp.base == Baseline::Frame && sp.offset >= 0 => {
                Some(Gap { cause: Obstacle::Unbalanced, at })
            }
            Ending::Lost if sp.base == Baseline::Frame => Some(Gap { cause: Obstacle::Register(Reg::RETURN), at }),
            Ending::Lost => Some(Gap { cause: Obstacle::StackPointer, at: self.state.culprits[Reg::SP.index()] }),
            Ending::Far => Some(Gap { cause: Obstacle::Far, at }),
            _ => None,
        }
    }
}

/// One for each block. A return outweighs a doubtful exit, which outweighs a tail call, and that any other.
pub(super) fn of_blocks(walk: &Walk) -> Vec<Fate> {
    let blocks = &walk.blocks;
    let count = blocks.entries.len();
    if !walk.has_exit(Exit::is_doubtful) && !blocks.entries.iter().any(|(_, block)| block.state.is_assumed) {
        return vec![Fate::Confirmed; count];
    }
    let (mut predecessors, mut by_weight) = (vec![Vec::new(); count], [const { Vec::new() }; 4]);
    for (position, (_, block)) in blocks.entries.iter().enumerate() {
        for successor in block.outcome.successors.iter().filter_map(|successor| blocks.position(successor)) {
            predecessors[successor].push(position);
        }
        for exit in &block.outcome.exits {
            let (weight, fate) = match (exit.ending, exit.doubt()) {
                (Ending::Return, _) => (3, Fate::Confirmed),
                (_, Some(gap)) => (2, Fate::Doubted(gap)),
                (Ending::TailCall | Ending::IndirectTailCall, _) => (1, Fate::Confirmed),
                _ => (0, Fate::Untested),
            };
            by_weight[weight].push((position, fate));
        }
    }
    // The weightiest are last on the stack, so all that leads to them is found first.
    let (mut pending, mut fates) = (by_weight.concat(), vec![Fate::Endless; count]);
    while let Some((position, fate)) = pending.pop() {
        if fates[position] == Fate::Endless {
            fates[position] = fate;
            for &before in &predecessors[position] {
                pending.push((before, fate));
            }
        }
    }
    fates
}
