//! `%if`, `%elif`, `%else` and `%endif`.

use super::Interpreter;
use crate::diagnostic::{Problem, WarningClass};
use crate::lex::{Kind, Token};
use crate::preprocess::Outcome;
use crate::preprocess::conditions::{OpenCondition, Progress};
use crate::preprocess::directive::{Condition, Directive, Test};
use crate::preprocess::errors::Warning;
use crate::preprocess::late::{Opener, Owner};

impl Interpreter<'_, '_> {
    /// Whether a line with this directive is left out, and has no say in where that ends.
    #[inline(always)]
    pub(super) fn is_passed_over(&self, directive: Option<Directive>) -> bool {
        self.parts.conditions.is_skipping()
            && !matches!(directive, Some(Directive::Elif(_) | Directive::Else | Directive::EndIf))
    }

    /// Leaves a line out. If it opens a condition, its `%endif` must not close the current one.
    pub(super) fn pass_over(&mut self, directive: Option<Directive>, line: &[Token]) {
        if let Some(Directive::If(_)) = directive {
            self.parts.conditions.open(Progress::Ignored, line[0].pos);
        }
    }

    /// Whether a directive continues a condition in which its operands no longer matter.
    #[inline(always)]
    pub(super) fn has_dead_operands(&self, directive: Option<Directive>) -> bool {
        let Some(Directive::Elif(_) | Directive::Else | Directive::EndIf) = directive else { return false };
        match self.parts.conditions.innermost(0).map(|open| open.progress) {
            Some(Progress::Ignored) => true,
            Some(Progress::Taking | Progress::Passed) => matches!(directive, Some(Directive::Elif(_))),
            Some(Progress::Seeking | Progress::Late) | None => false,
        }
    }

    /// Tests a branch of the condition at `depth`.
    fn test(
        &mut self,
        condition: Condition,
        operands: &[Token],
        ends_in_space: bool,
        depth: usize,
    ) -> Outcome<Progress> {
        let opener = if condition.negated { Opener::IfNot } else { Opener::If };
        match self.expander().holds(condition, operands, ends_in_space) {
            Ok(Some(holds)) => Ok(Progress::after(holds)),
            Ok(None) => Ok(Progress::Passed),
            Err(_)
                if matches!(condition.test, Test::Expression)
                    && self.open_late(operands, opener, Owner::Condition(depth)) =>
            {
                Ok(Progress::Late)
            }
            Err(problem) => Err(problem),
        }
    }

    pub(super) fn open_condition(
        &mut self,
        condition: Condition,
        token: Token,
        operands: &[Token],
        ends_in_space: bool,
    ) -> Outcome {
        let outcome = self.test(condition, operands, ends_in_space, self.parts.conditions.depth() + 1);
        self.parts.conditions.open(if let Ok(progress) = outcome { progress } else { Progress::Passed }, token.pos);
        outcome?;
        Ok(())
    }

    /// `%elif`, or `%else` if there is no condition.
    pub(super) fn next_branch(
        &mut self,
        condition: Option<Condition>,
        token: Token,
        operands: &[Token],
        ends_in_space: bool,
    ) -> Outcome {
        let OpenCondition { mut progress, has_else, .. } = self.open_condition_for(token)?;
        match progress {
            Progress::Ignored => return Ok(()),
            Progress::Late => {
                self.late_else();
                progress = Progress::Seeking;
            }
            _ => {}
        }
        if has_else {
            let class = if condition.is_some() { WarningClass::PpElseElif } else { WarningClass::PpElseElse };
            let mut session = self.session();
            session.warn(class, Warning::AfterElse { directive: session.show(token) }, token.pos);
        }
        let progress = match (progress, condition) {
            (Progress::Seeking, Some(condition)) => {
                match self.test(condition, operands, ends_in_space, self.parts.conditions.depth()) {
                    Ok(progress) => progress,
                    Err(problem) => self.recover_branch(condition, operands, problem),
                }
            }
            (Progress::Seeking, None) => Progress::Taking,
            _ => Progress::Passed,
        };
        if let None = condition {
            self.session().ignore(operands);
        }
        self.parts.conditions.branch(progress, matches!(condition, None));
        Ok(())
    }

    /// Goes on from an `%elif` whose test failed. NASM is still leaving lines out there and reports nothing, so sources
    /// with such a mistake exist and must assemble.
    #[cold]
    fn recover_branch(&mut self, condition: Condition, operands: &[Token], problem: Problem) -> Progress {
        let are_names = operands.iter().all(|name| matches!(name.kind, Kind::Identifier | Kind::ContextLocal));
        let value = match condition.test {
            // A name whose context is missing is not defined.
            Test::Defined if are_names && !operands.is_empty() => return Progress::after(condition.negated),
            Test::Expression => self.expander().expanded(operands).ok(),
            _ => None,
        };
        let value = value.and_then(|line| self.assembler.evaluate_leniently(self.cx, line.tokens()));
        let (progress, help) = match value.map(|value| (value != 0) != condition.negated) {
            Some(true) => (Progress::Taking, "the test counts as true, as it does in NASM"),
            Some(false) => (Progress::Seeking, "the test counts as false, as it does in NASM"),
            None => (Progress::Passed, "this branch is left out, and so are all that follow it"),
        };
        self.session().report(problem.into_warning(WarningClass::Suspect).help(help));
        progress
    }

    pub(super) fn end_condition(&mut self, token: Token, operands: &[Token]) -> Outcome {
        if !matches!(self.open_condition_for(token)?.progress, Progress::Ignored) {
            self.session().ignore(operands);
        }
        self.close_late(Owner::Condition(self.parts.conditions.depth()));
        self.parts.conditions.close();
        Ok(())
    }

    /// The condition that a directive continues, which must have begun in the same file.
    #[inline(always)]
    fn open_condition_for(&mut self, directive: Token) -> Outcome<OpenCondition> {
        match self.parts.conditions.innermost(self.parts.inputs.outer_conditions()) {
            Some(open) => Ok(open),
            None => Err(self.unopened(directive, "%if")),
        }
    }
}
