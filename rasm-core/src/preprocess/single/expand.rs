//! Expands the single-line macros of a line.
//!
//! A line is scanned from left to right, but a macro's body from right to left, and what a macro gave is not scanned
//! again unless something is pasted. That is NASM's order, and it shows: within a body, a call's arguments are
//! expanded before the call; on the line itself they are expanded inside it, where its own name is disabled.
//! So a body's tokens are fed, last first, onto a stack whose top is the leftmost token so far.

use super::Meaning;
use crate::lex::{Kind, Token};
use crate::limits::Limit;
use crate::preprocess::buffer::{Buffer, Kinds, Range, Tokens};
use crate::preprocess::paste::Paste;
use crate::preprocess::table::NONE;
use crate::preprocess::{Outcome, Run};

const NAMES: Kinds = Kinds::of(&[Kind::Identifier, Kind::ContextLocal, Kind::Directive]);
const PASTE: Kinds = Kinds::of(&[Kind::Paste]);
/// The tokens of a body that stand for something else.
const SPECIAL: Kinds =
    NAMES.or(Kinds::of(&[Kind::Placeholder, Kind::ConditionalComma, Kind::OwnName, Kind::OwnSingleLineName]));

/// The expansions under way.
#[derive(Default)]
pub(in crate::preprocess) struct Expander {
    expansions: Buffer<Expansion>,
    /// The result so far, in reverse.
    pub(super) stack: Buffer<Token>,
    pub(super) arguments: Buffer<Range>,
    pub(super) argument_tokens: Buffer<Token>,
    /// How many tokens the line has caused, and how many it may.
    spent: u64,
    allowed: u64,
    /// How deeply arguments are being expanded for their values, which uses the call stack.
    pub(super) depth: usize,
}

impl Expander {
    #[inline(always)]
    pub fn is_busy(&self) -> bool {
        self.expansions.len > 0
    }

    /// Gives the number of tokens that the last line caused.
    #[inline(always)]
    pub fn begin_line(&mut self, allowed: u64) -> u64 {
        let spent = self.spent;
        (self.spent, self.allowed) = (0, allowed);
        spent
    }
}

/// A macro, and the arguments that were found for it.
#[derive(Clone, Copy)]
pub(super) struct Invocation {
    pub single: usize,
    pub name: Token,
    /// Where its arguments start in the expander's buffers.
    pub first_argument: usize,
    pub first_token: usize,
}

#[derive(Clone, Copy)]
struct Expansion {
    invocation: Invocation,
    /// How many tokens of the body have not been fed.
    body_left: usize,
    /// What has not been fed of an argument, or of a function's result.
    argument: Range,
    /// White space precedes the argument.
    is_argument_spaced: bool,
    /// The height of the stack at the start. A call in the body cannot take arguments from below it.
    floor: usize,
    /// The height of the stack before the latest argument. A `%,` stays if anything has come since.
    comma_floor: usize,
}

impl Run<'_, '_> {
    /// Replaces `out` with `tokens`, expanded and pasted.
    pub(in crate::preprocess) fn expand(&mut self, tokens: &[Token], out: &mut Tokens) -> Outcome {
        self.expand_once(tokens, out)?;
        while (out.has_seam || out.kinds.meets(PASTE)) && self.paste(out, Paste::AfterExpansion)? {
            let mut pasted = self.pp.take_spare();
            std::mem::swap(out, &mut pasted);
            self.spend(pasted.buffer.len)?;
            let has_expanded = self.expand_once(pasted.all(), out)?;
            out.space |= pasted.space;
            self.pp.return_spare(pasted);
            if !has_expanded {
                break;
            }
        }
        Ok(())
    }

    /// Scans `tokens` once, and says whether any of them was a macro.
    fn expand_once(&mut self, mut tokens: &[Token], out: &mut Tokens) -> Outcome<bool> {
        out.clear();
        let mut has_expanded = false;
        while let [token, rest @ ..] = tokens {
            tokens = rest;
            let index = if NAMES.has(token.kind) { self.callable(*token) } else { NONE };
            if index == NONE {
                out.push(*token);
            } else if let Some(only) = self.lone_token(index, *token) {
                out.push(only);
                has_expanded = true;
            } else if let Some((invocation, used)) = self.invocation(index, *token, rest)? {
                tokens = &rest[used..];
                self.invoke(invocation, out)?;
                has_expanded = true;
            } else {
                out.push(*token);
            }
        }
        Ok(has_expanded)
    }

    /// The newest macro that a token names, or `NONE`.
    #[inline(always)]
    fn callable(&mut self, token: Token) -> u32 {
        match token.kind {
            Kind::ContextLocal => self.context_name(token).map_or(NONE, |name| self.single_named(name)),
            _ => self.single_named(token.name),
        }
    }

    /// The expansion of a macro that stands for one token which is no macro, as most do.
    #[inline(always)]
    fn lone_token(&mut self, index: u32, name: Token) -> Option<Token> {
        let single = &(*self.pp.singles)[index as usize];
        if single.body.len != 1 || single.active > 0 || single.space_follows || !matches!(single.parameters, None) {
            return None;
        }
        let only = single.body[0];
        let is_final = match only.kind {
            Kind::Identifier => self.newest_single(only.name) == NONE,
            kind => !SPECIAL.has(kind),
        };
        if is_final { Some(Token { spaced: name.spaced, pos: name.pos, ..only }) } else { None }
    }

