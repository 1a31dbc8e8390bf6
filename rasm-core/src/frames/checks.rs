//! Holds a function's walk against the calling convention. Only what the walk proves is found.

use super::code::Code;
use super::machine::{Convention, Reg, RegSet};
use super::state::{Baseline, State};
use super::step::{StepFlow, StepId};
use super::walk::{BasicBlock, CallSite, DepthConflict, Ending, Exit, Walk};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Violation {
    /// A saved register, the direction flag or the upper halves, at an exit.
    Changed(Reg),
    /// The direction flag is set at a call.
    BackwardsAtCall,
    /// By this many bytes too many.
    Unbalanced(i32),
    /// The stack pointer has not come back from being rounded down.
    Realigned,
    /// The stack pointer is this far past a multiple of 16.
    Misaligned(i32),
    RunsOff,
    /// This is a fault only in a function that is declared not to.
    Returns,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Finding {
    pub function: StepId,
    pub fault: Violation,
    pub culprit: StepId,
    /// Where the path leaves the function.
    pub exit: StepId,
}

struct Checker<'c> {
    walk: &'c Walk,
    code: &'c Code,
    findings: Vec<Finding>,
}

pub(super) fn check(walk: &Walk, code: &Code, findings: &mut Vec<Finding>) {
    let mut checker = Checker { walk, code, findings: Vec::new() };
    for (_, BasicBlock { outcome, .. }) in &walk.blocks.entries {
        for exit in outcome.exits.iter().filter(|exit| is_proof(&exit.state)) {
            checker.exit(exit);
        }
        if let Some(call) = outcome.call.as_ref().filter(|call| is_proof(&call.during)) {
            checker.call(call, outcome.last);
        }
    }
    findings.append(&mut checker.findings);
}

/// A subroutine keeps no convention, but it must not leave anything on the stack either.
pub(super) fn check_subroutine(walk: &Walk, code: &Code, findings: &mut Vec<Finding>) {
    let mut checker = Checker { walk, code, findings: Vec::new() };
    for exit in walk.exits().filter(|exit| is_proof(&exit.state) && matches!(exit.ending, Ending::Unbalanced(1..))) {
        checker.stack(exit);
    }
    findings.append(&mut checker.findings);
}

/// Checks a walk of the [`deepest`](super::deepest) path, where only signs of too deep a stack count.
pub(super) fn check_deepest(walk: &Walk, code: &Code, findings: &mut Vec<Finding>) {
    let spoiled =
        |exit: &Exit| code.convention.saved().and(exit.state.popped_early).find(|&reg| exit.state.is_spoiled(reg));
    let is_too_deep = |exit: &Exit| match exit.ending {
        Ending::Return | Ending::TailCall => spoiled(exit).is_some(),
        ending => matches!(ending, Ending::Unbalanced(1..)),
    };
    // An exit that suits the deeper path shows that the code tells the two apart.
    if walk.depths != DepthConflict::Deepest || walk.exits().any(|exit| exit.state.has_forked && !is_too_deep(exit)) {
        return;
    }
    let mut checker = Checker { walk, code, findings: Vec::new() };
    for exit in walk.exits().filter(|exit| is_proof(&exit.state) && is_too_deep(exit)) {
        match (exit.ending, spoiled(exit)) {
            (Ending::Return | Ending::TailCall, Some(reg)) => {
                checker.find(Violation::Changed(reg), exit.state.culprits[reg.index()], exit.at)
            }
            _ => checker.stack(exit),
        }
    }
    let own = findings.iter().rev().take_while(|known| known.function == walk.start);
    checker.findings.retain(|new| own.clone().all(|known| known.fault != new.fault));
    findings.append(&mut checker.findings);
}

fn is_proof(state: &State) -> bool {
    !state.is_speculative && !state.is_outermost
}

