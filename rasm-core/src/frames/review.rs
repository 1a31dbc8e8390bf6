//! Draws the conclusions from a settled walk: the rules for each of its steps, and its summary.

use super::code::Code;
use super::fates::{self, Fate};
use super::machine::{Convention, Reg, RegSet};
use super::map::Map;
use super::rules::{Duties, Gap, Obstacle, Rules};
use super::state::{AbstractValue, Baseline, Position, State};
use super::step::{Action, Callee, StepFlow, StepId, Target};
use super::summary::CalleeSummary;
use super::verdicts::{Verdict, Verdicts};
use super::walk::{BasicBlock, DepthConflict, Ending, Exit, Walk, World};

/// A write below the stack pointer, by this many bytes.
pub(super) type LowWrite = (StepId, i32);

/// What the reviews note on the way.
#[derive(Default)]
pub(super) struct Notes {
    pub low_writes: Map<LowWrite>,
    /// For each statement that asks, how far the stack pointer is below its place at the entry, if that is known.
    pub depths: Map<u64, Option<i32>>,
}

pub(super) struct Review<'r, 'w> {
    pub walk: &'r Walk,
    pub world: &'r mut World<'w>,
    pub verdicts: &'r mut Verdicts,
    pub notes: &'r mut Notes,
}

impl Review<'_, '_> {
    /// `is_public`: other modules may call the entry, and expect what the convention says.
    pub fn conclude(mut self, is_public: bool) -> CalleeSummary {
        let mut summary = self.summary();
        let saved = self.world.code.convention.saved();
        let kept =
            summary.exit.as_ref().map_or(RegSet::NONE, |exit| RegSet::ALL.filter(|&reg| exit.is_intact(reg)).collect());
        let needed = match &summary.exit {
            // Other modules count on the convention, as far as the function is not proved to break it.
            Some(exit) if is_public => saved.filter(|&reg| !exit.is_spoiled(reg)).collect(),
            // This module's callers count on the summary.
            Some(_) => saved.and(kept),
            None => saved,
        };
        let ways = self.world.code.ways[self.walk.start.index()];
        let is_helper = ways.by_call || !ways.as_function;
        let duties = Duties {
            needed,
            described: if is_helper { saved.or(kept.and(RegSet::GENERAL).without(RegSet::of(Reg::SP))) } else { saved },
        };
        let mut fates = fates::of_blocks(self.walk);
        if is_public && !ways.by_call && self.looks_uncalled(&summary) {
            fates.fill(Fate::Doubted(Gap { cause: Obstacle::Uncalled, at: self.walk.start }));
        }
        for (position, (start, block)) in self.walk.blocks.entries.iter().enumerate() {
            self.block(*start, block, duties, fates[position], &mut summary);
        }
        summary
    }

    fn summary(&mut self) -> CalleeSummary {
        let mut summary = CalleeSummary::default();
        for Exit { at, ending, state } in self.walk.exits() {
            if let Ending::Unbalanced(bytes @ ..0) = ending {
                let offset = bytes - self.world.code.convention.word();
                summary.closes_at = Some(Position { base: Baseline::Frame, offset });
            }
            let private = Target::Outside(Callee::Private);
            let is_private = [StepFlow::Jump(private), StepFlow::Branch(private)].contains(&self.world.code[*at].flow);
            let mut state = state.clone();
            let mut execution = self.world.execution(*at, &mut state);
            match ending {
                Ending::Return => {}
                Ending::TailCall | Ending::IndirectTailCall => {
                    if is_private {
                        execution.call_private_helper()
                    } else {
                        execution.call_outside()
                    }
                    execution.set(Reg::SP, AbstractValue::Sum(Baseline::Frame, 0));
                    summary.is_vague |= *ending == Ending::IndirectTailCall;
                }
                _ => {
                    execution.set_all(RegSet::ALL.without(RegSet::of(Reg::SP)), AbstractValue::Unknown);
                    execution.set(Reg::SP, AbstractValue::Sum(Baseline::Frame, 0));
                    (state.escaped, state.is_assumed, summary.is_vague) = (RegSet::ALL, true, true);
                }
            }
            match &mut summary.exit {
                Some(others) => _ = others.join(state, *at, &mut self.world.labels),
                None => summary.exit = Some(state),
            }
        }
        if self.walk.has_exit(|exit| matches!(exit.ending, Ending::IndirectTailCall | Ending::Unfollowed)) {
            summary.jumps_through = self.walk.mixed_with_labels;
        }
        for (_, BasicBlock { outcome, .. }) in &self.walk.blocks.entries {
            summary.jumps_through = summary.jumps_through.or(outcome.jumps_through);
            if let Some(callee) = &outcome.tail_callee {
                summary.take_over(callee, 0);
            }
            let Some(call) = outcome.call.as_ref().filter(|call| call.frame.base == Baseline::Frame) else { continue };
            for callee in &call.callees {
                match callee {
                    Some(callee) => summary.take_over(callee, call.frame.offset),
                    None if call.is_conventional => summary.note_call_out(call.frame.offset, outcome.last),
                    None => {}
                }
            }
        }
        summary
    }

