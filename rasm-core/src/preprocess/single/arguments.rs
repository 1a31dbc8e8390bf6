//! Finds the arguments of a single-line macro's call, and gives them the form that its parameters ask for.

use super::expand::Invocation;
use super::{Meaning, NumberStyle, Parameter, Quoting};
use crate::diagnostic::{Problem, WarningClass};
use crate::lex::{Kind, Token};
use crate::preprocess::buffer::{Range, Tokens};
use crate::preprocess::errors::{Error, Warning};
use crate::preprocess::{Outcome, Run};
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

impl Run<'_, '_> {
    pub(super) fn new_invocation(&self, single: usize, name: Token) -> Invocation {
        let expander = &self.pp.expander;
        Invocation { single, name, first_argument: expander.arguments.len, first_token: expander.argument_tokens.len }
    }

    fn needs_parentheses(&self, index: u32) -> bool {
        let single = &(*self.pp.singles)[index as usize];
        matches!(single.parameters, Some(_)) || matches!(single.meaning, Meaning::Function(_))
    }

    /// The invocation that `name` and the tokens after it make, if any, and how many of those it takes.
    pub(super) fn invocation(
        &mut self,
        index: u32,
        name: Token,
        rest: &[Token],
    ) -> Outcome<Option<(Invocation, usize)>> {
        self.find_invocation(index, name, rest.len(), |_, offset| rest[offset])
    }

    /// The same for a name in a body, whose arguments come off the stack.
    pub(super) fn invocation_on_stack(&mut self, index: u32, name: Token, floor: usize) -> Outcome<Option<Invocation>> {
        let height = self.pp.expander.stack.len;
        let found = self
            .find_invocation(index, name, height - floor, |run, offset| run.pp.expander.stack[height - 1 - offset])?;
        let Some((invocation, used)) = found else { return Ok(None) };
        self.pp.expander.stack.len -= used;
        Ok(Some(invocation))
    }

    fn find_invocation(
        &mut self,
        index: u32,
        name: Token,
        available: usize,
        token_at: impl Fn(&Self, usize) -> Token,
    ) -> Outcome<Option<(Invocation, usize)>> {
        let mut invocation = self.new_invocation(index as usize, name);
        if !self.needs_parentheses(index) {
            return Ok(if (*self.pp.singles)[index as usize].active == 0 { Some((invocation, 0)) } else { None });
        }
        if available == 0 || !matches!(token_at(self, 0).kind, Kind::OpenParen) {
            return Ok(None);
        }
        let mut nesting = Nesting { parentheses: 1, braces: 0 };
        let (mut used, mut start) = (1, invocation.first_token);
        while nesting.parentheses > 0 && used < available {
            let token = token_at(self, used);
            used += 1;
            let expander = &mut self.pp.expander;
            if nesting.ends_argument(token.kind) {
                expander.arguments.push(Range::new(start, expander.argument_tokens.len));
                start = expander.argument_tokens.len + 1;
            }
            expander.argument_tokens.push(token);
        }
        self.spend(used)?;
        let chosen = match nesting.parentheses {
            0 => self.choose_overload(invocation),
            _ => {
                self.report(Problem::error(Error::Unclosed { opener: "(", closer: ")" }).at(token_at(self, 0).pos));
                None
            }
        };
        let Some(single) = chosen else {
            let expander = &mut self.pp.expander;
            (expander.arguments.len, expander.argument_tokens.len) =
                (invocation.first_argument, invocation.first_token);
            return Ok(None);
        };
        invocation.single = single;
        Ok(Some((invocation, used)))
    }

    /// The macro that takes as many arguments as were found, unless it is disabled.
    fn choose_overload(&mut self, invocation: Invocation) -> Option<usize> {
        let count = self.pp.expander.arguments.len - invocation.first_argument;
        let newest = &self.pp.singles[invocation.single];
        let found = match newest.takes(count) {
            true => Some(invocation.single),
            false => {
                self.context_name(invocation.name).and_then(|name| self.find_single(name, |single| single.takes(count)))
            }
        };
        let Some(index) = found else {
            let warning = Warning::ArgumentCount { name: self.show(invocation.name), count };
            self.warn(WarningClass::PpMacroParamsSingle, warning, invocation.name.pos);
            return None;
        };
        let single = &self.pp.singles[index];
        (single.active == 0 || matches!(single.meaning, Meaning::Function(_))).then_some(index)
    }

    /// Makes the arguments from the one at `greedy` on into one, which is empty if there are none.
    pub(super) fn merge_arguments(&mut self, greedy: usize) {
        let arguments = &mut self.pp.expander.arguments;
        if greedy < arguments.len {
            arguments[greedy].end = arguments.top().end;
            arguments.len = greedy + 1;
        } else {
            arguments.push(Range::default());
        }
    }

