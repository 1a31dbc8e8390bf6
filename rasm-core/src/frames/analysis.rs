//! Chooses the entries to walk from, and walks each after the subroutines that it calls.

use super::checks::{self, Finding};
use super::code::Code;
use super::labels::Labels;
use super::map::Map;
use super::review::{Notes, Review};
use super::state::State;
use super::step::StepId;
use super::summary::CalleeSummary;
use super::verdicts::{Verdict, Verdicts};
use super::walk::{BasicBlock, DepthConflict, Ending, EntryPoint, Exit, Walk, WalkProgress, World};

/// The steps that all walks together may take, for each step of the code and in any case. Real code takes under ten.
const BUDGET_PER_STEP: usize = 100;
const LEAST_BUDGET: usize = 1_000_000;
/// How many of a function's unfollowed jumps are tried as the way to a label.
const JUMPS_TRIED: usize = 4;

pub(super) struct Analysis<'a> {
    world: World<'a>,
    budget: usize,
    pub verdicts: Verdicts,
    /// Where walks have started, and whether a function or a subroutine does.
    pub entries: Map<StepId, bool>,
    pub findings: Vec<Finding>,
    pub notes: Notes,
    /// Global labels that lie in the middle of a function's frame. They are not checked, and if doubted too, are no functions.
    inner: Map<StepId>,
    /// The entries whose own walks end in doubt.
    doubted: Map<StepId>,
    /// The states at jumps to unknown addresses, by the function that they are in.
    unfollowed: Map<Option<StepId>, Vec<State>>,
}

pub(super) struct OutOfBudget;

impl<'a> Analysis<'a> {
    pub fn run(code: &'a Code, labels: Labels) -> Result<Self, OutOfBudget> {
        let mut analysis = Analysis {
            world: World { code, labels, summaries: Map::default(), work: 0 },
            budget: LEAST_BUDGET + BUDGET_PER_STEP * code.steps.len(),
            verdicts: Verdicts::new(code.steps.len(), code.convention),
            entries: Map::default(),
            findings: Vec::new(),
            notes: Notes::default(),
            inner: Map::default(),
            doubted: Map::default(),
            unfollowed: Map::default(),
        };
        // A call is as good a sign of a subroutine in code that nothing is known to reach.
        for start in code.ids().filter(|id| code.ways[id.index()].as_function || code.ways[id.index()].by_call) {
            analysis.summarise(EntryPoint { start, arguments: Vec::new() })?;
        }
        for start in code.ids().filter(|&id| code[id].is_code()) {
            let ways = code.ways[start.index()];
            if analysis.verdicts.of(start) == Verdict::Unreached {
                if code[start].is_outermost {
                    analysis.summarise(EntryPoint { start, arguments: Vec::new() })?;
                } else if ways.by_address || ways.from_outside {
                    analysis.try_ways_to(start)?;
                }
            }
        }
        for (start, is_function) in &mut analysis.entries.entries {
            *is_function = !(analysis.inner.contains(start) && analysis.doubted.contains(start));
        }
        analysis.findings.retain(|finding| !analysis.inner.contains(&finding.function));
        Ok(analysis)
    }