    /// A thread's entry never returns. It gives itself away if it calls what a saved register holds, or calls with a
    /// stack that would be misaligned had it been called itself.
    fn looks_uncalled(&self, summary: &CalleeSummary) -> bool {
        let Code { convention, start, .. } = *self.world.code;
        let is_misaligned = convention != Convention::I386 && summary.calls_out[1..].iter().any(Option::is_some);
        summary.exit.is_none()
            && start != Some(self.walk.start)
            && (is_misaligned || !summary.jumps_through.and(convention.saved()).is_empty())
    }

    fn block(&mut self, start: StepId, block: &BasicBlock, duties: Duties, fate: Fate, summary: &mut CalleeSummary) {
        let doubt = match fate {
            Fate::Doubted(gap) => Some(gap),
            Fate::Endless if block.state.is_assumed && block.state.anchor().is_none() => {
                Some(Gap { cause: Obstacle::StackPointer, at: start })
            }
            _ => None,
        };
        // A depth that varies from some place on says nothing against the way there.
        let only_varies = self.walk.depths == DepthConflict::Differed
            && matches!(fate, Fate::Doubted(Gap { cause: Obstacle::StackPointer, .. }))
            && !(block.state.is_assumed || block.state.is_speculative);
        let (code, mut state, mut rules) = (self.world.code, block.state.clone(), Rules::default());
        state.is_outermost |= code[start].is_outermost;
        let (mut verdict, mut is_stale) = (Verdict::Unreached, true);
        for id in (start.0..=block.outcome.last.0).map(StepId) {
            let call = block.outcome.call.as_ref().filter(|_| id == block.outcome.last);
            if is_stale || call.is_some() {
                let state = call.map_or(&state, |call| &call.during);
                verdict = match (doubt, verdict) {
                    _ if state.is_outermost => Verdict::Outermost,
                    (Some(gap), _) if !(only_varies && state.sp().base == Baseline::Frame) => Verdict::Doubted(gap),
                    _ => match (rules.derive(state, id, duties, code.convention), verdict) {
                        (Ok(()), Verdict::Known(same)) if *self.verdicts.rules(same) == rules => verdict,
                        (Ok(()), _) => Verdict::Known(self.verdicts.intern(&rules)),
                        (Err(gap), _) => Verdict::Unknown(gap),
                    },
                };
            }
            match code[id].flow {
                StepFlow::Opaque => self.verdicts.add(id, Verdict::Doubted(Gap { cause: Obstacle::Opaque, at: id })),
                _ => self.verdicts.add(id, verdict),
            }
            if code[id].memory.is_some_and(|memory| memory.is_written) {
                self.note_store(id, &mut state, doubt.is_none(), summary);
            }
            if !code.depth_uses.entries.is_empty()
                && let Some(&statement) = code.depth_uses.get(&id)
            {
                let depth = self.depth(id, &state, fate);
                let known = self.notes.depths.entry(statement, depth);
                *known = known.filter(|_| *known == depth);
            }
            // Most steps only move data about, and the rules need not be worked out again after them.
            let slots = |state: &State| (state.slots.len(), state.slots.last().copied());
            let (old_slots, overwrites) = (slots(&state), bears_on_rules(code[id].writes, &state));
            self.world.execute(id, &mut state);
            is_stale = overwrites || bears_on_rules(code[id].writes, &state) || slots(&state) != old_slots;
        }
    }

    fn depth(&self, id: StepId, state: &State, fate: Fate) -> Option<i32> {
        let (code, sp) = (self.world.code, state.sp());
        let is_unproved = state.is_assumed && fate != Fate::Confirmed || state.anchor().is_some();
        // `pop` works out its operand's address once it has moved the stack pointer.
        let words = if matches!(code[id].action, Action::Pop(_)) { 2 } else { 1 };
        (code.start == Some(self.walk.start) && sp.base == Baseline::Frame && !is_unproved)
            .then_some(-sp.offset - words * code.convention.word())
    }

    fn note_store(&mut self, id: StepId, state: &mut State, is_sure: bool, summary: &mut CalleeSummary) {
        let step = &self.world.code[id];
        let Some(memory) = step.memory else { return };
        let Some(position) = self.world.execution(id, state).address(memory.address).as_stack() else { return };
        if position.base == Baseline::Frame && position.offset >= 0 {
            summary.stores.add((position.offset, memory.size), ());
        }
        // A probe such as `inc dword [rsp - 4096]` keeps nothing there.
        let is_probe = memory.is_read && step.reads.is_empty();
        if is_sure && !is_probe && !state.is_speculative && position.is_below(state.sp()) {
            self.notes.low_writes.add((id, state.sp().offset - position.offset), ());
        }
    }
}

/// Whether the rules rest on any of `regs`.
fn bears_on_rules(regs: RegSet, state: &State) -> bool {
    let mut regs = regs.without(RegSet::of(Reg::UPPER_HALVES));
    regs.any(|reg| {
        matches!(
            state.value(reg),
            AbstractValue::Sum(Baseline::Frame | Baseline::Floating, _) | AbstractValue::Sum(Baseline::Entry(_), 0)
        )
    })
}
