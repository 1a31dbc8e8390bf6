//! What all walks together have found for each step.

use super::machine::Convention;
use super::map::Map;
use super::rules::{Gap, Obstacle, Rules};
use super::step::StepId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct RulesId(u32);

impl RulesId {
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Verdict {
    Unreached,
    /// Only a walk that may have started from a wrong idea came here, so another walk's word goes first.
    Doubted(Gap),
    Outermost,
    Known(RulesId),
    Unknown(Gap),
}

pub(super) struct Verdicts {
    convention: Convention,
    of_steps: Vec<Verdict>,
    rules: Map<Rules>,
    common: Map<(RulesId, RulesId), Option<RulesId>>,
}

impl Verdicts {
    pub fn new(steps: usize, convention: Convention) -> Self {
        let (rules, common) = Default::default();
        Verdicts { convention, of_steps: vec![Verdict::Unreached; steps], rules, common }
    }

    #[inline(always)]
    pub fn of(&self, id: StepId) -> Verdict {
        self.of_steps[id.index()]
    }

    #[inline(always)]
    pub fn rules(&self, id: RulesId) -> &Rules {
        &self.rules.entries[id.index()].0
    }

    pub fn into_rules(self) -> Vec<Rules> {
        self.rules.entries.into_iter().map(|entry| entry.0).collect()
    }

    pub fn intern(&mut self, rules: &Rules) -> RulesId {
        RulesId(self.rules.position(rules).unwrap_or_else(|| self.rules.add(rules.clone(), ())) as u32)
    }

    /// Adds one walk's finding for a step.
    pub fn add(&mut self, id: StepId, new: Verdict) {
        use Verdict::{Doubted, Known, Outermost, Unknown, Unreached};
        self.of_steps[id.index()] = match (self.of(id), new) {
            (Unreached, _) => new,
            (Known(old), Known(new)) if old != new => {
                self.in_common(old, new).map_or(Unknown(Gap { cause: Obstacle::Shared, at: id }), Known)
            }
            (old @ Unknown(_), _) | (old, Doubted(_) | Unreached) | (old @ Outermost, Known(_)) => old,
            _ => new,
        };
    }

    fn in_common(&mut self, first: RulesId, second: RulesId) -> Option<RulesId> {
        if let Some(&known) = self.common.get(&(first, second)) {
            return known;
        }
        let common = self.rules(first).common(self.rules(second), self.convention).map(|rules| self.intern(&rules));
        self.common.add((first, second), common);
        common
    }
}