    /// Walks from `entry`, unless that has been done. The stack is explicit, since calls can nest to any depth.
    fn summarise(&mut self, entry: EntryPoint) -> Result<(), OutOfBudget> {
        let (mut stack, mut needed) = (Vec::new(), Some(entry));
        loop {
            if let Some(entry) = needed.take().filter(|entry| !self.world.summaries.contains(entry)) {
                let mut state = State::at_entry(self.world.code.convention);
                for &(reg, value) in &entry.arguments {
                    state.values[reg.index()] = value;
                }
                self.world.summaries.add(entry.clone(), None);
                stack.push((Walk::new(entry.start, state), entry));
            }
            let Some((mut walk, entry)) = stack.pop() else { return Ok(()) };
            match walk.resume(&mut self.world, self.budget) {
                WalkProgress::OutOfBudget => return Err(OutOfBudget),
                WalkProgress::Needs(callee) => {
                    stack.push((walk, entry));
                    needed = Some(callee);
                }
                WalkProgress::Done => {
                    let is_public = entry.arguments.is_empty() && self.world.code.ways[entry.start.index()].as_function;
                    let summary = self.conclude(&walk, is_public);
                    if is_public {
                        checks::check(&walk, self.world.code, &mut self.findings);
                        self.look_deeper(&walk);
                    } else if entry.arguments.is_empty() {
                        checks::check_subroutine(&walk, self.world.code, &mut self.findings);
                    }
                    self.entries.add(entry.start, true);
                    *self.world.summaries.entry(entry, None) = Some(summary.into());
                }
            }
        }
    }

    fn look_deeper(&mut self, first: &Walk) {
        if first.depths == DepthConflict::Differed {
            let mut walk = Walk::new(first.start, State::at_entry(self.world.code.convention));
            walk.depths = DepthConflict::Deepest;
            if let WalkProgress::Done = walk.resume(&mut self.world, self.budget) {
                checks::check_deepest(&walk, self.world.code, &mut self.findings);
            }
        }
    }

    fn conclude(&mut self, walk: &Walk, is_public: bool) -> CalleeSummary {
        for exit in walk.exits().filter(|exit| matches!(exit.ending, Ending::Unfollowed | Ending::IndirectTailCall)) {
            let states = self.unfollowed.entry(self.world.code.function_around(exit.at), Vec::new());
            if states.len() < JUMPS_TRIED {
                states.push(State { is_speculative: true, ..exit.state.clone() });
            }
        }
        let code = self.world.code;
        if walk.has_exit(Exit::is_doubtful) {
            self.doubted.add(walk.start, ());
        } else if walk.has_exit(|exit| exit.ending == Ending::Return) {
            for (start, BasicBlock { state, .. }) in &walk.blocks.entries {
                if code.ways[start.index()].as_function && !state.is_speculative && !state.has_return_address_on_top() {
                    self.inner.add(*start, ());
                }
            }
        }
        let Analysis { world, verdicts, notes, .. } = self;
        Review { walk, world, verdicts, notes }.conclude(is_public)
    }

    /// For a label that no known path reaches: it may be the target of one of its function's jumps, or a function
    /// itself. Either holds only if the code then returns properly.
    fn try_ways_to(&mut self, start: StepId) -> Result<(), OutOfBudget> {
        let code = self.world.code;
        let is_exported = code.ways[start.index()].from_outside;
        let jumps = self.unfollowed.get(&code.function_around(start)).filter(|_| !is_exported);
        let mut states = jumps.cloned().unwrap_or_default();
        let count = states.len();
        states.push(State::at_entry(code.convention));
        for (index, state) in states.into_iter().enumerate() {
            let is_call = index == count;
            let mut walk = Walk::new(start, state);
            loop {
                match walk.resume(&mut self.world, self.budget) {
                    WalkProgress::Done => break,
                    WalkProgress::Needs(callee) => self.summarise(callee)?,
                    WalkProgress::OutOfBudget => return Err(OutOfBudget),
                }
            }
            if is_call && code.may_start_callback(start) {
                checks::check_subroutine(&walk, code, &mut self.findings);
            }
            let returns = || walk.exits().filter(|exit| matches!(exit.ending, Ending::Return | Ending::TailCall));
            let keeps_registers = returns().all(|exit| code.convention.saved().all(|reg| exit.state.is_intact(reg)));
            if returns().next().is_some() && !walk.has_exit(Exit::is_doubtful) && (keeps_registers || is_exported) {
                self.conclude(&walk, is_call && !is_exported);
                if is_call {
                    self.entries.add(start, true);
                }
                break;
            }
        }
        Ok(())
    }
}
