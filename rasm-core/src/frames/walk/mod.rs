//! Follows the flow from one entry, until the state at the start of each block is settled.
//!
//! Every entry has a walk of its own, so code that two functions share is seen once for each. A call does not go into
//! its callee. It applies the summary of the callee's own walk, and this walk waits until there is one.

mod block_end;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use self::block_end::BlockEnd;
use super::code::Code;
use super::deepest::{self, Choice};
use super::execute::Execution;
use super::labels::Labels;
use super::machine::{Reg, RegSet};
use super::map::Map;
use super::state::{AbstractValue, Baseline, Position, State};
use super::step::{Action, StepFlow, StepId};
use super::summary::CalleeSummary;

/// Where a subroutine starts, and the addresses that it is given to jump to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct EntryPoint {
    pub start: StepId,
    pub arguments: Vec<(Reg, AbstractValue)>,
}

/// What all walks share.
pub(super) struct World<'w> {
    pub code: &'w Code,
    pub labels: Labels,
    /// `None` while the entry's walk is under way.
    pub summaries: Map<EntryPoint, Option<Rc<CalleeSummary>>>,
    /// Steps taken so far, for the budget.
    pub work: usize,
}

impl World<'_> {
    pub fn execution<'e>(&'e mut self, id: StepId, state: &'e mut State) -> Execution<'e> {
        Execution { state, labels: &mut self.labels, convention: self.code.convention, id, step: &self.code[id] }
    }

    /// Takes `state` through all of a step but its flow.
    #[inline(always)]
    pub fn execute(&mut self, id: StepId, state: &mut State) {
        if !matches!(self.code[id].action, Action::Nothing) {
            self.execution(id, state).run();
        }
    }

    /// The summary of a call of `start`, which is `None` for a recursive one. The error is the entry to walk first.
    fn summary(&self, start: StepId, state: &State) -> Result<Option<Rc<CalleeSummary>>, EntryPoint> {
        let mut entry = EntryPoint { start, arguments: Vec::new() };
        loop {
            let Some(found) = self.summaries.get(&entry) else { return Err(entry) };
            let given: RegSet = entry.arguments.iter().map(|argument| argument.0).collect();
            let wanted = found.as_ref().map_or(RegSet::NONE, |summary| summary.jumps_through.without(given));
            let count = entry.arguments.len();
            entry.arguments.extend(
                wanted.map(|reg| (reg, state.value(reg))).filter(|it| matches!(it.1, AbstractValue::Label(..))),
            );
            if entry.arguments.len() == count {
                return Ok(found.clone());
            }
        }
    }
}

/// How a path ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    /// Back to the caller.
    Return,
    /// To another module's function, which will return to the caller.
    TailCall,
    /// To an unknown address, with nothing on the stack. It may be a tail call too.
    IndirectTailCall,
    /// To an unknown place, with the frame still there.
    Unfollowed,
    /// A return with this many bytes too many on the stack.
    Unbalanced(i32),
    /// A return with the stack pointer or the return address unknown.
    Lost,
    Far,
    Opaque,
    End,
}

#[derive(Clone, Debug)]
pub(super) struct Exit {
    pub at: StepId,
    pub ending: Ending,
    /// After a return, and before anything else.
    pub state: State,
}

/// A call that a block ends in.
#[derive(Debug)]
pub(super) struct CallSite {
    pub during: State,
    /// Where the callee's frame is, with the summary of each that it may be. `None` stands for another module's.
    pub frame: Position,
    pub callees: Vec<Option<Rc<CalleeSummary>>>,
    pub direction_set_by: Option<StepId>,
    /// A callee that is not followed expects the convention to be kept.
    pub is_conventional: bool,
}

/// What running through a block came to.
#[derive(Debug, Default)]
pub(super) struct BlockOutcome {
    pub last: StepId,
    pub successors: Vec<StepId>,
    pub exits: Vec<Exit>,
    pub call: Option<Box<CallSite>>,
    /// A jump to a function in this module, whose summary stands in for it.
    pub tail_callee: Option<Rc<CalleeSummary>>,
    pub jumps_through: RegSet,
}

