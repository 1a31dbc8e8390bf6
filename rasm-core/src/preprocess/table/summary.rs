//! What a spelling stands for, in a form that takes one look.
//!
//! A summary is worked out from the spelling's group when it is asked for, and dropped when the group changes. It may
//! always say [`Lookup::Other`], which sends the asker to the group. With the fast paths off, it says nothing else.
//!
//! Compiled code may *watch* a name, and then rely on it until the table's generation rises. That happens when the
//! name's meaning changes in any way but from one number to another.

use super::{MacroTable, SingleHeader, SingleId, SingleKind};
use crate::context::Context;
use crate::lex::{Integer, Kind, Name, Names, Token};
use crate::preprocess::kinds::Kinds;
use crate::preprocess::token::Lexeme;
use crate::source::Pos;

/// A longer chain of macros that stand for each other is left to the expander, which knows a circle.
const LONGEST_CHAIN: usize = 8;
/// A name that has changed so often while it was watched cannot be watched again.
const MOST_INVALIDATIONS: u8 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::preprocess) enum Lookup {
    /// No single-line macro has the name.
    Undefined,
    /// It stands for one token for the assembler.
    Token(Lexeme),
    /// It has parameters, and so stands for itself unless a parenthesis follows.
    Callable,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::preprocess) struct EntryId(u32);

impl EntryId {
    /// For a name that has not been looked at.
    pub(super) const UNKNOWN: EntryId = EntryId(0);
    /// For a name that means nothing in any case.
    pub(super) const MEANINGLESS: EntryId = EntryId(1);

    pub(super) fn new(index: usize) -> Self {
        EntryId(index as u32)
    }

    #[inline(always)]
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }

    #[inline(always)]
    pub(super) fn is_shared(self) -> bool {
        self.0 <= EntryId::MEANINGLESS.0
    }
}

/// What defining a variable of some name would do.
#[derive(Clone, Copy)]
enum Redefinition {
    /// It would add a macro.
    Vacant,
    /// It would overwrite this variable.
    Variable(SingleId),
    /// It may do more: hide a macro, or follow an alias.
    Taken,
}

#[derive(Clone, Copy)]
struct Summary {
    lookup: Lookup,
    redefinition: Redefinition,
    /// The value of a body that is one integer, with or without a minus.
    number: Option<i64>,
}

impl Summary {
    const UNDEFINED: Summary = Summary { lookup: Lookup::Undefined, redefinition: Redefinition::Vacant, number: None };
    const OTHER: Summary = Summary { lookup: Lookup::Other, redefinition: Redefinition::Taken, number: None };

    /// For a macro without parameters that stands for just `body`.
    #[inline(always)]
    fn of(body: &[Token], redefinition: Redefinition, names: &Names) -> Summary {
        let lookup = match body {
            [only] if !only.spaced && !Kinds::OF_PREPROCESSOR.has(only.kind) => Lookup::Token(Lexeme::of(*only)),
            _ => Lookup::Other,
        };
        let number = match body {
            [Token { kind: Kind::Integer, name, .. }] => integer_value(*name, names),
            [Token { kind: Kind::Minus, .. }, Token { kind: Kind::Integer, name, .. }] => {
                integer_value(*name, names).map(i64::wrapping_neg)
            }
            _ => None,
        };
        Summary { lookup, redefinition, number }
    }
}

#[derive(Clone, Copy)]
pub(super) struct NameEntry {
    /// `None` until it is asked for, and again once the group has changed.
    summary: Option<Summary>,
    name: Name,
    group: u32,
    /// The next older entry of the group.
    sibling: Option<EntryId>,
    is_watched: bool,
    /// How often it has changed while it was watched.
    invalidations: u8,
}

impl NameEntry {
    /// Those of [`EntryId::UNKNOWN`] and [`EntryId::MEANINGLESS`].
    pub const SHARED: [NameEntry; 2] = [
        NameEntry::new(Name(0), 0, None),
        NameEntry { summary: Some(Summary::UNDEFINED), ..NameEntry::new(Name(0), 0, None) },
    ];

    pub const fn new(name: Name, group: usize, sibling: Option<EntryId>) -> Self {
        NameEntry { summary: None, name, group: group as u32, sibling, is_watched: false, invalidations: 0 }
    }

