//! `%define` and its relatives, and `%undef`.

use std::rc::Rc;

use super::{Meaning, NumberStyle, Parameter, Quoting, Single};
use crate::diagnostic::{Problem, WarningClass};
use crate::lex::{Kind, Name, Token};
use crate::preprocess::buffer::{Buffer, Kinds, Tokens};
use crate::preprocess::directive::{Case, Definer};
use crate::preprocess::errors::{Error, Warning};
use crate::preprocess::table::NONE;
use crate::preprocess::{Outcome, Run};
use crate::source::Pos;

/// A macro's parameters, each with its name if it has one.
type Template = Vec<(Option<Name>, Parameter)>;

impl Run<'_, '_> {
    pub(in crate::preprocess) fn define(
        &mut self,
        definer: Definer,
        case: Case,
        operands: &[Token],
        space: bool,
    ) -> Outcome {
        let (token, rest) = self.macro_name(operands)?;
        let name = self.resolve_context(token)?;
        let mut body = self.pp.take_spare();
        let mut parameters = None;
        match definer {
            Definer::Verbatim | Definer::Expanded | Definer::Alias => {
                if let [Token { kind: Kind::OpenParen, spaced: false, .. }, list @ ..] = rest {
                    let (template, text) = self.template(list)?;
                    self.make_body(definer, &mark_parameters(text, &template), &mut body)?;
                    if let Definer::Expanded = definer {
                        // A parameter's name also counts where the expansion brought it in.
                        let marked = mark_parameters(body.all(), &template);
                        body.buffer.replace(&marked);
                    }
                    parameters = Some(template.into_iter().map(|(_, parameter)| parameter).collect());
                } else {
                    self.make_body(definer, rest, &mut body)?;
                }
                body.space |= space;
            }
            Definer::Number => {
                let value = self.expand_and_evaluate(rest)?;
                self.push_signed(value, token.pos, &mut body);
            }
            _ => self.string_directive(definer, rest, space, token.pos, &mut body)?,
        }
        let meaning = if matches!(definer, Definer::Alias) { Meaning::Alias } else { Meaning::Body };
        let index = self.place_single(Token { name, ..token }, case, meaning, parameters)?;
        self.set_body(index, body.all(), body.space);
        let length = body.buffer.len;
        self.pp.return_spare(body);
        self.charge(length / 8)
    }

    #[inline(always)]
    fn make_body(&mut self, definer: Definer, text: &[Token], body: &mut Tokens) -> Outcome {
        match definer {
            Definer::Expanded => self.expand(text, body)?,
            Definer::Alias => body.push(self.macro_name(text)?.0),
            _ => body.buffer.extend(text),
        }
        Ok(())
    }

    /// Defines a macro without parameters.
    pub(in crate::preprocess) fn define_plain(&mut self, token: Token, body: &[Token]) -> Outcome {
        let name = self.resolve_context(token)?;
        let index = self.place_single(Token { name, ..token }, Case::Sensitive, Meaning::Body, None)?;
        self.set_body(index, body, false);
        Ok(())
    }

    /// Adds a macro without looking for one that it replaces.
    pub(in crate::preprocess) fn add_single(&mut self, name: Name, case: Case, meaning: Meaning) -> usize {
        let index = self.pp.singles.len();
        let older = std::mem::replace(&mut self.family(name).single, index as u32);
        let body = Buffer::default();
        self.pp.singles.push(Single {
            name,
            case,
            meaning,
            parameters: None,
            body,
            space_follows: false,
            active: 0,
            older,
        });
        self.pp.stored_bytes += size_of::<Single>();
        index
    }

    pub(in crate::preprocess) fn set_body(&mut self, index: usize, tokens: &[Token], space_follows: bool) {
        let single = &mut (*self.pp.singles)[index];
        self.pp.stored_bytes += single.body.replace(tokens);
        single.space_follows = space_follows && single.body.len > 0;
        if single.body.len > 0 {
            single.body[0].spaced = false;
        }
        let (name, is_variable) = (single.name, single.is_variable());
        let is_alone = single.older == NONE && self.family(name).single == index as u32;
        self.stamp(name, if is_variable && is_alone { Some(tokens[0].name) } else { None });
    }

