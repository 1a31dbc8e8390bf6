//! Works out where a block's last step leads.

use std::rc::Rc;

use super::{BlockOutcome, CallSite, Edges, Ending, EntryPoint, Exit, Walk, World};
use crate::frames::machine::{Reg, RegSet};
use crate::frames::state::{AbstractValue, Baseline, Position, Relation, State};
use crate::frames::step::{Action, Callee, StepFlow, StepId, StepOperand, Target};
use crate::frames::summary::{CalleeSummary, during_call};

pub(super) struct BlockEnd<'b, 'w> {
    pub walk: &'b mut Walk,
    pub world: &'b mut World<'w>,
    pub start: StepId,
    pub edges: Edges,
    pub outcome: BlockOutcome,
}

impl BlockEnd<'_, '_> {
    pub fn follow(&mut self, state: State) -> Result<(), EntryPoint> {
        let id = self.outcome.last;
        match self.world.code[id].flow {
            StepFlow::Next => self.go_to(id.next(), state)?,
            StepFlow::MayStop => self.go_on_if_it_returns(state)?,
            StepFlow::Jump(target) => self.jump(target, state)?,
            StepFlow::Branch(target) => {
                self.jump(target, state.clone())?;
                self.edges.push((id.next(), state));
            }
            StepFlow::Call(target) => self.call(target, state)?,
            StepFlow::Return(arguments) => self.ret(arguments, state)?,
            StepFlow::Far => self.exit(Ending::Far, state),
            StepFlow::Opaque => self.exit(Ending::Opaque, state),
            StepFlow::End => self.exit(Ending::End, state),
            StepFlow::Trap => {}
        }
        Ok(())
    }

    fn exit(&mut self, ending: Ending, state: State) {
        self.outcome.exits.push(Exit { at: self.outcome.last, ending, state });
    }

    fn has_no_frame(&self, state: &State) -> bool {
        let at_entry = Position { base: Baseline::Frame, offset: -self.world.code.convention.word() };
        state.sp() == at_entry && state.has_return_address_on_top()
    }

    /// A plain tail call takes the callee's summary, so that a chain of them is walked only once.
    fn go_to(&mut self, target: StepId, mut state: State) -> Result<(), EntryPoint> {
        let code = self.world.code;
        if code.ways[target.index()].as_function
            && target != self.walk.start
            && self.outcome.tail_callee.is_none()
            && !state.is_outermost
            && self.has_no_frame(&state)
            && code.convention.saved().all(|reg| state.is_intact(reg))
            && let Some(summary) = self.world.summary(target, &State::at_entry(code.convention))?
            && !summary.is_vague
            && summary.jumps_through.is_empty()
        {
            let frame = Position { base: Baseline::Frame, offset: 0 };
            self.world.execution(self.outcome.last, &mut state).call_inside(&summary, frame);
            if summary.exit.is_some() {
                self.exit(Ending::Return, state);
            }
            self.outcome.tail_callee = Some(summary);
        } else {
            self.edges.push((target, state));
        }
        Ok(())
    }

    /// The steps that an address may be, if it is known to be one of them.
    fn steps_at(&mut self, address: AbstractValue) -> Vec<StepId> {
        self.outcome.jumps_through.extend(address.as_entry());
        let AbstractValue::Label(Relation::Exact | Relation::Listed, labels) = address else { return Vec::new() };
        let code = self.world.code;
        self.world
            .labels
            .spots(labels)
            .iter()
            .filter_map(|&spot| code.find(spot))
            .filter(|&id| code[id].is_code())
            .collect()
    }

    fn jump(&mut self, target: Target, mut state: State) -> Result<(), EntryPoint> {
        match target {
            Target::Step(target) => return self.go_to(target, state),
            Target::Outside(_) if self.has_no_frame(&state) => self.exit(Ending::TailCall, state),
            Target::Outside(_) => self.exit(Ending::Unfollowed, state),
            Target::Indirect(operand) => {
                let address = self.world.execution(self.outcome.last, &mut state).read(operand);
                self.jump_to_address(address, state);
            }
        }
        Ok(())
    }

    fn jump_to_address(&mut self, address: AbstractValue, state: State) {
        if address == AbstractValue::entry(Reg::RETURN) {
            return self.exit(Ending::Return, state);
        }
        let (code, targets) = (self.world.code, self.steps_at(address));
        if targets.is_empty() {
            return self
                .exit(if self.has_no_frame(&state) { Ending::IndirectTailCall } else { Ending::Unfollowed }, state);
        }
        let is_listed = matches!(address, AbstractValue::Label(Relation::Listed, _));
        for target in targets {
            let is_foreign = code.function_around(target) != code.function_around(self.outcome.last);
            let is_speculative = state.is_speculative || is_listed && is_foreign;
            self.edges.push((target, State { is_speculative, ..state.clone() }));
        }
    }

