//! `%macro`, `%unmacro` and `%ifmacro`.

use super::{Arity, Multi, absorb_rest, split, trim};
use crate::diagnostic::{Problem, WarningClass};
use crate::lex::{Kind, Token};
use crate::preprocess::buffer::{Range, Tokens};
use crate::preprocess::code::Block;
use crate::preprocess::directive::Case;
use crate::preprocess::errors::{Error, Warning};
use crate::preprocess::frames::Visibility;
use crate::preprocess::standard::Builtin;
use crate::preprocess::table::NONE;
use crate::preprocess::{Outcome, Run};

/// What follows `%macro`.
pub(in crate::preprocess) struct Signature {
    name: Token,
    arity: Arity,
    is_listed: bool,
    defaults: Vec<Token>,
}

impl Run<'_, '_> {
    pub(in crate::preprocess) fn define_multi(&mut self, line: &[Token], case: Case, is_recursive: bool) -> Outcome {
        let signature = self.signature(&line[1..]);
        let body = self.take_block(Block::Macro, line[0])?;
        let signature = signature?;
        let name = signature.name;
        if self.find_multi(|multi| multi.name == name.name && multi.arity.overlaps(signature.arity), name)? {
            self.warn(WarningClass::PpMacroRedefMulti, Warning::Redefined { name: self.show(name) }, name.pos);
        }
        let is_built_in = self.pp.frames.top().visibility == Visibility::Hidden;
        let index = self.add_multi(signature, case, body, is_built_in);
        self.pp.multis[index].is_recursive = is_recursive;
        Ok(())
    }

    pub(in crate::preprocess) fn add_builtin_multi(&mut self, signature: Signature, builtin: Builtin) {
        let index = self.add_multi(signature, Case::Insensitive, Range::default(), true);
        (self.pp.multis[index].builtin, self.pp.multis[index].takes_label) = (Some(builtin), builtin.takes_label());
    }

    fn add_multi(&mut self, signature: Signature, case: Case, body: Range, is_built_in: bool) -> usize {
        let Signature { name, arity, is_listed, .. } = signature;
        let visibility = match (is_built_in, is_listed) {
            (true, _) => Visibility::Hidden,
            (false, true) => Visibility::Listed,
            (false, false) => Visibility::Unlisted,
        };
        let (defaults, takes_label) = (self.store_defaults(&signature), self.pp.code.uses_label(body));
        let older = self.family(name.name).multi;
        let (name, index, is_recursive) = (name.name, self.pp.multis.len, false);
        self.pp.multis.push(Multi {
            name,
            case,
            arity,
            body,
            builtin: None,
            defaults,
            visibility,
            takes_label,
            is_recursive,
            active: 0,
            older,
        });
        self.family(name).multi = index as u32;
        index
    }

    fn store_defaults(&mut self, signature: &Signature) -> Range {
        let Signature { name, arity, .. } = *signature;
        let (tokens, defaults) = (&mut self.pp.default_tokens, &mut self.pp.defaults);
        let (start, first) = (tokens.len, defaults.len);
        tokens.extend(&signature.defaults);
        let found = split(tokens, start, defaults);
        let drops_last = found.has_empty_last && !self.pp.keeps_empty_arguments;
        if drops_last {
            (tokens.len, defaults.len) = (tokens.len - 1, defaults.len - 1);
        }
        let optional = arity.most - arity.least;
        let has_surplus = defaults.len - first > optional;
        if has_surplus && arity.is_greedy && optional > 0 {
            absorb_rest(defaults, first + optional - 1, tokens, start);
        } else if arity.is_greedy && optional == 0 {
            defaults.len = first;
        }
        trim(defaults, first, tokens, start);
        let stored = Range::new(first, defaults.len);

        if let Some(problem) = found.problem {
            self.report(problem);
        }
        if drops_last {
            self.warn(WarningClass::PpMacroParamsLegacy, Warning::EmptyArgument { name: self.show(name) }, name.pos);
        }
        if has_surplus && !arity.is_greedy {
            self.warn(WarningClass::PpMacroDefaults, Warning::SurplusDefaults { name: self.show(name) }, name.pos);
        }
        stored
    }

    pub(in crate::preprocess) fn signature(&mut self, operands: &[Token]) -> Outcome<Signature> {
        let (name, rest) = self.multi_name(operands)?;
        let mut expanded = Tokens::default();
        self.expand(rest, &mut expanded)?;
        self.signature_of(name, expanded.all())
    }

