//! The second step on a line: its single-line macros.
//!
//! A line is scanned from left to right, but a macro's body from right to left, and what a macro gave is not scanned
//! again unless something is pasted. That is NASM's order, and it shows: within a body, a call's arguments are
//! expanded before the call; on the line itself they are expanded inside it, where its own name is disabled.
//! So a body's tokens are fed, last first, onto a stack whose top is the leftmost token so far.

use super::Expander;
use crate::lex::{Kind, Token};
use crate::limits::Limit;
use crate::preprocess::Outcome;
use crate::preprocess::buffer::{Buffer, Extent};
use crate::preprocess::kinds::Kinds;
use crate::preprocess::line::Line;
use crate::preprocess::paste::Paste;
use crate::preprocess::table::{Lookup, SingleId, SingleKind};

const PASTE: Kinds = Kinds::of(&[Kind::Paste]);

/// The expansions under way.
#[derive(Default)]
pub(super) struct Expansions {
    open: Buffer<Expansion>,
    /// The result so far, in reverse.
    pub stack: Buffer<Token>,
    pub arguments: Buffer<SingleArgument>,
    pub argument_tokens: Buffer<Token>,
    /// How deeply arguments are being expanded for their values, which uses the call stack.
    pub depth: usize,
}

impl Expansions {
    #[inline(always)]
    pub fn is_idle(&self) -> bool {
        self.open.is_empty() && self.stack.is_empty() && self.arguments.is_empty() && self.depth == 0
    }

    /// An invocation whose arguments are yet to be added.
    #[inline(always)]
    pub fn invocation(&self, single: SingleId, name: Token) -> Invocation {
        Invocation { single, name, first_argument: self.arguments.len(), first_token: self.argument_tokens.len() }
    }