    #[inline(always)]
    pub fn group(&self) -> usize {
        self.group as usize
    }
}

/// The value of an integer's spelling, unless that deserves a message.
#[inline(always)]
fn integer_value(name: Name, names: &Names) -> Option<i64> {
    match names.integer(name) {
        Ok(Integer { value, overflowed: false }) => Some(value as i64),
        _ => None,
    }
}

impl MacroTable {
    /// The summary of a name, if it has been worked out.
    #[inline(always)]
    fn known_summary(&self, name: Name) -> &Option<Summary> {
        &self.entries[self.known_entry(name).index()].summary
    }

    #[inline]
    fn summary(&mut self, name: Name, cx: &mut Context<'_>) -> Summary {
        if let Some(summary) = self.known_summary(name) { *summary } else { self.update(name, cx) }
    }

    /// Gives a name its entry, and that its summary.
    #[inline(never)]
    fn update(&mut self, name: Name, cx: &mut Context<'_>) -> Summary {
        let id = self.entry_of(name, cx);
        if let Some(summary) = self.entries[id.index()].summary {
            return summary;
        }
        let summary = self.summarize(name, cx);
        self.entries[id.index()].summary = Some(summary);
        summary
    }

    #[inline(always)]
    fn summarize(&mut self, name: Name, cx: &mut Context<'_>) -> Summary {
        // An alias that `%aliases off` hides still takes part in definitions.
        if !self.has_summaries || !self.follows_aliases {
            return Summary::OTHER;
        }
        let Some(newest) = self.newest_single(name, cx) else { return Summary::UNDEFINED };
        let single = self.single(newest);
        let redefinition =
            if single.header().is_variable() { Redefinition::Variable(newest) } else { Redefinition::Taken };
        match (single.header(), single.ends_in_space()) {
            (SingleHeader { kind: SingleKind::Text, parameters: None, .. }, false) => {
                Summary::of(single.body(), redefinition, &cx.names)
            }
            (SingleHeader { kind: SingleKind::Text, parameters: Some(_), .. }, _) => {
                Summary { lookup: Lookup::Callable, ..Summary::OTHER }
            }
            _ => Summary { redefinition, ..Summary::OTHER },
        }
    }

    /// What the name stands for, without a look at whether that is a macro too.
    #[inline]
    pub fn look_up(&mut self, name: Name, cx: &mut Context<'_>) -> Lookup {
        if let Some(summary) = self.known_summary(name) { summary.lookup } else { self.update(name, cx).lookup }
    }

    /// What the name expands to in the end.
    #[inline]
    pub fn resolve(&mut self, name: Name, cx: &mut Context<'_>) -> Lookup {
        match self.look_up(name, cx) {
            Lookup::Token(Lexeme { kind: Kind::Identifier, name }) => self.resolve_chain(name, cx),
            lookup => lookup,
        }
    }

    #[inline(never)]
    fn resolve_chain(&mut self, mut name: Name, cx: &mut Context<'_>) -> Lookup {
        let mut steps = 0;
        while steps < LONGEST_CHAIN {
            match self.look_up(name, cx) {
                Lookup::Undefined => return Lookup::Token(Lexeme::identifier(name)),
                Lookup::Token(Lexeme { kind: Kind::Identifier, name: next }) => name = next,
                Lookup::Callable => break,
                lookup => return lookup,
            }
            steps += 1;
        }
        Lookup::Other
    }

    /// The number that a token is, or that it expands to.
    #[inline(always)]
    pub fn number(&mut self, mut lexeme: Lexeme, cx: &mut Context<'_>) -> Option<i64> {
        let mut steps = 0;
        while matches!(lexeme.kind, Kind::Identifier) && steps < LONGEST_CHAIN {
            match self.summary(lexeme.name, cx) {
                Summary { number: Some(number), .. } => return Some(number),
                Summary { lookup: Lookup::Token(next), .. } => lexeme = next,
                _ => return None,
            }
            steps += 1;
        }
        if let Kind::Integer = lexeme.kind { integer_value(lexeme.name, &cx.names) } else { None }
    }

