//! The interpreter: takes the next line, has it substituted and expanded, and carries it out.
//!
//! This is the plain way, which serves every line and gives every message. Its methods hold no state of their own:
//! each asks the [expander](super::expander) what a directive's operands mean, and then tells a part.

mod blocks;
mod branches;
mod builtin;
mod calls;
mod contexts;
mod definitions;
mod files;
mod late;
mod line_directive;
mod listing;
mod pragmas;
mod reader;
mod stack_frames;

use std::rc::Rc;

use super::body::{BlockKind, Body};
use super::budget::TOKENS_PER_LINE;
use super::compile::{Machine, Resolver, Stage};
use super::directive::Directive;
use super::errors::Error;
use super::expander::Expander;
use super::input::{InputKind, OpenFile};
use super::kinds::Kinds;
use super::line::Line;
use super::session::Session;
use super::{Assembler, Outcome, Parts};
use crate::context::Context;
use crate::diagnostic::Problem;
use crate::lex::{Kind, Token};

pub(super) struct Interpreter<'i, 'c> {
    parts: &'i mut Parts,
    cx: &'i mut Context<'c>,
    assembler: &'i mut dyn Assembler,
}

impl<'i, 'c> Interpreter<'i, 'c> {
    #[inline(always)]
    pub fn new(parts: &'i mut Parts, cx: &'i mut Context<'c>, assembler: &'i mut dyn Assembler) -> Self {
        Interpreter { parts, cx, assembler }
    }

    #[inline(always)]
    fn session(&mut self) -> Session<'_, 'c> {
        let Parts { budget, speller, inputs, settings, .. } = self.parts;
        Session { cx: self.cx, assembler: self.assembler, budget, speller, inputs, settings }
    }

    #[inline(always)]
    fn expander(&mut self) -> Expander<'_, 'c> {
        let Parts { budget, speller, inputs, settings, macros, contexts, scratch, .. } = self.parts;
        let session = Session { cx: self.cx, assembler: self.assembler, budget, speller, inputs, settings };
        Expander::new(session, macros, contexts, scratch)
    }

    #[inline(always)]
    fn machine(&mut self) -> Machine<'_, 'c> {
        let Parts { budget, speller, inputs, macros, contexts, conditions, .. } = self.parts;
        let outer_conditions = inputs.outer_conditions();
        let resolver = Resolver { cx: self.cx, macros, speller, contexts, call: inputs.call_mut(), budget };
        Machine { resolver, conditions, outer_conditions }
    }

    /// Whether stored lines may be run or skipped unseen. A listing shows each, and a late block checks each.
    #[inline(always)]
    fn may_use_fast_paths(&self) -> bool {
        !self.parts.settings.avoids_fast_paths
            && matches!((&self.cx.listing, self.parts.late.innermost()), (None, None))
    }

    /// Works until `out` has a line for the assembler, and says whether it has.
    pub fn next_line(&mut self, line: &mut Line, out: &mut Vec<Token>) -> bool {
        self.cx.names.forget_transient();
        while !self.cx.reporter.is_stopped() {
            let outcome = match self.parts.inputs.kind() {
                InputKind::Bottom => break,
                _ if self.parts.inputs.rest().is_empty() => self.end_input(),
                InputKind::File(file) => self.file_line(*file, line, out),
                InputKind::Macro(body) | InputKind::Loop { body, .. } => self.stored_line(&Rc::clone(body), line, out),
            };
            match outcome {
                Ok(false) => {}
                Ok(true) => {
                    self.list_expansion(out);
                    return !self.cx.reporter.is_stopped();
                }
                Err(problem) => self.session().report(problem),
            }
        }
        false
    }

    /// Carries out the next line of a file, and says whether that left a line in `out`.
    #[inline(always)]
    fn file_line(&mut self, file: OpenFile, line: &mut Line, out: &mut Vec<Token>) -> Outcome<bool> {
        let known_names = self.cx.names.len();
        self.read_line(file, out)?;
        let tokens = &**out;
        if tokens.is_empty() {
            return Ok(false);
        }
        if self.cx.options.skip_preprocessor {
            return Ok(true);
        } else if self.is_plain(tokens) {
            // The assembler keeps only the values of a statement's literals. A directive may take one for a name.
            if !matches!(tokens[0].kind, Kind::OpenBracket) {
                self.cx.names.mark_transient(known_names);
            }
            return Ok(true);
        }
        self.begin_line()?;
        let directive = self.directive_of(tokens);
        if let Some(_) = directive
            && !self.is_passed_over(directive)
        {
            self.warn_of_open_string(tokens);
        }
        let needs_substitution = tokens.iter().any(|token| Kinds::SUBSTITUTED.has(token.kind));
        Ok(self.prepare(tokens, directive, needs_substitution, line)? && self.carry_out(line, out)?)
    }

