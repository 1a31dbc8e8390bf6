//! The main loop: takes the next line, and carries it out.

use super::buffer::{Kinds, Range, Tokens};
use super::code::{Block, Line, SUBSTITUTED};
use super::directive::Directive;
use super::errors::Error;
use super::frames::Input;
use super::table::NONE;
use super::{Outcome, Run};
use crate::diagnostic::Problem;
use crate::lex::{Kind, Token};
use crate::limits::Limit;

/// The kinds that the assembler has no use for.
pub(super) const PREPROCESSOR_KINDS: Kinds = Kinds::from(Kind::OpenString);

impl Run<'_, '_> {
    pub(super) fn next_line(&mut self, line: &mut Tokens, expanded: &mut Tokens, out: &mut Vec<Token>) -> bool {
        if let Some(main) = self.pp.unopened {
            self.pp.unopened = None;
            self.open_main(main).unwrap_or_else(|problem| self.report(problem));
        }
        out.clear();
        while self.pp.frames.len > 0 && !self.cx.reporter.is_stopped() {
            let frame = self.pp.frames.top();
            let outcome = if frame.rest.is_empty() {
                self.finish_frame().map(|()| false)
            } else if let Input::File { .. } = frame.input {
                self.file_line(line, expanded, out)
            } else {
                self.stored_line(line, expanded, out)
            };
            match outcome {
                Ok(false) => {}
                Ok(true) => return !self.cx.reporter.is_stopped(),
                Err(problem) => self.report(problem),
            }
        }
        false
    }

    /// Carries out the next line of a file, and says whether that left a line in `out`.
    fn file_line(&mut self, line: &mut Tokens, expanded: &mut Tokens, out: &mut Vec<Token>) -> Outcome<bool> {
        self.read_line(out)?;
        let tokens = &**out;
        if tokens.is_empty() || self.cx.options.skip_preprocessor {
            return Ok(!tokens.is_empty());
        }
        if !self.pp.is_skipping && self.is_plain(tokens) {
            return Ok(true);
        }
        let directive = self.directive_of(tokens);
        self.begin_line()?;
        if self.pp.is_skipping && !self.steers_skipping(directive) {
            self.pass_over(directive, tokens[0].pos);
            return Ok(false);
        }
        if directive.is_some() {
            self.warn_of_open_string(tokens);
        }
        if tokens.iter().any(|token| SUBSTITUTED.has(token.kind)) && !self.has_passed(directive) {
            // Substitution works on stored lines. Unless a standard macro was stored meanwhile, this one can go again.
            let (first_token, first_line) = (self.pp.code.tokens.len, self.pp.code.lines.len);
            self.store(tokens, directive, tokens[0].pos);
            let outcome = self.substitute(self.pp.code.lines[first_line].tokens, line);
            if self.pp.code.lines.len == first_line + 1 {
                (self.pp.code.tokens.len, self.pp.code.lines.len) = (first_token, first_line);
            }
            outcome.or_else(|problem| self.recover(directive, problem, line))?;
        } else {
            line.clear();
            line.buffer.extend(tokens);
        }
        self.carry_out(line, expanded, out)
    }

    /// Whether a line has nothing in it for the preprocessor.
    fn is_plain(&mut self, mut tokens: &[Token]) -> bool {
        while let [token, rest @ ..] = tokens {
            if let Kind::Identifier = token.kind {
                let family = self.family(token.name);
                if family.single != NONE || family.multi != NONE {
                    return false;
                }
            } else if PREPROCESSOR_KINDS.has(token.kind) {
                return false;
            }
            tokens = rest;
        }
        true
    }

    /// The same for the next line of a macro or a loop.
    #[inline(always)]
    fn stored_line(&mut self, line: &mut Tokens, expanded: &mut Tokens, out: &mut Vec<Token>) -> Outcome<bool> {
        let frame = self.pp.frames.top();
        let index = frame.rest.start;
        let Line { tokens, kinds, directive, pos, partner } = self.pp.code.lines[index as usize];
        let is_partner_near = partner < frame.rest.end;
        frame.line = Some(pos);
        self.skip_to(index + 1);
        self.pp.work += 1 + (tokens.end - tokens.start) as u64 / 16;
        self.begin_line()?;

        let has_output = if self.pp.is_skipping && !self.steers_skipping(directive) {
            self.pass_over(directive, pos);
            false
        } else {
            if kinds.meets(SUBSTITUTED) && !self.has_passed(directive) {
                if let Err(problem) = self.substitute(tokens, line) {
                    self.recover(directive, problem, line)?;
                }
                self.pp.work += line.buffer.len as u64 / 16;
            } else {
                line.clear();
                line.buffer.extend(self.pp.code.tokens.slice(tokens));
            }
            self.carry_out(line, expanded, out)?
        };
        if self.pp.is_skipping
            && is_partner_near
            && let Some(Directive::If(_) | Directive::Elif(_) | Directive::Else) = directive
        {
            self.skip_to(partner);
        }
        Ok(has_output)
    }