#[derive(Debug)]
pub(super) struct BasicBlock {
    pub state: State,
    /// The block that the state came from, while there is only one.
    source: Option<StepId>,
    pub outcome: BlockOutcome,
}

pub(super) struct Walk {
    pub start: StepId,
    /// By their first steps.
    pub blocks: Map<StepId, BasicBlock>,
    /// Those whose entry values meet a label's address at a join, and so may be addresses to jump to as well.
    pub mixed_with_labels: RegSet,
    /// Those that hold a label's address on only some paths, so that a call through one may stay in this module.
    sometimes_labels: RegSet,
    pub depths: DepthConflict,
    pending: BinaryHeap<Reverse<StepId>>,
    /// The states after calls that may never return, each with the block that its call ends.
    postponed: Edges,
    /// Those of them whose calls are taken not to return, as long as every exit bears that out.
    dismissed: Edges,
}

/// What a walk does, and has done, where paths meet with different depths of the stack.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum DepthConflict {
    Agreed,
    /// It has set the stack pointer afloat.
    Differed,
    /// It follows the [`deepest`] path.
    Deepest,
    GivenUp,
}

pub(super) enum WalkProgress {
    Done,
    Needs(EntryPoint),
    OutOfBudget,
}

/// The edges out of a block, before they are joined into their targets.
type Edges = Vec<(StepId, State)>;

impl Walk {
    pub fn new(start: StepId, state: State) -> Self {
        let mut blocks = Map::default();
        blocks.add(start, BasicBlock { state, source: None, outcome: BlockOutcome::default() });
        Walk {
            start,
            blocks,
            mixed_with_labels: RegSet::NONE,
            sometimes_labels: RegSet::NONE,
            depths: DepthConflict::Agreed,
            pending: BinaryHeap::from([Reverse(start)]),
            postponed: Vec::new(),
            dismissed: Vec::new(),
        }
    }

    pub fn exits(&self) -> impl Iterator<Item = &Exit> {
        self.blocks.entries.iter().flat_map(|(_, block)| &block.outcome.exits)
    }

    pub fn has_exit(&self, test: fn(&Exit) -> bool) -> bool {
        self.exits().any(test)
    }

    fn block(&mut self, start: StepId) -> &mut BasicBlock {
        let position = self.blocks.position(&start).expect("only a block that is there has edges or is pending");
        &mut self.blocks.entries[position].1
    }

    pub fn resume(&mut self, world: &mut World<'_>, budget: usize) -> WalkProgress {
        while world.work + world.labels.work < budget {
            if self.depths == DepthConflict::GivenUp {
                return WalkProgress::Done;
            } else if let Some(Reverse(start)) = self.pending.pop() {
                if self.pending.peek() == Some(&Reverse(start)) {
                    continue;
                }
                if let Err(entry) = self.run(start, world) {
                    self.pending.push(Reverse(start));
                    return WalkProgress::Needs(entry);
                }
            } else if !self.postponed.is_empty() {
                for (source, state) in std::mem::take(&mut self.postponed) {
                    self.return_if_plausible(source, state, world);
                }
            } else if !self.dismissed.is_empty() && self.has_exit(Exit::is_doubtful) {
                world.work += self.blocks.entries.len();
                for (source, state) in std::mem::take(&mut self.dismissed) {
                    self.go_on_after(source, state, world);
                }
            } else {
                return WalkProgress::Done;
            }
        }
        WalkProgress::OutOfBudget
    }

    fn run(&mut self, start: StepId, world: &mut World<'_>) -> Result<(), EntryPoint> {
        let (code, mut state, mut id) = (world.code, self.block(start).state.clone(), start);
        state.is_outermost |= code[start].is_outermost;
        let mut edges = Edges::new();
        for &other in code.detours.get(&start).map_or(&[][..], Vec::as_slice) {
            edges.push((other, State { is_speculative: true, ..state.clone() }));
        }
        loop {
            world.execute(id, &mut state);
            if !matches!(code[id].flow, StepFlow::Next) || code.ways[id.next().index()].any() {
                break;
            }
            id = id.next();
        }
        world.work += id.index() - start.index() + 1;

        let mut end =
            BlockEnd { walk: self, world, start, edges, outcome: BlockOutcome { last: id, ..BlockOutcome::default() } };
        end.follow(state)?;
        let BlockEnd { edges, mut outcome, .. } = end;
        outcome.successors = edges.iter().map(|edge| edge.0).collect();
        self.block(start).outcome = outcome;
        for (target, state) in edges {
            self.enter(target, start, state, world);
        }
        Ok(())
    }