    /// Whether a line counts, and has nothing in it for the preprocessor. Then it goes out as it was lexed.
    #[inline(always)]
    fn is_plain(&mut self, mut tokens: &[Token]) -> bool {
        while let [token, rest @ ..] = tokens {
            let is_plain = match token.kind {
                Kind::Identifier => self.parts.macros.is_plain(token.name, self.cx),
                kind => !Kinds::OF_PREPROCESSOR.has(kind),
            };
            if !is_plain {
                return false;
            }
            tokens = rest;
        }
        !self.parts.conditions.is_skipping() && !self.parts.settings.avoids_fast_paths
    }

    /// Lets the machine run what it can of a macro or a loop, and carries out the line that it stops at.
    #[inline(always)]
    fn stored_line(&mut self, body: &Body, line: &mut Line, out: &mut Vec<Token>) -> Outcome<bool> {
        let (rest, lines) = (self.parts.inputs.rest(), body.lines());
        let (index, stage) = if self.may_use_fast_paths() {
            self.machine().run(body, rest, line)
        } else {
            (rest.start(), Stage::Stored)
        };
        if index == rest.end() {
            self.parts.inputs.advance_to(index);
            return Ok(false);
        }
        let stored = &lines[index];
        self.parts.inputs.advance_to(index + 1);
        self.parts.inputs.set_line(stored.pos);
        self.begin_line()?;
        if !matches!(stage, Stage::Stored) {
            self.parts.budget.add(1 + line.len() / TOKENS_PER_LINE);
            return if let Stage::Expanded = stage {
                self.call_or_hand_over(line, out)
            } else {
                self.carry_out(line, out)
            };
        }

        let tokens = body.tokens(stored);
        self.list_tokens(stored.pos, tokens);
        self.parts.budget.add(1 + tokens.len() / TOKENS_PER_LINE);
        let has_output =
            self.prepare(tokens, stored.directive, stored.needs_substitution, line)? && self.carry_out(line, out)?;
        if self.parts.conditions.is_skipping()
            && let (Some(Directive::If(_) | Directive::Elif(_) | Directive::Else), Some(partner)) =
                (stored.directive, stored.partner)
            && (partner as usize) < rest.end()
            && self.may_use_fast_paths()
        {
            self.parts.inputs.advance_to(partner as usize);
        }
        Ok(has_output)
    }

    #[inline(always)]
    fn directive_of(&mut self, tokens: &[Token]) -> Option<Directive> {
        match tokens {
            [Token { kind: Kind::Directive, name, .. }, ..] => self.parts.macros.directive(*name, self.cx),
            _ => None,
        }
    }

    /// Replaces `line` with `tokens`, substituted. False if they are left out.
    #[inline(always)]
    fn prepare(
        &mut self,
        tokens: &[Token],
        directive: Option<Directive>,
        substitutes: bool,
        line: &mut Line,
    ) -> Outcome<bool> {
        if self.is_passed_over(directive) {
            self.pass_over(directive, tokens);
            return Ok(false);
        }
        if substitutes && !self.has_dead_operands(directive) {
            if let Err(problem) = self.expander().substitute(tokens, line) {
                self.recover(directive, problem, line)?;
            }
            self.parts.budget.add(line.len() / TOKENS_PER_LINE);
        } else {
            line.clear();
            line.extend(tokens);
        }
        Ok(true)
    }

    #[inline(always)]
    fn begin_line(&mut self) -> Outcome {
        if self.parts.budget.begin_line() { self.check_limits() } else { Ok(()) }
    }

    #[cold]
    fn check_limits(&mut self) -> Outcome {
        let Parts { macros, inputs, conditions, contexts, .. } = &*self.parts;
        let listing = self.cx.listing.as_ref().map_or(0, |listing| listing.size());
        self.cx.macro_memory = macros.size() + inputs.size() + conditions.size() + contexts.size() + listing;
        self.session().check_limits()?;
        self.parts.budget.note_recount();
        Ok(())
    }