    /// Settles the account of the last line's expansions, and opens that of the next.
    #[inline(always)]
    fn begin_line(&mut self) -> Outcome {
        let spent = self.pp.expander.begin_line(self.cx.limits.get(Limit::MacroTokens));
        self.charge(spent as usize / 16)
    }

    /// Gives up on a line that could not be substituted. One that opens a block must still do that.
    fn recover(&mut self, directive: Option<Directive>, problem: Problem, line: &mut Tokens) -> Outcome {
        if !matches!(
            directive,
            Some(Directive::If(_) | Directive::Rep | Directive::Macro(_) | Directive::RecursiveMacro(_))
        ) {
            return Err(problem);
        }
        self.report(problem);
        line.truncate(1);
        line.push(self.number(0, line.buffer[0].pos));
        Ok(())
    }

    #[inline(always)]
    fn carry_out(&mut self, line: &mut Tokens, expanded: &mut Tokens, out: &mut Vec<Token>) -> Outcome<bool> {
        let tokens = line.all();
        match self.directive_of(tokens) {
            None => {
                self.expand(tokens, expanded)?;
                expanded.space |= line.space;
                self.call_in(expanded)?;
            }
            Some(Directive::Pragma) => self.pragma(tokens, expanded)?,
            Some(directive) => {
                self.directive(directive, tokens, line.space)?;
                return Ok(false);
            }
        }
        if expanded.buffer.len == 0 { Ok(false) } else { self.hand_over(expanded, out) }
    }

    fn directive(&mut self, directive: Directive, line: &[Token], has_trailing_space: bool) -> Outcome {
        let &[token, ref operands @ ..] = line else { return Ok(()) };
        match directive {
            Directive::If(condition) => self.open_condition(condition, token, operands, has_trailing_space),
            Directive::Elif(condition) => self.next_branch(Some(condition), token, operands, has_trailing_space),
            Directive::Else => self.next_branch(None, token, operands, false),
            Directive::EndIf => self.end_condition(token, operands),
            Directive::Define(definer, case) => self.define(definer, case, operands, has_trailing_space),
            Directive::Undefine => self.undefine(operands, true),
            Directive::UndefineAlias => self.undefine(operands, false),
            Directive::Macro(case) => self.define_multi(line, case, false),
            Directive::RecursiveMacro(case) => self.define_multi(line, case, true),
            Directive::EndMacro => Err(self.unopened(token, "%macro")),
            Directive::ExitMacro => self.exit(Block::Macro, token),
            Directive::Unmacro(case) => self.undefine_multi(operands, case),
            Directive::Rotate => self.rotate(token, operands),
            Directive::Rep => self.repeat(token, operands),
            Directive::EndRep => Err(self.unopened(token, "%rep")),
            Directive::ExitRep => self.exit(Block::Rep, token),
            Directive::Include => self.include(operands, false),
            Directive::Require => self.include(operands, true),
            Directive::Use => self.use_package(operands),
            Directive::Depend => self.depend(operands),
            Directive::Push => self.push_context(operands),
            Directive::Pop => self.pop_context(token, operands),
            Directive::Replace => self.rename_context(token, operands),
            Directive::Argument => self.name_stack_slots(token, operands, false),
            Directive::Local => self.name_stack_slots(token, operands, true),
            Directive::StackSize => self.set_stack_size(operands),
            Directive::Message(message) => self.message(message, token, operands),
            Directive::Clear => self.clear(operands),
            Directive::Aliases => self.set_aliases(operands),
            // The reader takes the `%line` that a file spells out, and `carry_out` every `%pragma`.
            Directive::Line | Directive::Pragma => Err(Problem::error(Error::Stray { token: self.show(token) })),
        }
    }

    pub(super) fn unopened(&self, closer: Token, opener: &'static str) -> Problem {
        Problem::error(Error::Unopened { closer: self.show(closer), opener })
    }

    /// Adds stored lines to the listing.
    pub(super) fn list_stored(&mut self, lines: Range) {
        let Some(level) = self.pp.frames.top().level else { return };
        for index in lines.start..lines.end {
            let line = self.pp.code.lines[index as usize];
            let text = self.spelling_of(self.pp.code.tokens.slice(line.tokens));
            if let Some(listing) = &mut self.pp.listing {
                listing.add_line(self.cx.sources.line_at(line.pos).1, level, text);
            }
        }
    }
}
