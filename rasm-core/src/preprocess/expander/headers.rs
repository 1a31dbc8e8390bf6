//! Reads what `%define` and `%macro` say: a name, parameters, and a body or defaults.

use super::Expander;
use crate::diagnostic::{Problem, WarningClass};
use crate::lex::{Kind, Name, Token};
use crate::preprocess::Outcome;
use crate::preprocess::arguments::ArgumentList;
use crate::preprocess::directive::{Case, Definer};
use crate::preprocess::errors::{Error, Warning};
use crate::preprocess::kinds::Kinds;
use crate::preprocess::line::Line;
use crate::preprocess::table::{Arity, NumberStyle, Parameter, Quoting, SingleHeader, SingleKind};

/// What follows `%macro`.
pub(in crate::preprocess) struct Signature {
    pub name: Token,
    pub arity: Arity,
    pub is_listed: bool,
    /// All that follows the name, of which the defaults are the end.
    operands: Box<Line>,
    first_default: usize,
}

/// A single-line macro's parameters.
#[derive(Default)]
struct ParameterList {
    parameters: Vec<Parameter>,
    /// The index of each that has a name, in the order of the names.
    indices: Vec<(Name, u32)>,
}

impl ParameterList {
    /// Names the parameter that is added next. Of two with one name, the later counts.
    fn name_next(&mut self, name: Name) {
        let place = self.indices.partition_point(|entry| entry.0 <= name);
        self.indices.insert(place, (name, self.parameters.len() as u32));
    }

    /// Puts placeholders where `line` has the parameters' names.
    fn mark(&self, line: &mut Line) {
        let mark = |token: &Token| match self.indices[..self.indices.partition_point(|entry| entry.0 <= token.name)] {
            [.., (name, index)] if name == token.name => token.into_placeholder(index),
            _ => *token,
        };
        let (marked, ends_in_space): (Vec<Token>, _) = (line.tokens().iter().map(mark).collect(), line.ends_in_space());
        line.clear();
        line.extend(&marked);
        line.add_space(ends_in_space);
    }
}

