//! The expander: all that turns the tokens of one line into other tokens, or into a value.
//!
//! It looks macros, contexts and the current call up, and changes none of them. So a line can be expanded twice with
//! the same result, and a directive works out all that it will do before it does any of it.

mod arguments;
mod conditions;
mod functions;
mod headers;
mod macros;
mod output;
mod strings;
mod substitute;

pub(super) use self::conditions::are_identical;
use self::macros::Expansions;
use super::Outcome;
use super::buffer::Buffer;
use super::contexts::ContextStack;
use super::errors::Error;
use super::line::Line;
use super::paste::Paste;
use super::session::Session;
use super::table::{MacroTable, MacroView, SingleId};
use super::token::spell;
use crate::diagnostic::Problem;
use crate::lex::{Kind, Name, Token};

pub(super) struct Expander<'e, 'c> {
    pub session: Session<'e, 'c>,
    macros: MacroView<'e>,
    contexts: &'e ContextStack,
    scratch: &'e mut Scratch,
}

/// The expander's working memory. Between two lines nothing in it means anything.
#[derive(Default)]
pub(super) struct Scratch {
    expansions: Expansions,
    unpasted: Buffer<Token>,
    /// Unoptimised, a box is moved as one word.
    #[allow(clippy::vec_box)]
    spare_lines: Vec<Box<Line>>,
}

impl Scratch {
    /// An empty line, which has room already if one was returned.
    #[inline(always)]
    pub fn take_line(&mut self) -> Box<Line> {
        match self.spare_lines.pop() {
            Some(line) => line,
            None => Box::default(),
        }
    }

    #[inline(always)]
    pub fn return_line(&mut self, mut line: Box<Line>) {
        line.clear();
        self.spare_lines.push(line);
    }
}

impl<'e, 'c> Expander<'e, 'c> {
    #[inline(always)]
    pub fn new(
        session: Session<'e, 'c>,
        macros: &'e mut MacroTable,
        contexts: &'e ContextStack,
        scratch: &'e mut Scratch,
    ) -> Self {
        debug_assert!(scratch.expansions.is_idle());
        Expander { session, macros: MacroView::of(macros), contexts, scratch }
    }

    #[inline(always)]
    fn paste(&mut self, line: &mut Line, rule: Paste) -> Outcome<bool> {
        rule.apply(line, &mut self.scratch.unpasted, &mut self.session)
    }

    /// The expansion of `tokens`. To return it to the scratch spares an allocation.
    #[inline(always)]
    pub fn expanded(&mut self, tokens: &[Token]) -> Outcome<Box<Line>> {
        let mut line = self.scratch.take_line();
        line.extend(tokens);
        self.expand(&mut line)?;
        Ok(line)
    }

    /// Expands a line whose white space will show. In NASM, macros that expand to nothing at all leave a space.
    fn expand_leaving_a_space(&mut self, line: &mut Line) -> Outcome {
        let had_tokens = !line.is_empty();
        self.expand(line)?;
        line.add_space(had_tokens && line.is_empty());
        Ok(())
    }

    /// The text of a line with the white space at both its ends.
    fn full_text_of(&mut self, line: &Line) -> Outcome<Vec<u8>> {
        let space = |is_there: bool| &b" "[..usize::from(is_there)];
        let text = self.text_of(line.tokens())?;
        Ok([space(line.tokens().first().is_some_and(|first| first.spaced)), &text, space(line.ends_in_space())]
            .concat())
    }

    /// The value of an expression that is yet to be expanded.
    pub fn evaluate(&mut self, tokens: &[Token]) -> Outcome<i64> {
        let expanded = self.expanded(tokens)?;
        let value = self.session.evaluate_all(expanded.tokens());
        self.scratch.return_line(expanded);
        value
    }

    /// The name that a token stands for, unless it is local to a context that does not exist.
    #[inline(always)]
    fn try_name_of(&mut self, token: Token) -> Option<Name> {
        match token.kind {
            Kind::ContextLocal => {
                Some(self.contexts.local(token.name, self.session.speller, &mut self.session.cx.names)?.name)
            }
            _ => Some(token.name),
        }
    }

    #[inline(always)]
    pub fn name_of(&mut self, token: Token) -> Outcome<Name> {
        match self.try_name_of(token) {
            Some(name) => Ok(name),
            None => Err(self.missing_context(token)),
        }
    }

    /// The same token, spelled so that it outlives its context.
    pub fn outside_context(&mut self, token: Token) -> Outcome<Token> {
        match token.kind {
            Kind::ContextLocal => Ok(Token { kind: Kind::Identifier, name: self.name_of(token)?, ..token }),
            _ => Ok(token),
        }
    }

    pub fn missing_context(&self, token: Token) -> Problem {
        let problem = match self.contexts.depth() {
            0 => Problem::error(Error::NoContext { token: self.session.show(token) }),
            depth => Problem::error(Error::ShallowContext { token: self.session.show(token), depth }),
        };
        problem.at(token.pos)
    }

    /// The newest single-line macro that a token names.
    #[inline(always)]
    fn single_named(&mut self, token: Token) -> Option<SingleId> {
        match self.try_name_of(token) {
            Some(name) => self.macros.newest_single(name, self.session.cx),
            None => None,
        }
    }

    /// The name that a directive about `token` applies to: its own, or the one at the end of its aliases.
    pub fn target_of(&mut self, token: Token) -> Outcome<Name> {
        let mut name = self.name_of(token)?;
        for _ in 0..=self.macros.len() {
            let single = self.macros.newest_single(name, self.session.cx).map(|id| self.macros.single(id));
            let Some(alias) = single.filter(|single| single.header().is_alias()) else { return Ok(name) };
            name = self.name_of(alias.body()[0])?;
            self.session.charge(1)?;
        }
        Err(Problem::error(Error::AliasLoop { name: self.session.show(token) }).at(token.pos))
    }

    /// The text of tokens for a string or a message, with environment variables filled in.
    pub fn text_of(&mut self, tokens: &[Token]) -> Outcome<Vec<u8>> {
        let mut text = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            let (token, start) = (Token { spaced: token.spaced && index > 0, ..*token }, text.len());
            if token.kind == Kind::Environment {
                text.extend(token.spaced.then_some(b' '));
                text.extend(self.session.environment_value(token));
            } else {
                // The name stays as it is written, but it must have a context.
                self.name_of(token)?;
                spell(&[token], &self.session.cx.names, &mut text);
            }
            self.session.check_growth(start, text.len())?;
        }
        Ok(text)
    }

    /// The contents of what expands to a lone string, or else the text of the expansion.
    pub fn string_of(&mut self, tokens: &[Token]) -> Outcome<Vec<u8>> {
        let expanded = self.expanded(tokens)?;
        match expanded.tokens() {
            string @ [Token { kind: Kind::String, .. }] => Ok(self.session.leading_string(string)?.0),
            tokens => self.text_of(tokens),
        }
    }
}