    pub(in crate::preprocess) fn signature_of(&mut self, name: Token, tokens: &[Token]) -> Outcome<Signature> {
        let (arity, rest) = self.arity(tokens)?;
        let is_listed = !matches!(rest, [first, ..] if !first.spaced && self.is_word(*first, ".nolist"));
        Ok(Signature { name, arity, is_listed, defaults: rest[usize::from(!is_listed)..].to_vec() })
    }

    fn multi_name<'t>(&mut self, operands: &'t [Token]) -> Outcome<(Token, &'t [Token])> {
        match self.macro_name(operands)? {
            (name, _) if name.kind != Kind::Identifier => Err(self.expected("a macro name", &[name])),
            found => Ok(found),
        }
    }

    /// Reads `least[-most][+]`, where `most` may be `*`.
    fn arity<'t>(&mut self, tokens: &'t [Token]) -> Outcome<(Arity, &'t [Token])> {
        let count = |tokens: &'t [Token]| {
            let number = tokens.first().filter(|first| first.kind == Kind::Integer);
            let number = number.and_then(|first| self.cx.names.integer(first.name).ok());
            match number.and_then(|number| i32::try_from(number.value).ok()) {
                Some(count) => Ok((count as usize, &tokens[1..])),
                None => Err(self.expected("the number of parameters", tokens)),
            }
        };
        let (least, rest) = count(tokens)?;
        let (most, rest) = match rest {
            [
                Token { kind: Kind::Minus, spaced: false, .. },
                Token { kind: Kind::Star, spaced: false, .. },
                rest @ ..,
            ] => (usize::MAX, rest),
            [Token { kind: Kind::Minus, spaced: false, .. }, Token { spaced: true, .. }, ..] => {
                return Err(self.expected("the number of parameters right after the `-`", &rest[1..]));
            }
            [Token { kind: Kind::Minus, spaced: false, .. }, rest @ ..] => count(rest)?,
            _ => (least, rest),
        };
        if least > most {
            return Err(Problem::error(Error::CountsReversed { least, most }).at(tokens[0].pos));
        }
        let is_greedy = matches!(rest, [Token { kind: Kind::Plus, spaced: false, .. }, ..]);
        Ok((Arity { least, most, is_greedy }, &rest[usize::from(is_greedy)..]))
    }

    /// Whether any macro in the family of `name` is `wanted`.
    fn find_multi(&mut self, wanted: impl Fn(&Multi) -> bool, name: Token) -> Outcome<bool> {
        let mut index = self.family(name.name).multi;
        while index != NONE && !wanted(&self.pp.multis[index as usize]) {
            index = self.pp.multis[index as usize].older;
            self.charge(1)?;
        }
        Ok(index != NONE)
    }

    /// `%ifmacro`: whether defining the macro would clash with one that exists.
    pub(in crate::preprocess) fn is_multi_defined(&mut self, operands: &[Token]) -> Outcome<bool> {
        let (name, rest) = self.multi_name(operands)?;
        let mut expanded = Tokens::default();
        self.expand(rest, &mut expanded)?;
        let (arity, rest) = match expanded.all() {
            [] => (Arity { least: 0, most: usize::MAX, is_greedy: false }, &[][..]),
            tokens => self.arity(tokens)?,
        };
        self.ignore(rest);
        self.find_multi(|multi| multi.is_named(name.name) && multi.arity.overlaps(arity), name)
    }

    pub(in crate::preprocess) fn undefine_multi(&mut self, operands: &[Token], case: Case) -> Outcome {
        let Signature { name, arity, .. } = self.signature(operands)?;
        let (mut index, mut newer) = (self.family(name.name).multi, NONE);
        while index != NONE {
            let multi = self.pp.multis[index as usize];
            match multi.case == case && multi.is_named(name.name) && multi.arity == arity {
                true if multi.active > 0 => {
                    return Err(Problem::error(Error::MacroInUse { name: self.show(name) }).at(name.pos));
                }
                true if newer == NONE => self.family(name.name).multi = multi.older,
                true => self.pp.multis[newer as usize].older = multi.older,
                false => newer = index,
            }
            index = multi.older;
            self.charge(1)?;
        }
        Ok(())
    }
}