    fn enter(&mut self, target: StepId, source: StepId, mut state: State, world: &mut World<'_>) {
        /// A join takes about as long as this many steps.
        const COST: usize = 4;
        world.work += COST;
        let has_changed = match self.blocks.position(&target).map(|position| &mut self.blocks.entries[position].1) {
            Some(block) if block.source == Some(source) => {
                !std::mem::replace(&mut block.state, state).knows_the_same_as(&block.state)
            }
            Some(block)
                if block.state.sp() != state.sp()
                    && matches!(self.depths, DepthConflict::Deepest | DepthConflict::GivenUp) =>
            {
                block.source = None;
                let choice = deepest::choose(&block.state, &mut state, source, target);
                match choice {
                    Choice::Keep => {}
                    Choice::Replace => block.state = state,
                    Choice::GiveUp => self.depths = DepthConflict::GivenUp,
                }
                matches!(choice, Choice::Replace)
            }
            Some(block) => {
                block.source = None;
                if block.state.sp() != state.sp() {
                    self.depths = DepthConflict::Differed;
                }
                for reg in RegSet::GENERAL {
                    if let (AbstractValue::Label(..), other) | (other, AbstractValue::Label(..)) =
                        (block.state.value(reg), state.value(reg))
                    {
                        self.mixed_with_labels.extend(other.as_entry());
                        self.sometimes_labels.extend((!matches!(other, AbstractValue::Label(..))).then_some(reg));
                    }
                }
                block.state.join(state, target, &mut world.labels)
            }
            None => {
                self.blocks.add(target, BasicBlock { state, source: Some(source), outcome: BlockOutcome::default() });
                true
            }
        };
        if has_changed {
            self.pending.push(Reverse(target));
        }
    }

    /// Goes on after a call, unless other paths come there with another depth: then it is one like `abort`.
    ///
    /// Or else the depth really varies. That takes a copy of the stack pointer to undo, or shows at a return.
    fn return_if_plausible(&mut self, source: StepId, mut state: State, world: &mut World<'_>) {
        let (code, call) = (world.code, self.block(source).outcome.last);
        let following = code.after_padding(call.next());
        let other = self.blocks.get(&following).filter(|block| block.source != Some(source));
        if other.is_none() && code.may_start_callback(following) {
            // Whichever of the two returns properly is found when the ways to that label are tried.
            return self.block(source).outcome.exits.push(Exit { at: call, ending: Ending::Unfollowed, state });
        }
        // Nor is a register proved to be lost, if it is only on the way to such a call.
        for reg in other.map_or(RegSet::NONE, |_| code.convention.saved()) {
            if state.is_spoiled(reg) && other.is_some_and(|it| it.state.is_intact(reg)) && !state.has_in_slot(reg) {
                state.values[reg.index()] = AbstractValue::Unknown;
            }
        }
        let has_only_sp = |state: &State| {
            let values = state.values.iter().chain(state.slots.iter().map(|slot| &slot.value));
            state.sp().base == Baseline::Frame && values.filter(|value| value.as_stack().is_some()).count() == 1
        };
        if has_only_sp(&state)
            && other.is_some_and(|block| block.state.sp().base == Baseline::Frame && block.state.sp() != state.sp())
        {
            self.dismissed.push((source, state));
        } else {
            self.go_on_after(source, state, world);
        }
    }

    fn go_on_after(&mut self, source: StepId, state: State, world: &mut World<'_>) {
        let next = self.block(source).outcome.last.next();
        self.block(source).outcome.successors.push(next);
        self.enter(next, source, state, world);
    }
}
