//! Carries out compiled lines. It reports nothing: where a line is not simple, it stops before that line.

use super::atom::Atom;
use super::{Arm, NewBody, Op, Predicate, Stage};
use crate::context::Context;
use crate::lex::{Kind, Token};
use crate::preprocess::arguments::Argument;
use crate::preprocess::body::Body;
use crate::preprocess::budget::{Budget, TOKENS_PER_LINE};
use crate::preprocess::buffer::Extent;
use crate::preprocess::conditions::{ConditionStack, OpenCondition, Progress};
use crate::preprocess::contexts::ContextStack;
use crate::preprocess::directive::Case;
use crate::preprocess::input::Call;
use crate::preprocess::kinds::Kinds;
use crate::preprocess::line::Line;
use crate::preprocess::speller::Speller;
use crate::preprocess::table::{Lookup, MacroTable};
use crate::preprocess::token::Lexeme;
use crate::source::Pos;

/// What gives atoms their values.
pub(in crate::preprocess) struct Resolver<'m, 'c> {
    pub cx: &'m mut Context<'c>,
    pub macros: &'m mut MacroTable,
    pub speller: &'m mut Speller,
    pub contexts: &'m ContextStack,
    pub call: Option<&'m mut Call>,
    pub budget: &'m mut Budget,
}

impl Resolver<'_, '_> {
    #[inline(always)]
    pub(super) fn charge(&mut self, lines: usize) {
        self.budget.add(lines);
    }

    /// The token that an atom is before its last expansion.
    #[inline(always)]
    fn spell(&mut self, atom: &Atom) -> Option<Lexeme> {
        match (atom, &self.call) {
            (Atom::Literal(lexeme), _) => Some(*lexeme),
            (Atom::Argument(index), Some(call)) => call.lone_token(*index as usize),
            _ => self.spell_compound(atom),
        }
    }

    fn spell_compound(&mut self, atom: &Atom) -> Option<Lexeme> {
        let names = &mut self.cx.names;
        match (atom, &self.call) {
            (Atom::Glued(parts) | Atom::Pasted(parts), _) => self.join_all(parts, matches!(atom, Atom::Pasted(_))),
            (Atom::ArgumentCount, Some(call)) => Some(self.speller.number(call.count() as u64, names)),
            (Atom::CallLocal(name), Some(call)) => Some(self.speller.local(call.serial(), *name, names)),
            (Atom::ContextLocal(name), _) => self.contexts.local(*name, self.speller, names),
            _ => None,
        }
    }

    /// The same for a token of a template that could be an atom.
    #[inline(always)]
    pub(super) fn spell_word(&mut self, token: Token) -> Option<Lexeme> {
        match token.kind {
            Kind::Argument => self.spell(&Atom::Argument(token.argument() as u32)),
            Kind::Parameter => self.spell_compound(&Atom::ArgumentCount),
            Kind::MacroLocal => self.spell_compound(&Atom::CallLocal(token.name)),
            _ => Some(Lexeme::of(token)),
        }
    }

    #[inline(always)]
    fn join_all(&mut self, mut parts: &[Atom], are_expanded: bool) -> Option<Lexeme> {
        let mut joined = None;
        while let [part, rest @ ..] = parts {
            let Some(right) = (if are_expanded { self.expand(part) } else { self.spell(part) }) else { return None };
            joined = if let Some(left) = joined { self.join(left, right) } else { Some(right) };
            if let None = joined {
                break;
            }
            parts = rest;
        }
        joined
    }

    /// Only names and integers are joined, and no name onto an integer: the rules of pasting agree on those.
    #[inline(always)]
    pub(super) fn join(&mut self, left: Lexeme, right: Lexeme) -> Option<Lexeme> {
        match (left.kind, right.kind) {
            (Kind::Identifier, Kind::Identifier | Kind::Integer) | (Kind::Integer, Kind::Integer) => {
                self.speller.join(left.name, right.name, &mut self.cx.names)
            }
            _ => None,
        }
    }

    /// The one token that an atom expands to.
    #[inline]
    fn expand(&mut self, atom: &Atom) -> Option<Lexeme> {
        match self.spell(atom) {
            Some(name @ Lexeme { kind: Kind::Identifier, .. }) => match self.macros.resolve(name.name, self.cx) {
                Lookup::Undefined if atom.is_verbatim() => Some(name),
                Lookup::Token(lexeme) => Some(lexeme),
                _ => None,
            },
            other => other,
        }
    }

