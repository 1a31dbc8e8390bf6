//! Conditional assembly.

use super::budget::SEARCH_COST;
use super::buffer::Tokens;
use super::directive::{Case, Condition, Directive, Test};
use super::errors::{Error, Warning};
use super::{Outcome, Run, standard};
use crate::diagnostic::{Problem, WarningClass};
use crate::lex::{self, Kind, Token};
use crate::source::Pos;

#[derive(Clone, Copy)]
pub(super) struct OpenCondition {
    progress: Progress,
    has_else: bool,
    pos: Pos,
}

#[derive(Clone, Copy)]
enum Progress {
    /// No branch has been taken yet.
    Seeking,
    /// The current branch is taken.
    Taking,
    /// No further branch will be: one was, or a test failed with an error.
    Passed,
    /// All of it lies in a branch that is left out.
    Ignored,
}

impl Progress {
    #[inline(always)]
    fn after(outcome: &Outcome<Option<bool>>) -> Progress {
        match outcome {
            Ok(Some(true)) => Progress::Taking,
            Ok(Some(false)) => Progress::Seeking,
            _ => Progress::Passed,
        }
    }
}

impl Run<'_, '_> {
    /// Whether a directive has to be carried out among lines that are left out.
    #[inline(always)]
    pub(super) fn steers_skipping(&self, directive: Option<Directive>) -> bool {
        matches!(directive, Some(Directive::Elif(_) | Directive::Else | Directive::EndIf))
    }

    /// Whether a directive is an `%elif` whose test no longer matters.
    #[inline(always)]
    pub(super) fn has_passed(&mut self, directive: Option<Directive>) -> bool {
        matches!(directive, Some(Directive::Elif(_)))
            && self.pp.conditions.len > 0
            && !matches!(self.pp.conditions.top().progress, Progress::Seeking)
    }

    /// Leaves a line out. If it opens a condition, its `%endif` must not close the current one.
    pub(super) fn pass_over(&mut self, directive: Option<Directive>, pos: Pos) {
        if let Some(Directive::If(_)) = directive {
            self.pp.conditions.push(OpenCondition { progress: Progress::Ignored, has_else: false, pos });
        }
    }

    #[inline(always)]
    pub(super) fn open_condition(
        &mut self,
        condition: Condition,
        token: Token,
        operands: &[Token],
        space: bool,
    ) -> Outcome {
        let outcome = self.holds(condition, operands, space);
        let progress = Progress::after(&outcome);
        self.pp.conditions.push(OpenCondition { progress, has_else: false, pos: token.pos });
        self.pp.is_skipping = !matches!(progress, Progress::Taking);
        outcome?;
        Ok(())
    }

    /// `%elif`, or `%else` if there is no condition.
    pub(super) fn next_branch(
        &mut self,
        condition: Option<Condition>,
        token: Token,
        operands: &[Token],
        space: bool,
    ) -> Outcome {
        self.require_open_condition(token)?;
        let OpenCondition { progress, has_else, pos } = *self.pp.conditions.top();
        if let Progress::Ignored = progress {
            return Ok(());
        }
        if has_else {
            let class = if condition.is_some() { WarningClass::PpElseElif } else { WarningClass::PpElseElse };
            self.warn(class, Warning::AfterElse { directive: self.show(token) }, token.pos);
        }
        let outcome = match (progress, condition) {
            (Progress::Seeking, Some(condition)) => match self.holds(condition, operands, space) {
                Err(problem) => Ok(self.excuse_branch(condition, operands, problem)),
                outcome => outcome,
            },
            (Progress::Seeking, None) => Ok(Some(true)),
            _ => Ok(None),
        };
        if let None = condition {
            self.ignore(operands);
        }
        let (progress, has_else) = (Progress::after(&outcome), has_else || matches!(condition, None));
        *self.pp.conditions.top() = OpenCondition { progress, has_else, pos };
        self.pp.is_skipping = !matches!(progress, Progress::Taking);
        outcome?;
        Ok(())
    }