    /// The macro that a definition overwrites, or else a new one.
    fn place_single(
        &mut self,
        token: Token,
        case: Case,
        meaning: Meaning,
        parameters: Option<Rc<[Parameter]>>,
    ) -> Outcome<usize> {
        let name = if matches!(meaning, Meaning::Alias) { token.name } else { self.follow_aliases(token)? };
        let count = parameters.as_ref().map_or(0, |list| list.len());
        let mut index = self.family(name).single;
        while index != NONE {
            let old = &self.pp.singles[index as usize];
            let is_same_name = old.is_named(name) || matches!(case, Case::Insensitive);
            if is_same_name && (count == 0 || old.parameters.is_none() || old.takes(count)) {
                break;
            }
            index = old.older;
        }
        let index = match index != NONE && self.may_overwrite(index as usize, token, case, count) {
            true => index as usize,
            false => self.add_single(name, case, meaning),
        };
        let single = &mut self.pp.singles[index];
        (single.name, single.meaning, single.parameters) = (name, meaning, parameters);
        Ok(index)
    }

    /// Whether a definition takes the place of the macro that it clashes with, or only hides it.
    fn may_overwrite(&mut self, old: usize, token: Token, case: Case, count: usize) -> bool {
        let old = &self.pp.singles[old];
        let (old_case, old_count) = (old.case, old.parameters().len());
        if old_case as u8 != case as u8 {
            let name = self.show(token);
            self.warn(WarningClass::PpMacroDefCaseSingle, Warning::CaseShadowed { name }, token.pos);
            return false;
        }
        if (count == 0) != (old_count == 0) {
            let name = self.show(token);
            self.warn(WarningClass::PpMacroDefParamSingle, Warning::ParametersDiffer { name }, token.pos);
        } else if count > old_count {
            let name = self.show(token);
            self.warn(WarningClass::PpMacroDefGreedySingle, Warning::GreedyShadowed { name }, token.pos);
            return false;
        }
        true
    }

    /// The name that a directive about `token` applies to.
    fn follow_aliases(&mut self, token: Token) -> Outcome<Name> {
        let mut name = token.name;
        let mut steps = 0;
        loop {
            let index = self.single_named(name);
            if index == NONE || !matches!(self.pp.singles[index as usize].meaning, Meaning::Alias) {
                return Ok(name);
            }
            steps += 1;
            if steps > self.pp.singles.len() {
                return Err(Problem::error(Error::AliasLoop { name: self.show(token) }).at(token.pos));
            }
            self.charge(1)?;
            name = self.resolve_context(self.pp.singles[index as usize].body[0])?;
        }
    }

    pub(in crate::preprocess) fn is_defined(&mut self, token: Token) -> Outcome<bool> {
        let name = self.resolve_context(token)?;
        let name = self.follow_aliases(Token { name, ..token })?;
        Ok(self.single_named(name) != NONE)
    }

    pub(in crate::preprocess) fn is_alias(&mut self, token: Token) -> Outcome<bool> {
        let name = self.resolve_context(token)?;
        // `%aliases off` hides an alias from all but this test.
        let followed = std::mem::replace(&mut self.pp.follows_aliases, true);
        let alias = self.find_single(name, |single| matches!(single.meaning, Meaning::Alias));
        self.pp.follows_aliases = followed;
        Ok(alias.is_some())
    }

    /// `%undef`, or `%undefalias`, which removes an alias and not what it leads to.
    pub(in crate::preprocess) fn undefine(&mut self, operands: &[Token], follows_aliases: bool) -> Outcome {
        let (token, rest) = self.macro_name(operands)?;
        self.ignore(rest);
        let mut name = self.resolve_context(token)?;
        if follows_aliases {
            name = self.follow_aliases(Token { name, ..token })?;
        }
        let newest = self.family(name).single;
        // Only under `%aliases off` can an alias be left here, and then it is out of `%undef`'s sight.
        self.family(name).single = self.remove_singles(newest, |single| {
            single.is_named(name) && !(follows_aliases && matches!(single.meaning, Meaning::Alias))
        });
        self.stamp(name, None);
        Ok(())
    }

    /// Unlinks the chosen macros from the chain that starts at `newest`, and gives the chain's new start.
    pub(in crate::preprocess) fn remove_singles(
        &mut self,
        mut newest: u32,
        is_chosen: impl Fn(&Single) -> bool,
    ) -> u32 {
        let (mut index, mut newer) = (newest, NONE);
        while index != NONE {
            let older = self.pp.singles[index as usize].older;
            match is_chosen(&self.pp.singles[index as usize]) {
                true if newer == NONE => newest = older,
                true => self.pp.singles[newer as usize].older = older,
                false => newer = index,
            }
            index = older;
        }
        newest
    }

