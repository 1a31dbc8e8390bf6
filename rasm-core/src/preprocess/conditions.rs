//! The stack of open `%if` blocks, which says whether the current lines are left out.

use super::buffer::Buffer;
use crate::source::Pos;

/// How far a chain of `%if`, `%elif` and `%else` has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Progress {
    /// No branch has been taken yet.
    Seeking,
    /// The current branch is taken.
    Taking,
    /// The current branch is passed on for the assembler to decide, and so later ones may be taken too.
    Late,
    /// No further branch will be taken: one was, or a test failed with an error.
    Passed,
    /// All of it lies in a branch that is left out.
    Ignored,
}

impl Progress {
    #[inline(always)]
    pub fn after(holds: bool) -> Progress {
        if holds { Progress::Taking } else { Progress::Seeking }
    }

    #[inline(always)]
    fn skips(self) -> bool {
        !matches!(self, Progress::Taking | Progress::Late)
    }
}

#[derive(Clone, Copy)]
pub(super) struct OpenCondition {
    pub progress: Progress,
    pub has_else: bool,
    /// Where its `%if` is.
    pub pos: Pos,
}

#[derive(Default)]
pub(super) struct ConditionStack {
    open: Buffer<OpenCondition>,
    /// What the innermost one's progress says.
    is_skipping: bool,
}

impl ConditionStack {
    #[inline(always)]
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    #[inline(always)]
    pub fn is_skipping(&self) -> bool {
        self.is_skipping
    }

    /// The innermost condition, unless it is among the `outer` ones.
    #[inline(always)]
    pub fn innermost(&self, outer: usize) -> Option<OpenCondition> {
        if self.open.len() > outer { Some(self.open[self.open.len() - 1]) } else { None }
    }

    #[inline(always)]
    pub fn open(&mut self, progress: Progress, pos: Pos) {
        debug_assert!(self.is_skipping == matches!(progress, Progress::Ignored));
        self.open.push(OpenCondition { progress, has_else: false, pos });
        self.is_skipping = progress.skips();
    }

    /// Moves the innermost condition on to its next branch.
    #[inline(always)]
    pub fn branch(&mut self, progress: Progress, is_else: bool) {
        let innermost = self.open.top();
        debug_assert!(!matches!(innermost.progress, Progress::Ignored));
        innermost.progress = progress;
        innermost.has_else |= is_else;
        self.is_skipping = progress.skips();
    }

    /// Closes the innermost condition.
    #[inline]
    pub fn close(&mut self) {
        self.is_skipping = matches!(self.open.pop().progress, Progress::Ignored);
    }

    /// Closes all but the outermost `kept` conditions.
    pub fn close_down_to(&mut self, kept: usize) {
        while self.depth() > kept {
            self.close();
        }
    }

    pub fn size(&self) -> usize {
        self.open.size()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_skipped_until_the_condition_that_skips_them_moves_on() {
        let mut conditions = ConditionStack::default();
        conditions.open(Progress::Taking, Pos(0));
        conditions.open(Progress::Seeking, Pos(1));
        conditions.open(Progress::Ignored, Pos(2));
        conditions.close();
        assert!(conditions.is_skipping());
        conditions.branch(Progress::Taking, true);
        assert!(!conditions.is_skipping() && conditions.innermost(1).is_some_and(|open| open.has_else));
        conditions.branch(Progress::Passed, false);
        conditions.close_down_to(1);
        assert!(!conditions.is_skipping() && conditions.innermost(1).is_none());
    }
}