    #[inline(always)]
    pub fn drop_arguments(&mut self, invocation: Invocation) {
        self.arguments.truncate(invocation.first_argument);
        self.argument_tokens.truncate(invocation.first_token);
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct SingleArgument {
    pub tokens: Extent,
    /// Only a parameter with `!` leaves this set.
    pub ends_in_space: bool,
}

impl SingleArgument {
    #[inline(always)]
    pub fn bare(tokens: Extent) -> Self {
        SingleArgument { tokens, ends_in_space: false }
    }
}

/// A macro, and the arguments that were found for it.
#[derive(Clone, Copy)]
pub(super) struct Invocation {
    pub single: SingleId,
    pub name: Token,
    /// Where its arguments start among those of all expansions.
    pub first_argument: usize,
    pub first_token: usize,
}

#[derive(Clone, Copy)]
struct Expansion {
    invocation: Invocation,
    /// How many tokens of the body have not been fed.
    body_left: usize,
    /// What has not been fed of an argument, or of a function's result.
    argument: Extent,
    /// White space precedes the argument.
    is_argument_spaced: bool,
    /// The height of the stack at the start. A call in the body cannot take arguments from below it.
    floor: usize,
    /// The height of the stack before the latest argument. A `%,` stays if anything has come since.
    comma_floor: usize,
}

impl Expander<'_, '_> {
    /// Expands and pastes a line.
    pub fn expand(&mut self, line: &mut Line) -> Outcome {
        // The line's own white space counts for nothing while it is pasted.
        let ends_in_space = line.take_space();
        self.scan(line)?;
        while (line.may_fuse() || line.may_hold(PASTE)) && self.paste(line, Paste::AfterExpansion)? {
            self.session.spend(line.len())?;
            if !self.scan(line)? {
                break;
            }
        }
        line.add_space(ends_in_space);
        Ok(())
    }

    /// Scans a line once, and says whether anything in it was a macro. As long as each stands for one token, the line
    /// is changed in place.
    fn scan(&mut self, line: &mut Line) -> Outcome<bool> {
        let (mut index, mut has_expanded) = (0, false);
        while index < line.len() {
            match self.look_up(line[index]) {
                Lookup::Undefined => {}
                Lookup::Token(lexeme) => {
                    line.replace(index, lexeme);
                    has_expanded = true;
                }
                Lookup::Callable | Lookup::Other => return Ok(self.rebuild_from(index, line)? || has_expanded),
            }
            index += 1;
        }
        Ok(has_expanded)
    }

    #[inline(always)]
    fn look_up(&mut self, token: Token) -> Lookup {
        match token.kind {
            Kind::Identifier => self.macros.resolve(token.name, self.session.cx),
            Kind::ContextLocal | Kind::Directive => Lookup::Other,
            _ => Lookup::Undefined,
        }
    }

    fn rebuild_from(&mut self, start: usize, line: &mut Line) -> Outcome<bool> {
        let (mut written, ends_in_space) = (self.scratch.take_line(), line.ends_in_space());
        written.extend(&line.tokens()[start..]);
        line.truncate(start);
        let (mut tokens, mut has_expanded) = (written.tokens(), false);
        while let [token, rest @ ..] = tokens {
            tokens = rest;
            match self.look_up(*token) {
                Lookup::Undefined => line.push(*token),
                Lookup::Token(lexeme) => {
                    line.push(lexeme.in_place_of(*token));
                    has_expanded = true;
                }
                Lookup::Callable | Lookup::Other => match self.invocation_in_line(*token, rest)? {
                    Some((invocation, used)) => {
                        tokens = &rest[used..];
                        self.invoke(invocation, line)?;
                        has_expanded = true;
                    }
                    None => line.push(*token),
                },
            }
        }
        line.add_space(ends_in_space);
        self.scratch.return_line(written);
        Ok(has_expanded)
    }

    /// Appends all that an invocation expands to.
    pub(super) fn invoke(&mut self, invocation: Invocation, out: &mut Line) -> Outcome {
        let expansions = &mut self.scratch.expansions;
        let (floor, outer) = (expansions.stack.len(), expansions.open.len());
        // This stands for whatever follows, and takes the white space before an empty expansion.
        expansions.stack.push(Token { kind: Kind::Other, spaced: false, ..invocation.name });
        let mut outcome = self.begin(invocation);
        while matches!(outcome, Ok(())) && self.scratch.expansions.open.len() > outer {
            outcome = self.feed();
        }
        while self.scratch.expansions.open.len() > outer {
            self.finish();
        }
        let expansions = &mut self.scratch.expansions;
        while expansions.stack.len() > floor + 1 {
            out.push(expansions.stack.pop());
        }
        out.add_space(expansions.stack.pop().spaced);
        expansions.drop_arguments(invocation);
        outcome
    }

    fn begin(&mut self, invocation: Invocation) -> Outcome {
        let (expansions, limits) = (&mut self.scratch.expansions, &self.session.cx.limits);
        if expansions.open.len() as u64 >= limits.get(Limit::MacroLevels) {
            let problem = limits.exceeded(Limit::MacroLevels, "single-line macros nest too deeply");
            return Err(problem.at(invocation.name.pos));
        }
        let single = self.macros.single(invocation.single);
        single.begin_expansion();
        expansions.stack.top().spaced |= single.ends_in_space();
        let (body_left, floor) = (single.body().len(), expansions.stack.len());
        let (argument, is_argument_spaced) = (Extent::EMPTY, false);
        expansions.open.push(Expansion {
            invocation,
            body_left,
            argument,
            is_argument_spaced,
            floor,
            comma_floor: floor,
        });
        match single.header().kind {
            SingleKind::Text | SingleKind::Alias if matches!(single.header().parameters, None) => {}
            SingleKind::Text | SingleKind::Alias => self.prepare_arguments(invocation)?,
            SingleKind::Computed(_) | SingleKind::Function(_) => {
                let result = self.call_function(invocation).map_err(|problem| problem.at(invocation.name.pos))?;
                self.scratch.expansions.open.top().argument = self.add_argument_tokens(result.tokens())?;
            }
        }
        self.session.spend(body_left + 1)
    }

    #[inline(always)]
    fn finish(&mut self) {
        let expansions = &mut self.scratch.expansions;
        let invocation = expansions.open.pop().invocation;
        expansions.stack.top().spaced |= invocation.name.spaced;
        expansions.drop_arguments(invocation);
        self.macros.single(invocation.single).end_expansion();
    }

    /// Goes on with the innermost expansion, until it ends or meets a name.
    fn feed(&mut self) -> Outcome {
        let Expansions { open, stack, arguments, argument_tokens, .. } = &mut self.scratch.expansions;
        let expansion = open.top();
        let Invocation { single, name, first_argument, .. } = expansion.invocation;
        let single = self.macros.single(single);
        loop {
            let mut token;
            if !expansion.argument.is_empty() {
                expansion.argument = Extent::new(expansion.argument.start(), expansion.argument.end() - 1);
                token = argument_tokens[expansion.argument.end()];
                token.spaced |= expansion.is_argument_spaced && expansion.argument.is_empty();
            } else if expansion.body_left > 0 {
                expansion.body_left -= 1;
                token = single.body()[expansion.body_left];
                if let Kind::Placeholder = token.kind {
                    let SingleArgument { tokens: argument, ends_in_space } =
                        arguments[first_argument + token.parameter()];
                    (expansion.argument, expansion.is_argument_spaced) = (argument, token.spaced);
                    expansion.comma_floor = stack.len();
                    stack.top().spaced |= ends_in_space || token.spaced && argument.is_empty();
                    return self.session.spend(argument.len());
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
                Kind::ConditionalComma if stack.len() <= expansion.comma_floor => stack.top().spaced |= token.spaced,
                Kind::ConditionalComma => {
                    stack.push(Token { kind: Kind::Comma, name: self.session.cx.names.intern(b","), ..token })
                }
                Kind::OwnName | Kind::OwnSingleLineName => {
                    let is_as_declared = self.session.cx.names.text(token.name).ends_with(b"??")
                        && !matches!(name.kind, Kind::ContextLocal);
                    let (kind, name) =
                        if is_as_declared { (Kind::Identifier, single.header().name) } else { (name.kind, name.name) };
                    stack.push(Token { kind, name, ..token });
                }
                _ => stack.push(token),
            }
        }
    }

    fn feed_name(&mut self, token: Token, floor: usize) -> Outcome {
        let token = match self.look_up(token) {
            Lookup::Undefined => token,
            Lookup::Token(lexeme) => lexeme.in_place_of(token),
            Lookup::Callable | Lookup::Other => match self.invocation_on_stack(token, floor)? {
                Some(invocation) => return self.begin(invocation),
                None => token,
            },
        };
        self.scratch.expansions.stack.push(token);
        Ok(())
    }
}
