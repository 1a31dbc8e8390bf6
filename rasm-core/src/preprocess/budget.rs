//! Counts work, so that a runaway source stops before it takes much time or memory.

use super::Outcome;
use crate::diagnostic::Problem;
use crate::limits::{Limit, Limits};

/// How many lines go by between two looks at the limits.
const CHECK_INTERVAL: u64 = 4096;
/// What a look at the file system costs, in lines.
pub(super) const SEARCH_COST: usize = 256;
/// The same for a function, a message or a directive that works on strings.
pub(super) const TEXT_COST: usize = 8;
/// So many tokens cost as much as a line.
pub(super) const TOKENS_PER_LINE: usize = 16;

#[derive(Default)]
pub(super) struct Budget {
    /// Lines so far, with a costly one counted as several.
    lines: u64,
    /// The limits are next looked at when `lines` gets here.
    next_check: u64,
    /// A check has used a count of the macros' memory, so the next line must make a new one.
    wants_recount: bool,
    /// How many tokens the current line has caused.
    tokens: u64,
    /// How many calls the current line of a file has led to.
    calls: u64,
}

impl Budget {
    /// Counts work that costs about as much as `lines` lines.
    #[inline(always)]
    pub fn add(&mut self, lines: usize) {
        self.lines += lines as u64;
    }

    #[inline(always)]
    pub fn is_check_due(&self) -> bool {
        self.lines >= self.next_check
    }

    /// Settles the last line's account, and says whether memory is to be counted and the limits checked.
    #[inline(always)]
    pub fn begin_line(&mut self) -> bool {
        self.lines += self.tokens / TOKENS_PER_LINE as u64;
        self.tokens = 0;
        self.wants_recount || self.is_check_due()
    }

    pub fn check_lines(&mut self, limits: &Limits) -> Outcome {
        let most = limits.get(Limit::Lines);
        if self.lines > most {
            return Err(limits.exceeded(Limit::Lines, "the source expands to too many lines"));
        }
        self.next_check = self.lines.saturating_add(CHECK_INTERVAL).min(most.saturating_add(1));
        self.wants_recount = true;
        Ok(())
    }

    /// Has the next line count memory and check the limits, whenever the last check was.
    pub fn ask_for_recount(&mut self) {
        self.wants_recount = true;
    }

    pub fn note_recount(&mut self) {
        self.wants_recount = false;
    }

    /// Counts tokens against what one line may cause.
    #[inline(always)]
    pub fn spend_tokens(&mut self, tokens: usize, limits: &Limits) -> Outcome {
        self.tokens += tokens as u64;
        check_length(self.tokens, limits)
    }

    /// Counts a call of a multi-line macro against what one line of a file may lead to.
    #[inline(always)]
    pub fn spend_call(&mut self, is_nested: bool, limits: &Limits) -> Outcome {
        self.calls = if is_nested { self.calls + 1 } else { 1 };
        if self.calls > limits.get(Limit::MacroCalls) {
            return Err(limits.exceeded(Limit::MacroCalls, "one line leads to too many macro calls"));
        }
        Ok(())
    }
}

/// Refuses a line that has grown to so many tokens.
#[inline(always)]
pub(super) fn check_length(tokens: u64, limits: &Limits) -> Outcome {
    if tokens > limits.get(Limit::MacroTokens) { Err(too_many_tokens(limits)) } else { Ok(()) }
}

#[cold]
fn too_many_tokens(limits: &Limits) -> Problem {
    limits.exceeded(Limit::MacroTokens, "a line expands to too many tokens")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_check_is_due_as_soon_as_the_limit_is_passed() {
        let (mut budget, mut limits) = (Budget::default(), Limits::default());
        limits.set(Limit::Lines, 10);
        assert!(budget.check_lines(&limits).is_ok());
        budget.add(10);
        assert!(!budget.is_check_due() && budget.check_lines(&limits).is_ok());
        budget.add(1);
        assert!(budget.is_check_due() && budget.check_lines(&limits).is_err());
    }

    #[test]
    fn each_line_may_cause_so_many_tokens() {
        let (mut budget, mut limits) = (Budget::default(), Limits::default());
        limits.set(Limit::MacroTokens, 10);
        assert!(budget.spend_tokens(10, &limits).is_ok());
        budget.begin_line();
        assert!(budget.spend_tokens(10, &limits).is_ok() && budget.spend_tokens(1, &limits).is_err());
    }
}