    #[inline(always)]
    pub(super) fn number(&mut self, atom: &Atom) -> Option<i64> {
        if let (Atom::ArgumentCount, Some(call)) = (atom, &self.call) {
            return Some(call.count() as i64);
        }
        match self.spell(atom) {
            Some(lexeme) => self.macros.number(lexeme, self.cx),
            None => None,
        }
    }

    /// The tokens of an argument such as `[rsp+8]`: it opens with a bracket, has no comma, and expands to itself.
    fn address(&mut self, atom: &Atom) -> Option<&[Token]> {
        const UNUSUAL: Kinds = Kinds::OF_PREPROCESSOR.or(Kinds::of(&[Kind::Comma]));
        let (Atom::Argument(index), Some(call)) = (atom, &self.call) else { return None };
        let Argument { tokens, ends_in_space: false } = call.argument(*index as usize) else { return None };
        let ([Token { kind: Kind::OpenBracket, spaced: false, .. }, _, ..], false) = (tokens, call.may_fuse()) else {
            return None;
        };
        self.budget.add(tokens.len() / TOKENS_PER_LINE);
        let mut rest = tokens;
        while let [token, tail @ ..] = rest {
            let stays = match token.kind {
                Kind::Identifier => matches!(self.macros.look_up(token.name, self.cx), Lookup::Undefined),
                kind => !UNUSUAL.has(kind),
            };
            if !stays {
                return None;
            }
            rest = tail;
        }
        Some(tokens)
    }

    /// What an [address](Self::address) starts with, alone or after a name that is no macro, as in `sizeof%1`.
    fn first_kind(&mut self, atom: &Atom) -> Option<Kind> {
        let Atom::Glued(parts) = atom else { return self.address(atom).map(|_| Kind::OpenBracket) };
        let [Atom::Literal(Lexeme { kind: Kind::Identifier, name }), argument] = &**parts else { return None };
        let Lookup::Undefined = self.macros.look_up(*name, self.cx) else { return None };
        self.address(argument).map(|_| Kind::Identifier)
    }

    #[inline(always)]
    fn decide(&mut self, predicate: &mut Predicate) -> Option<bool> {
        match predicate {
            Predicate::Unknown => None,
            Predicate::Nonzero(formula) => match formula.evaluate(self) {
                Some(value) => Some(value != 0),
                None => None,
            },
            Predicate::Defined(atom) => match self.spell(atom) {
                Some(Lexeme { kind: Kind::Identifier, name }) => self.macros.is_defined(name, self.cx),
                _ => None,
            },
            Predicate::Identical(left, right, case) => {
                let (left, right) = match (self.expand(left), self.expand(right)) {
                    (Some(left), Some(right)) => (left, right),
                    (Some(Lexeme { kind: Kind::Comma, .. }), _) | (_, Some(Lexeme { kind: Kind::Comma, .. })) => {
                        return None;
                    }
                    (None, Some(_)) => return self.address(left).map(|_| false),
                    (Some(_), None) => return self.address(right).map(|_| false),
                    (None, None) => return None,
                };
                match (left.kind, right.kind, *case) {
                    (Kind::Comma, ..) | (_, Kind::Comma, _) | (Kind::String, Kind::String, _) => None,
                    (.., Case::Sensitive) => Some(left.name.0 == right.name.0),
                    (.., Case::Insensitive) => {
                        Some(self.cx.names.caseless(left.name) == self.cx.names.caseless(right.name))
                    }
                }
            }
            Predicate::Is(atom, wanted) => match self.expand(atom) {
                None => self.first_kind(atom).map(|kind| kind == *wanted),
                Some(Lexeme { kind: Kind::Float, .. }) => None,
                Some(lexeme) => Some(lexeme.kind as u8 == *wanted as u8),
            },
            Predicate::Empty(atom) => match (&*atom, &self.call) {
                (Atom::Argument(index), Some(call)) if call.argument(*index as usize).tokens.is_empty() => Some(true),
                _ => self.expand(atom).map(|_| false),
            },
        }
    }

    #[inline(always)]
    fn define(&mut self, name: &Atom, value: &mut NewBody) -> bool {
        let Some(Lexeme { kind: Kind::Identifier, name }) = self.spell(name) else { return false };
        let lexeme = match value {
            NewBody::Verbatim(atom) => self.spell(atom),
            NewBody::Expanded(atom) => match self.expand(atom) {
                None => {
                    let body = self.address(atom).map(<[Token]>::to_vec);
                    return body.is_some_and(|body| self.macros.set_variable(name, &body, self.cx));
                }
                lexeme => lexeme,
            },
            NewBody::Number(formula) => match formula.evaluate(self) {
                Some(value @ 0..) => Some(self.speller.number(value as u64, &mut self.cx.names)),
                Some(negative) => {
                    let body = self.negative(negative);
                    return self.macros.set_variable(name, &body, self.cx);
                }
                None => None,
            },
        };
        matches!(lexeme, Some(lexeme) if self.macros.set_to_token(name, lexeme, self.cx))
    }

