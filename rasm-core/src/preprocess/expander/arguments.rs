//! Finds the arguments of a single-line macro's call, and gives them the form that its parameters ask for.

use super::Expander;
use super::macros::{Invocation, SingleArgument};
use crate::diagnostic::{Problem, WarningClass};
use crate::lex::{Kind, Token};
use crate::preprocess::Outcome;
use crate::preprocess::buffer::Extent;
use crate::preprocess::errors::{Error, Warning};
use crate::preprocess::line::Line;
use crate::preprocess::table::{NumberStyle, Parameter, Quoting, SingleId, SingleKind};
use crate::source::Pos;

/// Far more than anyone writes, and little enough for a small stack.
const DEEPEST_EVALUATION: usize = 64;

/// How deep a scan is in parentheses and braces. Within braces, parentheses do not count.
#[derive(Default)]
struct Nesting {
    parentheses: usize,
    braces: usize,
}

impl Nesting {
    /// Takes in a token of a call, and says whether it ends an argument.
    #[inline(always)]
    fn ends_argument(&mut self, kind: Kind) -> bool {
        match kind {
            Kind::OpenBrace => self.braces += 1,
            Kind::CloseBrace if self.braces > 0 => self.braces -= 1,
            _ if self.braces > 0 => {}
            Kind::OpenParen => self.parentheses += 1,
            Kind::CloseParen => {
                self.parentheses -= 1;
                return self.parentheses == 0;
            }
            Kind::Comma => return self.parentheses == 1,
            _ => {}
        }
        false
    }
}

impl Expander<'_, '_> {
    /// The invocation that `name` and the tokens after it make, if any, and how many of those it takes.
    pub(super) fn invocation_in_line(&mut self, name: Token, rest: &[Token]) -> Outcome<Option<(Invocation, usize)>> {
        self.find_invocation(name, rest.len(), |_, offset| rest[offset])
    }

    /// The same for a name in a body, whose arguments come off the stack.
    pub(super) fn invocation_on_stack(&mut self, name: Token, floor: usize) -> Outcome<Option<Invocation>> {
        let height = self.scratch.expansions.stack.len();
        let token_at = |this: &Self, offset: usize| this.scratch.expansions.stack[height - 1 - offset];
        let Some((invocation, used)) = self.find_invocation(name, height - floor, token_at)? else { return Ok(None) };
        self.scratch.expansions.stack.truncate(height - used);
        Ok(Some(invocation))
    }

    fn find_invocation(
        &mut self,
        name: Token,
        available: usize,
        token_at: impl Fn(&Self, usize) -> Token,
    ) -> Outcome<Option<(Invocation, usize)>> {
        let Some(newest) = self.single_named(name) else { return Ok(None) };
        let (invocation, single) = (self.scratch.expansions.invocation(newest, name), self.macros.single(newest));
        if !single.header().needs_parentheses() {
            return Ok(if single.is_being_expanded() { None } else { Some((invocation, 0)) });
        }
        if available == 0 || !matches!(token_at(self, 0).kind, Kind::OpenParen) {
            return Ok(None);
        }
        let mut nesting = Nesting { parentheses: 1, braces: 0 };
        let (mut used, mut start) = (1, invocation.first_token);
        while nesting.parentheses > 0 && used < available {
            let token = token_at(self, used);
            used += 1;
            let expansions = &mut self.scratch.expansions;
            if nesting.ends_argument(token.kind) {
                let tokens = Extent::new(start, expansions.argument_tokens.len());
                expansions.arguments.push(SingleArgument { tokens, ends_in_space: token.spaced });
                start = expansions.argument_tokens.len() + 1;
            }
            expansions.argument_tokens.push(token);
        }
        let chosen = self.session.spend(used).map(|()| match nesting.parentheses {
            0 => self.choose_overload(invocation),
            _ => {
                let problem = Problem::error(Error::Unclosed { opener: "(", closer: ")" }).at(token_at(self, 0).pos);
                self.session.report(problem);
                None
            }
        });
        if let Ok(Some(single)) = chosen {
            return Ok(Some((Invocation { single, ..invocation }, used)));
        }
        self.scratch.expansions.drop_arguments(invocation);
        chosen.map(|_| None)
    }

    /// The macro that takes as many arguments as were found, unless it is disabled.
    fn choose_overload(&mut self, invocation: Invocation) -> Option<SingleId> {
        let count = self.scratch.expansions.arguments.len() - invocation.first_argument;
        let name = self.try_name_of(invocation.name)?;
        let Some(id) = self.macros.find_single(name, self.session.cx, |header| header.takes(count)) else {
            let warning = Warning::ArgumentCount { name: self.session.show(invocation.name), count };
            self.session.warn(WarningClass::PpMacroParamsSingle, warning, invocation.name.pos);
            return None;
        };
        let single = self.macros.single(id);
        (!single.is_being_expanded() || matches!(single.header().kind, SingleKind::Function(_))).then_some(id)
    }

    /// Makes the arguments from the one at `greedy` on into one, which is empty if there are none.
    pub(super) fn merge_arguments(&mut self, greedy: usize) {
        let arguments = &mut self.scratch.expansions.arguments;
        if greedy < arguments.len() {
            let (start, last) = (arguments[greedy].tokens.start(), *arguments.top());
            arguments[greedy] = SingleArgument { tokens: Extent::new(start, last.tokens.end()), ..last };
            arguments.truncate(greedy + 1);
        } else {
            arguments.push(SingleArgument::default());
        }
    }

