//! What all walks together have found for each step.

use std::collections::BTreeMap;

use super::machine::Convention;
use super::rules::{Cause, Gap, Rules};
use super::step::StepId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
    rules: Vec<Rules>,
    ids: BTreeMap<Rules, RulesId>,
    common: BTreeMap<(RulesId, RulesId), Option<RulesId>>,
}

impl Verdicts {
    pub fn new(steps: usize, convention: Convention) -> Self {
        let (rules, ids, common) = Default::default();
        Verdicts { convention, of_steps: vec![Verdict::Unreached; steps], rules, ids, common }
    }

    #[inline(always)]
    pub fn of(&self, id: StepId) -> Verdict {
        self.of_steps[id.index()]
    }

    #[inline(always)]
    pub fn rules(&self, id: RulesId) -> &Rules {
        &self.rules[id.index()]
    }

    pub fn into_rules(self) -> Vec<Rules> {
        self.rules
    }

    pub fn intern(&mut self, rules: &Rules) -> RulesId {
        self.ids.get(rules).copied().unwrap_or_else(|| {
            let id = RulesId(self.rules.len() as u32);
            self.rules.push(rules.clone());
            self.ids.insert(rules.clone(), id);
            id
        })
    }

    /// Adds one walk's finding for a step.
    pub fn add(&mut self, id: StepId, new: Verdict) {
        use Verdict::{Doubted, Known, Outermost, Unknown, Unreached};
        self.of_steps[id.index()] = match (self.of(id), new) {
            (Unreached, _) => new,
            (Known(old), Known(new)) if old != new => {
                self.in_common(old, new).map_or(Unknown(Gap { cause: Cause::Shared, at: id }), Known)
            }
            (old @ Unknown(_), _) | (old, Doubted(_) | Unreached) | (old @ Known(_), Outermost) => old,
            _ => new,
        };
    }

    fn in_common(&mut self, first: RulesId, second: RulesId) -> Option<RulesId> {
        if let Some(&known) = self.common.get(&(first, second)) {
            return known;
        }
        let common = self.rules(first).common(self.rules(second), self.convention).map(|rules| self.intern(&rules));
        self.common.insert((first, second), common);
        common
    }
}