    /// Goes on from an `%elif` whose test failed. NASM is still leaving lines out there and reports nothing, so sources
    /// with such a mistake exist and must assemble.
    #[cold]
    fn excuse_branch(&mut self, condition: Condition, operands: &[Token], problem: Problem) -> Option<bool> {
        let are_names = operands.iter().all(|name| matches!(name.kind, Kind::Identifier | Kind::ContextLocal));
        if matches!(condition.test, Test::Defined) && are_names && !operands.is_empty() {
            // A name whose context is missing is not defined.
            return Some(condition.negated);
        }
        let value = match condition.test {
            Test::Expression => self.expanded(operands).ok(),
            _ => None,
        };
        let value = value.and_then(|tokens| self.program.evaluate_leniently(self.cx, tokens.all()));
        let holds = value.map(|value| (value != 0) != condition.negated);
        let help = match holds {
            Some(true) => "the test counts as true, as it does in NASM",
            Some(false) => "the test counts as false, as it does in NASM",
            None => "this branch is left out, and so are all that follow it",
        };
        self.report(problem.into_warning(WarningClass::Suspect).help(help));
        holds
    }

    #[inline(always)]
    pub(super) fn end_condition(&mut self, token: Token, operands: &[Token]) -> Outcome {
        self.require_open_condition(token)?;
        if !matches!(self.pp.conditions.top().progress, Progress::Ignored) {
            self.ignore(operands);
        }
        self.close_conditions(self.pp.conditions.len - 1);
        Ok(())
    }

    #[inline(always)]
    fn require_open_condition(&mut self, token: Token) -> Outcome {
        if self.pp.conditions.len > self.pp.frames.top().outer_conditions {
            Ok(())
        } else {
            Err(self.unopened(token, "%if"))
        }
    }

    /// Closes all but the outermost `kept` conditions.
    #[inline(always)]
    pub(super) fn close_conditions(&mut self, kept: usize) {
        let conditions = &mut self.pp.conditions;
        if kept < conditions.len {
            conditions.len = kept;
        }
        self.pp.is_skipping = conditions.len > 0 && !matches!(conditions.top().progress, Progress::Taking);
    }

    /// Refuses a file that ends with more conditions open than the `outer` ones.
    pub(super) fn require_closed_conditions(&mut self, outer: usize) {
        if self.pp.conditions.len > outer {
            let pos = self.pp.conditions.top().pos;
            self.report_at(pos, Problem::fatal(Error::Unclosed { opener: "%if", closer: "%endif" }));
        }
    }

    /// Whether a condition holds. `space` says that white space follows its operands.
    pub(super) fn holds(&mut self, condition: Condition, operands: &[Token], space: bool) -> Outcome<Option<bool>> {
        let is_true = match condition.test {
            Test::Ignored => return Ok(None),
            Test::Expression => self.expand_and_evaluate(operands)? != 0,
            Test::Defined | Test::DefinedAlias if operands.is_empty() && space => {
                return Err(self.expected("a name", operands));
            }
            Test::Defined => self.any_name(operands, Self::is_defined)?,
            Test::DefinedAlias => self.any_name(operands, Self::is_alias)?,
            Test::Context => self.is_any_context(operands)?,
            Test::Macro => self.is_multi_defined(operands)?,
            test => {
                let mut expanded = self.pp.take_spare();
                self.expand(operands, &mut expanded)?;
                expanded.space |= space;
                let is_true = self.test_tokens(test, &expanded)?;
                self.pp.return_spare(expanded);
                is_true
            }
        };
        Ok(Some(is_true != condition.negated))
    }

    fn any_name(&mut self, mut names: &[Token], test: fn(&mut Self, Token) -> Outcome<bool>) -> Outcome<bool> {
        while let [name, rest @ ..] = names {
            if !matches!(name.kind, Kind::Identifier | Kind::ContextLocal) {
                return Err(self.expected("a name", names));
            } else if test(self, *name)? {
                return Ok(true);
            }
            names = rest;
        }
        Ok(false)
    }