    fn undefine(&mut self, name: &Atom) -> bool {
        let Some(Lexeme { kind: Kind::Identifier, name }) = self.spell(name) else { return false };
        let Some(is_defined) = self.macros.is_defined(name, self.cx) else { return false };
        if is_defined {
            self.macros.undefine_single(name, false, self.cx);
        }
        true
    }

    fn negative(&mut self, value: i64) -> [Token; 2] {
        let minus = Lexeme { kind: Kind::Minus, name: self.cx.names.intern(b"-") };
        [minus.at(Pos(0)), self.speller.number(value.unsigned_abs(), &mut self.cx.names).at(Pos(0))]
    }
}

pub(in crate::preprocess) struct Machine<'m, 'c> {
    pub resolver: Resolver<'m, 'c>,
    pub conditions: &'m mut ConditionStack,
    /// How many conditions belong to outer files.
    pub outer_conditions: usize,
}

impl Machine<'_, '_> {
    /// Carries out the first of the `rest` of a body's lines, as many as it can. Gives the index of the next, and how
    /// far that has got in `line`.
    pub fn run(&mut self, body: &Body, rest: Extent, line: &mut Line) -> (usize, Stage) {
        let mut ops = body.ops(&self.resolver.cx.names);
        let (ops, lines) = (&mut **ops, body.lines());
        let (mut next, end) = (rest.start(), rest.end());
        while next < end {
            if let (Op::Statement(template), false) = (&ops[next], self.conditions.is_skipping()) {
                return (next, template.fill(body.tokens(&lines[next]), &mut self.resolver, line));
            }
            let Some(after) = self.step(&mut ops[next], next, end, lines[next].pos) else { break };
            next = after;
            self.resolver.charge(1);
        }
        (next, Stage::Stored)
    }

    /// Carries out the line at `index`, and gives the next. A chain of branches must close before the line `end`.
    #[inline(always)]
    fn step(&mut self, op: &mut Op, index: usize, end: usize, pos: Pos) -> Option<usize> {
        let is_active = !self.conditions.is_skipping();
        match op {
            Op::If(branch) if is_active && (branch.end as usize) < end => {
                let Some(holds) = self.decide(branch) else { return None };
                if !holds && branch.next == branch.end {
                    return Some(branch.end as usize + 1);
                }
                self.conditions.open(Progress::after(holds), pos);
                Some(if holds { index + 1 } else { branch.next as usize })
            }
            Op::Elif(Arm { end: last, .. }) | Op::Else(last) if (*last as usize) < end => {
                let last = *last as usize;
                match self.conditions.innermost(self.outer_conditions) {
                    Some(OpenCondition { progress: Progress::Taking, has_else: false, .. }) => {
                        self.conditions.close();
                        Some(last + 1)
                    }
                    Some(OpenCondition { progress: Progress::Seeking, has_else: false, .. }) => self.seek(op, index),
                    _ => None,
                }
            }
            Op::EndIf if self.conditions.depth() > self.outer_conditions => {
                self.conditions.close();
                Some(index + 1)
            }
            Op::Define(name, value) if is_active => {
                if self.resolver.define(name, value) {
                    Some(index + 1)
                } else {
                    None
                }
            }
            Op::Undefine(name) if is_active => {
                if self.resolver.undefine(name) {
                    Some(index + 1)
                } else {
                    None
                }
            }
            Op::Rotate(formula) if is_active => {
                let places = formula.evaluate(&mut self.resolver)?;
                self.resolver.call.as_mut()?.rotate(places).then_some(index + 1)
            }
            _ => None,
        }
    }

    /// Tries an `%elif` or an `%else`, when no branch has been taken.
    #[inline(always)]
    fn seek(&mut self, op: &mut Op, index: usize) -> Option<usize> {
        if let Op::Elif(branch) = op {
            let Some(holds) = self.decide(branch) else { return None };
            if !holds {
                return Some(branch.next as usize);
            }
        }
        self.conditions.branch(Progress::Taking, matches!(op, Op::Else(_)));
        Some(index + 1)
    }

    fn decide(&mut self, branch: &mut Arm) -> Option<bool> {
        match self.resolver.decide(&mut branch.predicate) {
            Some(is_true) => Some(is_true != branch.is_negated),
            None => None,
        }
    }
}