    /// Whether the name is no macro of either kind. It may say false of one that is none, and does so if asking has
    /// defined a standard macro, whose body may share a literal with the line.
    #[inline(always)]
    pub fn is_plain(&mut self, name: Name, cx: &mut Context<'_>) -> bool {
        match self.known_entry(name) {
            EntryId::MEANINGLESS => true,
            EntryId::UNKNOWN => matches!(self.find_entry(name, cx), EntryId::MEANINGLESS),
            _ => matches!(self.look_up(name, cx), Lookup::Undefined) && self.multis(name, cx).is_empty(),
        }
    }

    /// Whether the name is a single-line macro, if no alias stands in the way of the answer.
    #[inline(always)]
    pub fn is_defined(&mut self, name: Name, cx: &mut Context<'_>) -> Option<bool> {
        match self.summary(name, cx) {
            Summary { lookup: Lookup::Undefined, .. } => Some(false),
            Summary { redefinition: Redefinition::Variable(_), .. } => Some(true),
            _ => None,
        }
    }

    /// [`MacroTable::set_variable`] for a body of one token, which the variable often has already.
    #[inline(always)]
    pub fn set_to_token(&mut self, name: Name, lexeme: Lexeme, cx: &mut Context<'_>) -> bool {
        matches!(
            self.known_summary(name),
            Some(Summary { lookup: Lookup::Token(old), redefinition: Redefinition::Variable(_), .. }) if old.name.0 == lexeme.name.0
        ) || self.set_variable(name, &[lexeme.at(Pos(0))], cx)
    }

    /// Defines a variable, if that touches no other macro and deserves no warning.
    pub fn set_variable(&mut self, name: Name, body: &[Token], cx: &mut Context<'_>) -> bool {
        let id = self.own_entry(name, cx);
        let single = match self.summary(name, cx).redefinition {
            Redefinition::Variable(single) => single,
            Redefinition::Vacant => self.add_single(self.entries[id.index()].group(), SingleHeader::variable(name)),
            Redefinition::Taken => return false,
        };
        self.set_body(single, body, false);
        let (entry, new) =
            (&mut self.entries[id.index()], Summary::of(body, Redefinition::Variable(single), &cx.names));
        let stays_number = matches!((&entry.summary, new.number), (Some(Summary { number: Some(_), .. }), Some(_)));
        entry.summary = Some(new);
        if entry.is_watched && !stays_number {
            self.invalidate(id);
        }
        true
    }

    #[inline(always)]
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// Watches a name, unless it keeps changing.
    pub fn watch(&mut self, name: Name, cx: &mut Context<'_>) -> Option<EntryId> {
        let id = self.own_entry(name, cx);
        self.update(name, cx);
        let entry = &mut self.entries[id.index()];
        entry.is_watched = entry.invalidations < MOST_INVALIDATIONS;
        entry.is_watched.then_some(id)
    }

    /// Whether the name itself stands for a number.
    pub fn is_number(&mut self, name: Name, cx: &mut Context<'_>) -> bool {
        self.summary(name, cx).number.is_some()
    }

    /// The value of a name that was a number when it was watched, in this generation.
    #[inline(always)]
    pub fn watched_number(&self, id: EntryId) -> i64 {
        let entry = &self.entries[id.index()];
        debug_assert!(matches!(
            entry,
            NameEntry { is_watched: true, summary: Some(Summary { number: Some(_), .. }), .. }
        ));
        if let Some(Summary { number: Some(number), .. }) = entry.summary { number } else { 0 }
    }

    /// Has all compiled code that relies on watched names compiled again.
    #[cold]
    fn invalidate(&mut self, id: EntryId) {
        let entry = &mut self.entries[id.index()];
        (entry.is_watched, entry.invalidations) = (false, entry.invalidations + 1);
        self.generation += 1;
    }

    pub(super) fn drop_summaries(&mut self, group: usize) {
        let mut next = self.groups[group].newest_entry;
        while let Some(id) = next {
            let entry = &mut self.entries[id.index()];
            debug_assert!(self.entry_ids[entry.name.0 as usize] == id);
            (entry.summary, next) = (None, entry.sibling);
            if entry.is_watched {
                self.invalidate(id);
            }
        }
    }

    pub(super) fn drop_all_summaries(&mut self) {
        (0..self.groups.len()).for_each(|group| self.drop_summaries(group));
    }
}