    /// The tests that look at their operands after expansion.
    fn test_tokens(&mut self, test: Test, operands: &Tokens) -> Outcome<bool> {
        let mut tokens = operands.all();
        Ok(match test {
            Test::Identical(case) => self.are_halves_identical(tokens, case, operands.space)?,
            Test::Number => {
                while let [Token { kind: Kind::Plus | Kind::Minus, .. }, rest @ ..] = tokens {
                    tokens = rest;
                }
                match tokens {
                    // NASM's preprocessor reads `1.` as an integer and a name.
                    [Token { kind: Kind::Float, name, .. }, ..] => self.cx.names.text(*name).ends_with(b"."),
                    _ => matches!(tokens, [Token { kind: Kind::Integer, .. }, ..]),
                }
            }
            Test::Identifier => matches!(tokens, [Token { kind: Kind::Identifier, .. }, ..]),
            Test::String => matches!(tokens, [Token { kind: Kind::String, .. }, ..]),
            Test::Token => tokens.len() == 1,
            Test::Empty => tokens.is_empty(),
            Test::Variable => self.any_variable(tokens)?,
            Test::File => {
                let (name, _) = self.leading_string(tokens)?;
                self.charge(SEARCH_COST)?;
                self.cx.search(&name, 0).is_ok()
            }
            Test::Directive => self.is_directive(&self.word_or_string(tokens, "a directive's name")?),
            _ => {
                let package = standard::package(&self.word_or_string(tokens, "a package's name")?);
                package.is_some_and(|package| matches!(test, Test::Usable) || self.pp.standard.is_using(package))
            }
        })
    }

    /// `%ifidn`. NASM stops comparing when either side runs out, so white space after either makes them differ.
    /// That is why two empty arguments are not identical.
    fn are_halves_identical(&mut self, tokens: &[Token], case: Case, has_trailing_space: bool) -> Outcome<bool> {
        let mut comma = 0;
        while comma < tokens.len() && !matches!(tokens[comma].kind, Kind::Comma) {
            comma += 1;
        }
        if comma == tokens.len() {
            return Err(self.expected("two texts with a comma between them", &[]));
        }
        // A second comma is only noticed if the comparison gets that far.
        let (left, right) = (&tokens[..comma], &tokens[comma + 1..]);
        if let Some(second) = right.iter().position(|token| matches!(token.kind, Kind::Comma))
            && (second < comma || second == comma && tokens[comma].spaced)
            && self.are_identical(&left[..second], &right[..second], case)
        {
            return Err(Problem::error(Error::SecondComma).at(right[second].pos));
        }
        Ok(tokens.len() == 2 * comma + 1
            && !tokens[comma].spaced
            && !has_trailing_space
            && self.are_identical(&tokens[..comma], &tokens[comma + 1..], case))
    }

    /// Whether two texts have the same tokens. Strings count by their contents.
    pub(super) fn are_identical(&self, mut left: &[Token], mut right: &[Token], case: Case) -> bool {
        let names = &self.cx.names;
        while let ([one, left_rest @ ..], [other, right_rest @ ..]) = (left, right) {
            let is_same = match (one.kind, other.kind, case) {
                _ if one.name.0 == other.name.0 => true,
                (Kind::String, Kind::String, _) => {
                    let [one, other] =
                        [one, other].map(|token| lex::unquote(names.text(token.name)).unwrap_or_default());
                    one == other || (case == Case::Insensitive && one.eq_ignore_ascii_case(&other))
                }
                (.., Case::Insensitive) => names.folded(one.name) == names.folded(other.name),
                (.., Case::Sensitive) => false,
            };
            if !is_same {
                return false;
            }
            (left, right) = (left_rest, right_rest);
        }
        left.is_empty() && right.is_empty()
    }

    fn any_variable(&mut self, tokens: &[Token]) -> Outcome<bool> {
        let mut is_set = false;
        for token in tokens {
            let name = match token.kind {
                Kind::Variable => self.variable_name(*token),
                _ => self.word_or_string(&[*token], "a variable's name")?,
            };
            is_set |= self.cx.variable(&name).is_some();
        }
        Ok(is_set)
    }

    fn is_directive(&self, name: &[u8]) -> bool {
        const OF_ASSEMBLER: &str = "absolute bits common cpu default extern float global list pragma required sectalign \
            section segment static warning db dw dd dq dt do dy dz resb resw resd resq rest reso resy resz equ incbin";
        match &*name.to_ascii_lowercase() {
            [b'%', name @ ..] => Directive::named(name).is_some(),
            name => OF_ASSEMBLER.split(' ').any(|known| known.as_bytes() == name),
        }
    }
}