    /// Appends all that an invocation expands to.
    pub(super) fn invoke(&mut self, invocation: Invocation, out: &mut Tokens) -> Outcome {
        let (floor, outer) = (self.pp.expander.stack.len, self.pp.expander.expansions.len);
        // This stands for whatever follows, and takes the white space before an empty expansion.
        self.pp.expander.stack.push(Token { kind: Kind::Other, spaced: false, ..invocation.name });
        let mut outcome = self.begin(invocation);
        while matches!(outcome, Ok(())) && self.pp.expander.expansions.len > outer {
            outcome = self.feed();
        }
        while self.pp.expander.expansions.len > outer {
            self.finish();
        }
        let expander = &mut self.pp.expander;
        while expander.stack.len > floor + 1 {
            out.push(expander.stack.pop());
        }
        out.space |= expander.stack.pop().spaced;
        (expander.arguments.len, expander.argument_tokens.len) = (invocation.first_argument, invocation.first_token);
        outcome
    }

    fn begin(&mut self, invocation: Invocation) -> Outcome {
        if self.pp.expander.expansions.len as u64 >= self.cx.limits.get(Limit::MacroLevels) {
            let problem = self.cx.limits.exceeded(Limit::MacroLevels, "single-line macros nest too deeply");
            return Err(problem.at(invocation.name.pos));
        }
        let single = &mut (*self.pp.singles)[invocation.single];
        single.active += 1;
        self.pp.expander.stack.top().spaced |= single.space_follows;
        let (body_left, floor) = (single.body.len, self.pp.expander.stack.len);
        let (argument, is_argument_spaced) = (Range { start: 0, end: 0 }, false);
        let expansion = Expansion { invocation, body_left, argument, is_argument_spaced, floor, comma_floor: floor };
        self.pp.expander.expansions.push(expansion);
        match single.meaning {
            Meaning::Body | Meaning::Alias if matches!(single.parameters, None) => {}
            Meaning::Body | Meaning::Alias => self.prepare_arguments(invocation)?,
            Meaning::Computed(_) | Meaning::Function(_) => {
                let result = self.call_function(invocation).map_err(|problem| problem.at(invocation.name.pos))?;
                let argument = self.add_argument_tokens(result.all())?;
                self.pp.expander.expansions.top().argument = argument;
            }
        }
        self.spend(body_left + 1)
    }

    fn finish(&mut self) {
        let expander = &mut self.pp.expander;
        let invocation = expander.expansions.pop().invocation;
        expander.stack.top().spaced |= invocation.name.spaced;
        (expander.arguments.len, expander.argument_tokens.len) = (invocation.first_argument, invocation.first_token);
        (*self.pp.singles)[invocation.single].active -= 1;
    }

    /// Goes on with the innermost expansion, until it ends or meets a name.
    fn feed(&mut self) -> Outcome {
        let Expander { expansions, stack, arguments, argument_tokens, .. } = &mut self.pp.expander;
        let expansion = expansions.top();
        let Invocation { single, name, first_argument, .. } = expansion.invocation;
        let single = &(*self.pp.singles)[single];
        loop {
            let is_from_argument = !expansion.argument.is_empty();
            let mut token;
            if is_from_argument {
                expansion.argument.end -= 1;
                token = argument_tokens[expansion.argument.end as usize];
                token.spaced |= expansion.is_argument_spaced && expansion.argument.is_empty();
            } else if expansion.body_left > 0 {
                expansion.body_left -= 1;
                token = single.body[expansion.body_left];
                if let Kind::Placeholder = token.kind {
                    let argument = arguments[first_argument + token.pos.0 as usize];
                    (expansion.argument, expansion.is_argument_spaced) = (argument, token.spaced);
                    expansion.comma_floor = stack.len;
                    stack.top().spaced |= token.spaced && argument.is_empty();
                    return self.spend((argument.end - argument.start) as usize);
                }
                // A problem with the token is shown where the macro was used.
                token.pos = name.pos;
            } else {
                self.finish();
                return Ok(());
            }

            match token.kind {
                Kind::Identifier | Kind::ContextLocal | Kind::Directive => {
                    let floor = expansion.floor;
                    return self.feed_name(token, floor);
                }
                Kind::ConditionalComma if stack.len <= expansion.comma_floor => stack.top().spaced |= token.spaced,
                Kind::ConditionalComma => {
                    stack.push(Token { kind: Kind::Comma, name: self.cx.names.intern(b","), ..token })
                }
                Kind::OwnName | Kind::OwnSingleLineName => {
                    let is_as_declared = self.cx.names.text(token.name).ends_with(b"??");
                    let (kind, name) =
                        if is_as_declared { (Kind::Identifier, single.name) } else { (name.kind, name.name) };
                    stack.push(Token { kind, name, ..token });
                }
                _ => stack.push(token),
            }
        }
    }

    fn feed_name(&mut self, token: Token, floor: usize) -> Outcome {
        let index = self.callable(token);
        if index == NONE {
            self.pp.expander.stack.push(token);
        } else if let Some(only) = self.lone_token(index, token) {
            self.pp.expander.stack.push(only);
        } else if let Some(invocation) = self.invocation_on_stack(index, token, floor)? {
            return self.begin(invocation);
        } else {
            self.pp.expander.stack.push(token);
        }
        Ok(())
    }

    /// Counts tokens against what one line may cause.
    #[inline(always)]
    pub(super) fn spend(&mut self, tokens: usize) -> Outcome {
        self.pp.expander.spent += tokens as u64;
        if self.pp.expander.spent > self.pp.expander.allowed { Err(self.too_many_tokens()) } else { Ok(()) }
    }
}