    fn ret(&mut self, arguments: u16, mut state: State) -> Result<(), EntryPoint> {
        let (word, sp) = (self.world.code.convention.word(), state.sp());
        let address = state.slot_at(sp).map_or(AbstractValue::Unknown, |slot| slot.value);
        // `push` and `ret` are a jump, but not to the value of a register that has just been saved.
        let (code, id) = (self.world.code, self.outcome.last);
        let is_jump = id > self.start
            && matches!(code[StepId(id.0 - 1)].action, Action::Push(_))
            && sp.base == Baseline::Frame
            && sp.offset < -word
            && !address.as_entry().is_some_and(|reg| code.convention.saved().contains(reg));
        if is_jump
            || address == AbstractValue::entry(Reg::RETURN)
            || matches!(address, AbstractValue::Label(Relation::Exact | Relation::Listed, _))
        {
            self.world.execution(self.outcome.last, &mut state).move_sp(word + i32::from(arguments));
            self.jump_to_address(address, state);
        } else if sp.base == Baseline::Frame && sp.offset != -word {
            self.exit(Ending::Unbalanced(-word - sp.offset), state);
        } else {
            self.exit(Ending::Lost, state);
        }
        Ok(())
    }

    fn call(&mut self, target: Target, mut before: State) -> Result<(), EntryPoint> {
        let id = self.outcome.last;
        let mut is_conventional = target == Target::Outside(Callee::Conventional);
        let starts = match target {
            Target::Step(start) => vec![start],
            Target::Outside(_) => Vec::new(),
            Target::Indirect(operand) => {
                let address = self.world.execution(id, &mut before).read(operand);
                let may_be_label = matches!(address, AbstractValue::Label(..))
                    || matches!(operand, StepOperand::Register(reg) if self.walk.sometimes_labels.contains(reg));
                is_conventional = !self.world.code.has_private_callees && !may_be_label;
                self.steps_at(address)
            }
        };
        let mut callees =
            starts.iter().map(|&start| self.world.summary(start, &before)).collect::<Result<Vec<_>, _>>()?;
        if callees.is_empty() {
            callees.push(None);
        }

        let (frame, mut during, mut returned) = (before.sp(), before.clone(), None::<State>);
        let is_private = target == Target::Outside(Callee::Private);
        for callee in &callees {
            let mut after = before.clone();
            let mut execution = self.world.execution(id, &mut after);
            match callee {
                Some(summary) => execution.call_inside(summary, frame),
                None if is_private => execution.call_private_helper(),
                None => execution.call_outside(),
            }
            for reg in callee.as_ref().map_or(RegSet::NONE, |summary| summary.jumps_through) {
                self.outcome.jumps_through.extend(before.value(reg).as_entry());
            }
            self.world.work += callee.as_ref().map_or(1, |summary| 1 + summary.stores.entries.len() / 8);
            during = during_call(&during, &after);
            match &mut returned {
                _ if callee.as_ref().is_some_and(|summary| summary.exit.is_none()) => {}
                Some(others) => _ = others.join(after, id, &mut self.world.labels),
                None => returned = Some(after),
            }
        }
        match returned {
            Some(state) if callees.iter().any(|callee| callee.as_ref().is_some_and(|summary| !summary.is_vague)) => {
                self.edges.push((id.next(), state));
            }
            Some(state) => self.go_on_if_it_returns(state)?,
            None => {}
        }
        let direction_set_by = before.is_spoiled(Reg::DIRECTION).then_some(before.culprits[Reg::DIRECTION.index()]);
        self.outcome.call = Some(Box::new(CallSite { during, frame, callees, direction_set_by, is_conventional }));
        Ok(())
    }

    /// Nothing tells whether another module's function returns, but what follows its call may.
    fn go_on_if_it_returns(&mut self, mut state: State) -> Result<(), EntryPoint> {
        let (code, next) = (self.world.code, self.outcome.last.next());
        let following = code.after_padding(next);
        let ways = code.ways[following.index()];
        // A global label may only mark where the call returns to. Then the code after it closes this frame.
        let closes_frame = |summary: Rc<CalleeSummary>| summary.closes_at == Some(state.sp());
        let is_another = match ways.as_function {
            true => !self.world.summary(following, &State::at_entry(code.convention))?.is_some_and(closes_frame),
            false => ways.by_call,
        };
        if is_another || code[following].flow == StepFlow::End {
            return Ok(());
        }
        if ways.any() {
            self.walk.postponed.push((self.start, state));
        } else {
            // A name that nothing uses may be that of a function which nothing calls.
            state.is_speculative |= code.names.contains(&following);
            self.edges.push((next, state));
        }
        Ok(())
    }
}