    /// Drops the white space before an argument, and the braces that it starts with.
    pub(super) fn strip(&mut self, mut argument: Range) -> Range {
        let tokens = &mut self.pp.expander.argument_tokens;
        if argument.is_empty() {
            return argument;
        }
        let start = argument.start as usize;
        tokens[start].spaced = false;
        if let Kind::OpenBrace = tokens[start].kind {
            let mut nesting = Nesting::default();
            let closer = (start..argument.end as usize)
                .find(|&at| !nesting.ends_argument(tokens[at].kind) && nesting.braces == 0);
            // The closing brace goes, and what is before it moves up.
            for at in (start + 1..=closer.unwrap_or(start)).rev() {
                tokens[at] = tokens[at - 1];
            }
            argument.start += if closer.is_some() { 2 } else { 1 };
        }
        argument
    }

    pub(super) fn prepare_arguments(&mut self, invocation: Invocation) -> Outcome {
        let single = &self.pp.singles[invocation.single];
        let count = single.parameters().len();
        if single.is_greedy() {
            self.merge_arguments(invocation.first_argument + count - 1);
        }
        let mut index = 0;
        while index < count {
            let parameter = self.pp.singles[invocation.single].parameters()[index];
            let mut argument = self.pp.expander.arguments[invocation.first_argument + index];
            if !parameter.is_raw {
                argument = self.strip(argument);
            }
            if !matches!(parameter, Parameter { evaluated: None, quoted: None, .. }) {
                argument = self.convert(argument, parameter, invocation.name.pos)?;
            }
            self.pp.expander.arguments[invocation.first_argument + index] = argument;
            index += 1;
        }
        Ok(())
    }

    /// Evaluates or quotes an argument.
    fn convert(&mut self, argument: Range, parameter: Parameter, pos: Pos) -> Outcome<Range> {
        let written = self.pp.expander.argument_tokens.slice(argument).to_vec();
        let mut tokens = self.expand_argument(&written)?;
        if let Some(style) = parameter.evaluated {
            let value = self.evaluate_argument(tokens.all()).map_err(|problem| problem.at(pos))?;
            tokens.clear();
            self.push_styled(value, style, pos, &mut tokens);
        }
        match (parameter.quoted, tokens.all()) {
            (None, all) | (Some(Quoting::UnlessString), all @ [Token { kind: Kind::String, .. }]) => {
                self.add_argument_tokens(all)
            }
            (Some(_), all) => {
                let mut text = self.text_of(all)?;
                if all.is_empty() && !argument.is_empty() {
                    // In NASM, macros that expand to nothing at all leave a space.
                    text.push(b' ');
                } else if parameter.is_raw && !all.is_empty() {
                    let follower = self.pp.expander.argument_tokens[argument.end as usize];
                    text = [&b" "[..all[0].spaced as usize], &text, &b" "[..follower.spaced as usize]].concat();
                }
                let string = self.string(&text, pos)?;
                self.add_argument_tokens(&[string])
            }
        }
    }

    /// The value of an expanded argument. Unlike a directive's operand, it cannot have anything after the expression.
    pub(super) fn evaluate_argument(&mut self, tokens: &[Token]) -> Outcome<i64> {
        match self.evaluate(tokens)? {
            (value, []) => Ok(value),
            (_, rest) => Err(self.expected("the end of the argument", rest)),
        }
    }

    /// Expands an argument whose value is needed at once.
    pub(super) fn expand_argument(&mut self, tokens: &[Token]) -> Outcome<Tokens> {
        self.nested(|run| {
            let mut expanded = Tokens::default();
            run.expand(tokens, &mut expanded).map(|()| expanded)
        })
    }

    /// Does work that may start further expansions on the call stack.
    pub(super) fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.pp.expander.depth == DEEPEST_EVALUATION {
            return Err(Problem::fatal(Error::NestedTooDeeply { depth: DEEPEST_EVALUATION }));
        }
        self.pp.expander.depth += 1;
        let outcome = work(self);
        self.pp.expander.depth -= 1;
        outcome
    }

    pub(super) fn add_argument_tokens(&mut self, tokens: &[Token]) -> Outcome<Range> {
        self.spend(tokens.len())?;
        let buffer = &mut self.pp.expander.argument_tokens;
        let start = buffer.len;
        buffer.extend(tokens);
        Ok(Range::new(start, buffer.len))
    }

    pub(super) fn push_styled(&mut self, value: i64, style: NumberStyle, pos: Pos, out: &mut Tokens) {
        if value < 0 && !style.is_unsigned {
            out.push(self.token(Kind::Minus, b"-", pos));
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
        out.push(self.token(Kind::Integer, text.as_bytes(), pos));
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