    /// Splits off the name that a directive defines. Only a name made of several tokens is expanded, as in `%$a%1`.
    pub(in crate::preprocess) fn macro_name<'t>(&mut self, tokens: &'t [Token]) -> Outcome<(Token, &'t [Token])> {
        const NAMES: Kinds = Kinds::of(&[Kind::Identifier, Kind::ContextLocal]);
        const PARTS: Kinds = NAMES.or(Kinds::of(&[Kind::Integer, Kind::Directive]));
        match tokens {
            [first, second, ..] if NAMES.has(first.kind) && !second.spaced && PARTS.has(second.kind) => {
                let length = 1 + tokens[1..].iter().take_while(|part| !part.spaced && PARTS.has(part.kind)).count();
                let mut name = Tokens::default();
                self.expand(&tokens[..length], &mut name)?;
                match name.all() {
                    [name] if NAMES.has(name.kind) => Ok((*name, &tokens[length..])),
                    // Parts that do not join belong to the body.
                    [name, ..] if name.name == first.name => Ok((*first, &tokens[1..])),
                    other => Err(self.expected("a macro name", other)),
                }
            }
            [first, rest @ ..] if NAMES.has(first.kind) => Ok((*first, rest)),
            _ => Err(self.expected("a macro name", tokens)),
        }
    }

    /// Reads a parameter list from after its `(`, and gives what follows the `)`.
    fn template<'t>(&mut self, mut tokens: &'t [Token]) -> Outcome<(Template, &'t [Token])> {
        let mut template = Template::new();
        let (mut name, mut parameter) = (None, Parameter::default());
        while let [token, rest @ ..] = tokens {
            match (token.kind, rest) {
                (Kind::Identifier, _) if name.is_none() => name = Some(token.name),
                (Kind::Equal, _) => parameter.evaluated = Some(NumberStyle::default()),
                (Kind::Ampersand, _) => parameter.quoted = Some(Quoting::Always),
                (Kind::LogicalAnd, _) => parameter.quoted = Some(Quoting::UnlessString),
                (Kind::Plus, _) => parameter.is_greedy = true,
                (Kind::Bang, _) => parameter.is_raw = true,
                (Kind::Slash, [letters, rest @ ..]) if parameter.evaluated.is_some() => {
                    let style = NumberStyle::from_letters(self.cx.names.text(letters.name));
                    parameter.evaluated =
                        Some(style.ok_or_else(|| self.expected("a radix letter or `u`", &tokens[1..]))?);
                    tokens = rest;
                    continue;
                }
                (Kind::Comma, _) if parameter.is_greedy => {
                    return Err(Problem::error(Error::GreedyNotLast).at(token.pos));
                }
                (Kind::Comma, _) => template.push((name.take(), std::mem::take(&mut parameter))),
                (Kind::CloseParen, _) => {
                    template.push((name, parameter));
                    return Ok((template, rest));
                }
                _ => break,
            }
            tokens = rest;
        }
        Err(self.expected("a parameter's name, `,` or `)`", tokens))
    }
}

impl NumberStyle {
    fn from_letters(letters: &[u8]) -> Option<NumberStyle> {
        letters.iter().try_fold(NumberStyle::default(), |style, &letter| match letter.to_ascii_lowercase() {
            sign @ (b'u' | b's') => Some(NumberStyle { is_unsigned: sign == b'u', ..style }),
            b'b' | b'y' | b'o' | b'q' | b'd' | b't' | b'h' | b'x' => {
                Some(NumberStyle { radix_letter: Some(letter), ..style })
            }
            _ => None,
        })
    }
}

fn mark_parameters(body: &[Token], template: &Template) -> Vec<Token> {
    let named = template.iter().enumerate().filter_map(|(index, (name, _))| Some(((*name)?, index as u32)));
    let indices: std::collections::BTreeMap<Name, u32> = named.collect();
    let mark = |token: &Token| match indices.get(&token.name) {
        Some(&index) => Token { kind: Kind::Placeholder, pos: Pos(index), ..*token },
        None => *token,
    };
    body.iter().map(mark).collect()
}