    /// Gives up on a line that could not be substituted. One that opens a block must still do that.
    fn recover(&mut self, directive: Option<Directive>, problem: Problem, line: &mut Line) -> Outcome {
        use Directive::{If, Macro, RecursiveMacro, Rep};
        let Some(If(_) | Rep | Macro(_) | RecursiveMacro(_)) = directive else { return Err(problem) };
        let mut session = self.session();
        session.report(problem);
        line.truncate(1);
        line.push(session.number(0, line[0].pos));
        Ok(())
    }

    /// Carries out a substituted line, and says whether that left one in `out`.
    fn carry_out(&mut self, line: &mut Line, out: &mut Vec<Token>) -> Outcome<bool> {
        match self.directive_of(line.tokens()) {
            None => {
                self.expander().expand(line)?;
                self.call_or_hand_over(line, out)
            }
            Some(Directive::Pragma) => self.pragma(line).and_then(|()| self.hand_over(line, out)),
            Some(directive) => self.directive(directive, line.tokens(), line.ends_in_space()).map(|()| false),
        }
    }

    /// The same for an expanded line.
    fn call_or_hand_over(&mut self, line: &mut Line, out: &mut Vec<Token>) -> Outcome<bool> {
        match self.call_in(line) {
            Ok(()) if line.is_empty() => Ok(false),
            Ok(()) => self.hand_over(line, out),
            Err(problem) => Err(problem),
        }
    }

    #[inline(always)]
    fn hand_over(&mut self, line: &mut Line, out: &mut Vec<Token>) -> Outcome<bool> {
        if line.may_fuse() || line.may_hold(Kinds::OF_PREPROCESSOR) {
            self.expander().finish_line(line)?;
        }
        out.clear();
        out.extend_from_slice(line.tokens());
        Ok(!line.is_empty())
    }

    fn directive(&mut self, directive: Directive, line: &[Token], ends_in_space: bool) -> Outcome {
        let &[token, ref operands @ ..] = line else { return Ok(()) };
        if let Some(_) = self.parts.late.innermost() {
            self.check_late_directive(directive, token)?;
        }
        match directive {
            Directive::If(condition) => self.open_condition(condition, token, operands, ends_in_space),
            Directive::Elif(condition) => self.next_branch(Some(condition), token, operands, ends_in_space),
            Directive::Else => self.next_branch(None, token, operands, ends_in_space),
            Directive::EndIf => self.end_condition(token, operands),
            Directive::Define(definer, case) => self.define_single((definer, case), token, operands, ends_in_space),
            Directive::Undefine | Directive::UndefineAlias => self.undefine_single(directive, token, operands),
            Directive::Macro(case) | Directive::RecursiveMacro(case) => {
                self.define_multi(directive, case, token, operands)
            }
            Directive::EndMacro => Err(self.unopened(token, "%macro")),
            Directive::ExitMacro => self.exit(BlockKind::Macro, token),
            Directive::Unmacro(case) => self.undefine_multi(operands, case),
            Directive::Rotate => self.rotate(token, operands),
            Directive::Rep => self.repeat(token, operands),
            Directive::EndRep => Err(self.unopened(token, "%rep")),
            Directive::ExitRep => self.exit(BlockKind::Rep, token),
            Directive::Include | Directive::Require => self.include(directive, operands),
            Directive::Use => self.use_package(operands),
            Directive::Depend => self.depend(operands),
            Directive::Push => self.push_context(operands),
            Directive::Pop => self.pop_context(token, operands),
            Directive::Replace => self.rename_context(token, operands),
            Directive::Argument | Directive::Local => self.name_stack_slots(directive, token, operands),
            Directive::StackSize => self.set_stack_size(operands),
            Directive::Message(message) => self.message(message, token, operands),
            Directive::Clear => self.clear(operands),
            Directive::Aliases => self.set_aliases(operands),
            // The reader takes the `%line` that a file spells out, and `carry_out` every `%pragma`.
            Directive::Line | Directive::Pragma => {
                Err(Problem::error(Error::Stray { token: self.session().show(token) }))
            }
        }
    }

    fn unopened(&mut self, closer: Token, opener: &'static str) -> Problem {
        Problem::error(Error::Unopened { closer: self.session().show(closer), opener })
    }
}
