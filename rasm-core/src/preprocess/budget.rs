//! Stops a runaway source before it takes much time or memory.

use super::{Outcome, Run};
use crate::diagnostic::Problem;
use crate::limits::Limit;

/// How many lines go by between two looks at the memory in use.
const CHECK_INTERVAL: u64 = 4096;
/// What a look at the file system costs, in lines.
pub(super) const SEARCH_COST: usize = 256;
/// The same for a function, a message or a directive that works on strings.
pub(super) const TEXT_COST: usize = 8;

impl Run<'_, '_> {
    /// Counts work that costs about as much as `lines` lines.
    #[inline(always)]
    pub(super) fn charge(&mut self, lines: usize) -> Outcome {
        self.pp.work += lines as u64;
        if self.pp.work < self.pp.next_check { Ok(()) } else { self.check_budget() }
    }

    #[cold]
    fn check_budget(&mut self) -> Outcome {
        let (pp, limits) = (&mut *self.pp, &self.cx.limits);
        if pp.work > limits.get(Limit::Lines) {
            return Err(limits.exceeded(Limit::Lines, "the source expands to too many lines"));
        }
        let code = pp.code.tokens.size() + pp.code.lines.size() + pp.multis.size() + pp.default_tokens.size();
        let calls = pp.argument_tokens.size() + pp.arguments.size() + pp.conditions.size();
        let listing = pp.listing.as_ref().map_or(0, |listing| listing.size());
        pp.next_check = pp.work.saturating_add(CHECK_INTERVAL).min(limits.get(Limit::Lines).saturating_add(1));
        self.cx.macro_memory = code + calls + listing + pp.stored_bytes + pp.table.families.size();
        self.cx.check_memory(self.program.memory())
    }

    /// Accounts for a string or a name of `length` bytes that is being made.
    pub(super) fn check_length(&mut self, length: usize) -> Outcome {
        self.check_growth(0, length)
    }

    /// The same for one that has grown from `earlier` bytes.
    pub(super) fn check_growth(&mut self, earlier: usize, length: usize) -> Outcome {
        if length as u64 > self.cx.limits.get(Limit::MacroTokens) {
            return Err(self.cx.limits.exceeded(Limit::MacroTokens, "a string or a name grows too long"));
        }
        self.charge((length - earlier) / 32)
    }

    #[cold]
    pub(super) fn too_many_tokens(&self) -> Problem {
        self.cx.limits.exceeded(Limit::MacroTokens, "a line expands to too many tokens")
    }
}