    /// Drops the white space around an argument, and the braces that it starts with.
    pub(super) fn strip(&mut self, argument: Extent) -> Extent {
        let (tokens, start) = (&mut self.scratch.expansions.argument_tokens, argument.start());
        if argument.is_empty() {
            return argument;
        }
        tokens[start].spaced = false;
        if !matches!(tokens[start].kind, Kind::OpenBrace) {
            return argument;
        }
        let mut nesting = Nesting::default();
        let closer = (start..argument.end()).find(|&at| !nesting.ends_argument(tokens[at].kind) && nesting.braces == 0);
        // The closing brace goes, and what is before it moves up.
        for at in (start + 1..=closer.unwrap_or(start)).rev() {
            tokens[at] = tokens[at - 1];
        }
        Extent::new(start + if closer.is_some() { 2 } else { 1 }, argument.end())
    }

    pub(super) fn prepare_arguments(&mut self, invocation: Invocation) -> Outcome {
        let header = self.macros.single(invocation.single).header();
        let count = header.parameters().len();
        if header.is_greedy() {
            self.merge_arguments(invocation.first_argument + count - 1);
        }
        let mut index = 0;
        while index < count {
            let parameter = self.macros.single(invocation.single).header().parameters()[index];
            let mut argument = self.scratch.expansions.arguments[invocation.first_argument + index];
            if !parameter.is_raw {
                argument = SingleArgument::bare(self.strip(argument.tokens));
            }
            if parameter.converts() {
                argument = SingleArgument::bare(self.convert(argument, parameter, invocation.name.pos)?);
            }
            self.scratch.expansions.arguments[invocation.first_argument + index] = argument;
            index += 1;
        }
        Ok(())
    }

    /// Evaluates or quotes an argument.
    fn convert(&mut self, argument: SingleArgument, parameter: Parameter, pos: Pos) -> Outcome<Extent> {
        let mut line = Line::of(self.scratch.expansions.argument_tokens.slice(argument.tokens));
        line.add_space(argument.ends_in_space);
        self.nested(|this| this.expand_leaving_a_space(&mut line))?;
        if let Some(style) = parameter.evaluated {
            let value = self.evaluate_argument(line.tokens()).map_err(|problem| problem.at(pos))?;
            line.clear();
            self.push_styled(value, style, pos, &mut line);
        }
        match (parameter.quoted, line.tokens()) {
            (None, all) | (Some(Quoting::UnlessString), all @ [Token { kind: Kind::String, .. }]) => {
                self.add_argument_tokens(all)
            }
            (Some(_), _) => {
                let text = self.full_text_of(&line)?;
                let string = self.session.string(&text, pos)?;
                self.add_argument_tokens(&[string])
            }
        }
    }

    /// The value of an expanded argument. Unlike a directive's operand, it cannot have anything after the expression.
    pub(super) fn evaluate_argument(&mut self, tokens: &[Token]) -> Outcome<i64> {
        match self.session.evaluate(tokens)? {
            (value, []) => Ok(value),
            (_, rest) => Err(self.session.expected("the end of the argument", rest)),
        }
    }

    /// Does work that may start further expansions on the call stack.
    pub(super) fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.scratch.expansions.depth == DEEPEST_EVALUATION {
            return Err(Problem::fatal(Error::NestedTooDeeply { depth: DEEPEST_EVALUATION }));
        }
        self.scratch.expansions.depth += 1;
        let outcome = work(self);
        self.scratch.expansions.depth -= 1;
        outcome
    }

    pub(super) fn add_argument_tokens(&mut self, tokens: &[Token]) -> Outcome<Extent> {
        self.session.spend(tokens.len())?;
        let buffer = &mut self.scratch.expansions.argument_tokens;
        buffer.extend(tokens);
        Ok(Extent::new(buffer.len() - tokens.len(), buffer.len()))
    }

    pub(super) fn push_styled(&mut self, value: i64, style: NumberStyle, pos: Pos, out: &mut Line) {
        if value < 0 && !style.is_unsigned {
            out.push(self.session.token(Kind::Minus, b"-", pos));
        }
        let magnitude = if style.is_unsigned { value as u64 } else { value.unsigned_abs() };
        let text = match style.radix_letter.map(char::from) {
            None => magnitude.to_string(),
            Some(letter @ ('b' | 'B' | 'y' | 'Y')) => format!("0{letter}{magnitude:b}"),
            Some(letter @ ('o' | 'O' | 'q' | 'Q')) => format!("0{letter}{magnitude:o}"),
            Some(letter @ ('h' | 'x')) => format!("0{letter}{magnitude:x}"),
            Some(letter @ ('H' | 'X')) => format!("0{letter}{magnitude:X}"),
            Some(letter) => format!("0{letter}{magnitude}"),
        };
        out.push(self.session.token(Kind::Integer, text.as_bytes(), pos));
    }
}

/// Splits the list in parentheses that `tokens` start with, and gives what follows it.
pub(super) fn split_list(tokens: &[Token]) -> Option<(Vec<Vec<Token>>, &[Token])> {
    let [Token { kind: Kind::OpenParen, .. }, inner @ ..] = tokens else { return None };
    let mut nesting = Nesting { parentheses: 1, braces: 0 };
    let (mut list, mut start) = (Vec::new(), 0);
    for (index, token) in inner.iter().enumerate() {
        if nesting.ends_argument(token.kind) {
            list.push(inner[start..index].to_vec());
            start = index + 1;
        }
        if nesting.parentheses == 0 {
            return Some((list, &inner[start..]));
        }
    }
    None
}
