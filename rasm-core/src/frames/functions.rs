//! Divides the code into functions, and gives each its rows.

use super::code::Code;
use super::map::Map;
use super::rules::{Gap, Obstacle};
use super::step::{StepFlow, StepId};
use super::verdicts::{Verdict, Verdicts};
use super::{FunctionRules, RulesRow};

/// The steps of a function: from an entry with a name to the last instruction before the next.
pub(super) struct FunctionSteps {
    pub first: StepId,
    pub end: StepId,
    /// The first instruction that has no rules, and why.
    pub gap: Option<(StepId, Gap)>,
}

pub(super) fn extents(code: &Code, verdicts: &Verdicts, entries: &Map<StepId, bool>) -> Vec<FunctionSteps> {
    let (mut extents, mut is_open) = (Vec::<FunctionSteps>::new(), false);
    for id in code.ids() {
        let (step, verdict) = (&code[id], verdicts.of(id));
        let starts_function =
            code.ways[id.index()].any() && entries.get(&id) == Some(&true) && code.names.contains(&id)
                || code.start == Some(id);
        if step.flow == StepFlow::End {
            is_open = false;
            continue;
        }
        if starts_function || !is_open && matches!(verdict, Verdict::Known(_)) {
            extents.push(FunctionSteps { first: id, end: id, gap: None });
            is_open = true;
        }
        let Some(extent) = extents.last_mut().filter(|_| is_open) else { continue };
        let follows_call = id > extent.first && matches!(code[StepId(id.0 - 1)].flow, StepFlow::Call(_));
        let gap = match verdict {
            Verdict::Unreached if step.is_padding || !step.is_code() => {
                // The return address of a last call must lie inside, for Windows.
                extent.end = if follows_call && step.is_padding { id.next() } else { extent.end };
                continue;
            }
            Verdict::Unreached => Some(Gap { cause: Obstacle::Unreached, at: id }),
            Verdict::Doubted(gap) | Verdict::Unknown(gap) => Some(gap),
            Verdict::Known(_) | Verdict::Outermost => None,
        };
        extent.end = id.next();
        extent.gap = extent.gap.or(gap.filter(|_| !step.is_off).map(|gap| (id, gap)));
    }
    extents.retain(|extent| (extent.first.0..extent.end.0).any(|id| !code[StepId(id)].is_off));
    extents
}

impl FunctionSteps {
    pub fn to_function(&self, code: &Code, verdicts: &Verdicts) -> FunctionRules {
        let mut rows = Vec::<RulesRow>::new();
        for id in (self.first.0..self.end.0).map(StepId) {
            let rules = match verdicts.of(id) {
                Verdict::Unreached if code[id].is_padding && !rows.is_empty() => continue,
                Verdict::Known(rules) if !code[id].is_off => Some(rules),
                _ => None,
            };
            if rows.last().is_none_or(|row| row.rules != rules) {
                rows.push(RulesRow { offset: code[id].spot.offset, rules });
            }
        }
        let (start, end) = (code[self.first].spot, code[self.end].spot.offset);
        FunctionRules { section: start.section, start: start.offset, end, rows }
    }
}