impl Checker<'_> {
    /// Each fault is found once for a function, and each call once.
    fn find(&mut self, fault: Violation, culprit: StepId, exit: StepId) {
        let is_off = self.code[culprit].is_off || self.code[exit].is_off;
        if !is_off && self.findings.iter().all(|known| known.fault != fault) {
            self.findings.push(Finding { function: self.walk.start, fault, culprit, exit });
        }
    }

    fn stack(&mut self, &Exit { at, ending, ref state }: &Exit) {
        let (sp, entry) = (state.sp(), -self.code.convention.word());
        match ending {
            _ if state.is_assumed => {}
            Ending::Unbalanced(bytes) => self.find(Violation::Unbalanced(bytes), state.opener, at),
            Ending::Lost
                if sp.base == Baseline::Floating
                    && state.ceiling.is_some_and(|ceiling| ceiling + sp.offset < entry) =>
            {
                self.find(Violation::Realigned, state.culprits[Reg::SP.index()], at);
            }
            _ => {}
        }
    }

    fn exit(&mut self, exit: &Exit) {
        let &Exit { at, ending, ref state } = exit;
        match ending {
            Ending::Return | Ending::TailCall => {
                let upper_halves = (ending == Ending::Return).then_some(Reg::UPPER_HALVES);
                for reg in self.code.convention.saved().chain([Reg::DIRECTION]).chain(upper_halves) {
                    if state.is_spoiled(reg) {
                        self.find(Violation::Changed(reg), state.culprits[reg.index()], at);
                    }
                }
            }
            Ending::Unbalanced(_) if !state.is_assumed => self.stack(exit),
            Ending::Unbalanced(_) | Ending::Lost => {
                self.stack(exit);
                // This may be a `longjmp`, but that saves nothing, and a switch of contexts saves everything.
                let saved = self.code.convention.saved();
                if ending != Ending::Lost || saved.without(RegSet::of(Reg::BP)).any(|reg| state.has_in_slot(reg)) {
                    for reg in saved.filter(|&reg| state.is_lost(reg)) {
                        self.find(Violation::Changed(reg), state.culprits[reg.index()], at);
                    }
                }
            }
            Ending::End => self.runs_off(at),
            // Bytes with a label that the code loads from are no instruction.
            Ending::Opaque if self.code.ways[at.index()].by_operand => self.runs_off(at),
            _ => {}
        }
        if ending == Ending::Return || matches!(self.code[at].flow, StepFlow::Return(_)) {
            self.find(Violation::Returns, at, at);
        }
    }

    fn runs_off(&mut self, end: StepId) {
        let before = (self.walk.start.0..end.0).rev().map(StepId).find(|&id| !self.code[id].is_padding).unwrap_or(end);
        // Two branches on the same flags may leave no third way.
        let is_branch = |id: StepId| matches!(self.code[id].flow, StepFlow::Branch(_));
        let may_be_exhaustive = before > self.walk.start && is_branch(before) && is_branch(StepId(before.0 - 1));
        if !may_be_exhaustive && !matches!(self.code[before].flow, StepFlow::Call(_) | StepFlow::MayStop) {
            self.find(Violation::RunsOff, before, before);
        }
    }

    fn call(&mut self, call: &CallSite, at: StepId) {
        let CallSite { during, frame, callees, direction_set_by, is_conventional } = call;
        // 32-bit systems differ on the alignment, and most ask for none.
        let is_measured =
            self.code.convention != Convention::I386 && (frame.base == Baseline::Frame || during.is_floating_aligned);
        for callee in callees {
            let mut calls_out = callee.as_ref().map_or([None; 16], |summary| summary.calls_out);
            if callee.is_none() && *is_conventional {
                calls_out[0] = Some(at);
            }
            for (offset, call_out) in calls_out.into_iter().enumerate() {
                let excess = (frame.offset + offset as i32) & 15;
                if let (Some(call_out), true) = (call_out, is_measured && excess != 0) {
                    self.find(Violation::Misaligned(excess), call_out, at);
                }
            }
            if let (None, Some(culprit)) = (callee, direction_set_by) {
                self.find(Violation::BackwardsAtCall, *culprit, at);
            }
        }
    }
}