impl Expander<'_, '_> {
    /// Splits off the name that a directive defines. Only a name made of several tokens is expanded, as in `%$a%1`.
    pub fn macro_name<'t>(&mut self, tokens: &'t [Token]) -> Outcome<(Token, &'t [Token])> {
        const NAMES: Kinds = Kinds::of(&[Kind::Identifier, Kind::ContextLocal]);
        const PARTS: Kinds = NAMES.or(Kinds::of(&[Kind::Integer, Kind::Directive]));
        match tokens {
            [first, second, ..] if NAMES.has(first.kind) && !second.spaced && PARTS.has(second.kind) => {
                let length = 1 + tokens[1..].iter().take_while(|part| !part.spaced && PARTS.has(part.kind)).count();
                match self.expanded(&tokens[..length])?.tokens() {
                    [name] if NAMES.has(name.kind) => Ok((*name, &tokens[length..])),
                    // Parts that do not join belong to the body.
                    [name, ..] if name.name == first.name => Ok((*first, &tokens[1..])),
                    other => Err(self.session.expected("a macro name", other)),
                }
            }
            [first, rest @ ..] if NAMES.has(first.kind) => Ok((*first, rest)),
            _ => Err(self.session.expected("a macro name", tokens)),
        }
    }

    /// The single-line macro that `text` defines under the name `token`. Its body goes to the empty line `body`.
    pub fn single_definition(
        &mut self,
        (definer, case): (Definer, Case),
        token: Token,
        (mut text, ends_in_space): (&[Token], bool),
        body: &mut Line,
    ) -> Outcome<SingleHeader> {
        let mut header = SingleHeader { case, ..SingleHeader::variable(self.name_of(token)?) };
        match definer {
            Definer::Verbatim | Definer::Expanded | Definer::Alias => {
                let mut list = None;
                if let [Token { kind: Kind::OpenParen, spaced: false, .. }, inner @ ..] = text {
                    text = self.parameter_list(inner, list.insert(ParameterList::default()))?;
                }
                body.extend(text);
                body.add_space(ends_in_space);
                body.trim_start();
                list.iter().for_each(|list| list.mark(body));
                if let Definer::Expanded = definer {
                    self.expand_leaving_a_space(body)?;
                    // A parameter's name also counts where the expansion brought it in.
                    list.iter().for_each(|list| list.mark(body));
                } else if let Definer::Alias = definer {
                    *body = Line::of(&[self.macro_name(body.tokens())?.0]);
                    header.kind = SingleKind::Alias;
                }
                header.parameters = list.map(|list| list.parameters.into());
            }
            Definer::Number => {
                let value = self.evaluate(text)?;
                self.session.push_signed(value, token.pos, body);
            }
            _ => self.string_directive(definer, text, ends_in_space, token.pos, body)?,
        }
        if !header.is_alias() && self.macros.is_defined(header.name, self.session.cx).is_none() {
            header.name = self.target_of(token)?;
        }
        Ok(header)
    }

    /// Reads a parameter list from after its `(`, and gives what follows the `)`.
    fn parameter_list<'t>(&mut self, mut tokens: &'t [Token], list: &mut ParameterList) -> Outcome<&'t [Token]> {
        let (mut has_name, mut parameter) = (false, Parameter::default());
        while let [token, rest @ ..] = tokens {
            match (token.kind, rest) {
                (Kind::Identifier, _) if !has_name => {
                    list.name_next(token.name);
                    has_name = true;
                }
                (Kind::Equal, _) => parameter.evaluated = Some(NumberStyle::default()),
                (Kind::Ampersand, _) => parameter.quoted = Some(Quoting::Always),
                (Kind::LogicalAnd, _) => parameter.quoted = Some(Quoting::UnlessString),
                (Kind::Plus, _) => parameter.is_greedy = true,
                (Kind::Bang, _) => parameter.is_raw = true,
                (Kind::Slash, [letters, after @ ..]) if parameter.evaluated.is_some() => {
                    let style = number_style(self.session.cx.names.text(letters.name));
                    parameter.evaluated =
                        Some(style.ok_or_else(|| self.session.expected("a radix letter or `u`", rest))?);
                    tokens = after;
                    continue;
                }
                (Kind::Comma, _) if parameter.is_greedy => {
                    return Err(Problem::error(Error::GreedyNotLast).at(token.pos));
                }
                (Kind::Comma, _) => {
                    list.parameters.push(std::mem::take(&mut parameter));
                    has_name = false;
                }
                (Kind::CloseParen, _) => {
                    list.parameters.push(parameter);
                    return Ok(rest);
                }
                _ => break,
            }
            tokens = rest;
        }
        Err(self.session.expected("a parameter's name, `,` or `)`", tokens))
    }

    pub fn signature(&mut self, operands: &[Token]) -> Outcome<Signature> {
        let (name, rest) = self.multi_name(operands)?;
        let expanded = self.expanded(rest)?;
        let (arity, rest) = self.arity(expanded.tokens())?;
        let is_listed = !matches!(rest, [first, ..] if !first.spaced && self.session.is_word(*first, ".nolist"));
        let first_default = expanded.len() - rest.len() + usize::from(!is_listed);
        Ok(Signature { name, arity, is_listed, operands: expanded, first_default })
    }

    pub(super) fn multi_name<'t>(&mut self, operands: &'t [Token]) -> Outcome<(Token, &'t [Token])> {
        match self.macro_name(operands)? {
            (name, _) if name.kind != Kind::Identifier => Err(self.session.expected("a macro name", &[name])),
            found => Ok(found),
        }
    }

    /// Reads `least[-most][+]`, where `most` may be `*`.
    pub(super) fn arity<'t>(&mut self, tokens: &'t [Token]) -> Outcome<(Arity, &'t [Token])> {
        let session = &self.session;
        let count = |tokens: &'t [Token]| {
            let number = tokens.first().filter(|first| first.kind == Kind::Integer);
            let number = number.and_then(|first| session.cx.names.integer(first.name).ok());
            match number.and_then(|number| i32::try_from(number.value).ok()) {
                Some(count) => Ok((count as usize, &tokens[1..])),
                None => Err(session.expected("the number of parameters", tokens)),
            }
        };
        let (least, rest) = count(tokens)?;
        let (most, rest) = match rest {
            [Token { kind: Kind::Minus, spaced: false, .. }, rest @ ..] => match rest {
                [Token { spaced: true, .. }, ..] => {
                    return Err(session.expected("the number of parameters right after the `-`", rest));
                }
                [Token { kind: Kind::Star, .. }, rest @ ..] => (usize::MAX, rest),
                _ => count(rest)?,
            },
            _ => (least, rest),
        };
        if least > most {
            return Err(Problem::error(Error::CountsReversed { least, most }).at(tokens[0].pos));
        }
        let is_greedy = matches!(rest, [Token { kind: Kind::Plus, spaced: false, .. }, ..]);
        Ok((Arity { least, most, is_greedy }, &rest[usize::from(is_greedy)..]))
    }

    /// Splits the defaults of a macro that is being defined.
    pub fn defaults(&mut self, signature: Signature) -> ArgumentList {
        let (Signature { name, arity, operands, first_default, .. }, session) = (signature, &mut self.session);
        let mut defaults = ArgumentList::default();
        let found = defaults.split(operands.tokens(), first_default);
        if first_default < operands.len() {
            defaults.adopt_copy(&operands);
        }
        self.scratch.return_line(operands);
        if let Some(problem) = found.problem {
            session.report(problem);
        }
        if found.has_empty_last && !session.settings.keeps_empty_arguments {
            defaults.drop_empty_last();
            defaults.drop_last_comma();
            let warning = Warning::EmptyArgument { name: session.show(name) };
            session.warn(WarningClass::PpMacroParamsLegacy, warning, name.pos);
        }
        let optional = arity.most - arity.least;
        if defaults.len() > optional && arity.is_greedy {
            defaults.merge_into(optional);
        } else if defaults.len() > optional {
            session.warn(
                WarningClass::PpMacroDefaults,
                Warning::SurplusDefaults { name: session.show(name) },
                name.pos,
            );
        }
        defaults.trim();
        defaults
    }
}

fn number_style(letters: &[u8]) -> Option<NumberStyle> {
    letters.iter().try_fold(NumberStyle::default(), |style, &letter| match letter.to_ascii_lowercase() {
        sign @ (b'u' | b's') => Some(NumberStyle { is_unsigned: sign == b'u', ..style }),
        b'b' | b'y' | b'o' | b'q' | b'd' | b't' | b'h' | b'x' => {
            Some(NumberStyle { radix_letter: Some(letter), ..style })
        }
        _ => None,
    })
}
