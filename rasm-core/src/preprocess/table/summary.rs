//! What a spelling stands for, in a form that takes one look.
//!
//! A summary is worked out from the spelling's group when it is asked for, and dropped when the group changes. It may
//! always say [`Lookup::Other`], which sends the asker to the group. With the fast paths off, it says nothing else.
//!
//! Compiled code may *watch* a name, and then rely on it until the table's generation rises. That happens when the
//! name's meaning changes in any way but from one number to another.

use super::{MacroTable, SingleHeader, SingleId};
use crate::context::Context;
use crate::lex::{Integer, Kind, Name, Names, Token};
use crate::preprocess::line::{Kinds, Lexeme};
use crate::source::Pos;

/// A longer chain of macros that stand for each other is left to the expander, which knows a circle.
const LONGEST_CHAIN: usize = 8;
/// A name that has changed so often while it was watched cannot be watched again.
const MOST_UPSETS: u8 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::preprocess) enum Lookup {
    /// No single-line macro has the name.
    Undefined,
    /// It stands for one token for the assembler.
    Token(Lexeme),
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
enum Place {
    /// It would add a macro.
    Vacant,
    /// It would overwrite this variable.
    Variable(SingleId),
    /// It may do more: hide a macro, or follow an alias.
    Taken,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// `None` while it and the next three fields are out of date.
    lookup: Option<Lookup>,
    place: Place,
    is_number: bool,
    number: i64,
    name: Name,
    group: u32,
    /// The next older entry of the group.
    sibling: Option<EntryId>,
    is_watched: bool,
    upsets: u8,
}

impl Entry {
    /// Those of [`EntryId::UNKNOWN`] and [`EntryId::MEANINGLESS`].
    pub const SHARED: [Entry; 2] =
        [Entry::new(Name(0), 0, None), Entry { lookup: Some(Lookup::Undefined), ..Entry::new(Name(0), 0, None) }];

    pub const fn new(name: Name, group: usize, sibling: Option<EntryId>) -> Self {
        let (group, place) = (group as u32, Place::Taken);
        Entry { lookup: None, place, is_number: false, number: 0, name, group, sibling, is_watched: false, upsets: 0 }
    }

    #[inline(always)]
    pub fn group(&self) -> usize {
        self.group as usize
    }

    /// Sums up a macro without parameters that stands for just `body`.
    #[inline(always)]
    fn sum_up(&mut self, body: &[Token], names: &Names) {
        self.lookup = Some(match body {
            [only] if !only.spaced && !Kinds::OF_PREPROCESSOR.has(only.kind) => Lookup::Token(Lexeme::of(*only)),
            _ => Lookup::Other,
        });
        let (is_negative, digits) = match body {
            [Token { kind: Kind::Integer, name, .. }] => (false, *name),
            [Token { kind: Kind::Minus, .. }, Token { kind: Kind::Integer, name, .. }] => (true, *name),
            _ => return self.is_number = false,
        };
        match integer_value(digits, names) {
            Some(value) if is_negative => (self.is_number, self.number) = (true, value.wrapping_neg()),
            Some(value) => (self.is_number, self.number) = (true, value),
            None => self.is_number = false,
        }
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
    /// The entry of a name, with its summary up to date.
    #[inline(always)]
    fn summed_up(&mut self, name: Name, cx: &mut Context<'_>) -> &Entry {
        let mut id = self.known_entry(name);
        if let None = self.entries[id.index()].lookup {
            id = self.update(name, cx);
        }
        &self.entries[id.index()]
    }

    fn update(&mut self, name: Name, cx: &mut Context<'_>) -> EntryId {
        let id = self.entry_of(name, cx);
        let mut entry = self.entries[id.index()];
        if let Some(_) = entry.lookup {
            return id;
        }
        (entry.lookup, entry.place, entry.is_number) = (Some(Lookup::Other), Place::Taken, false);
        // A hidden alias still takes part in definitions.
        if self.has_summaries && self.follows_aliases {
            match self.newest_single(name, cx) {
                None => (entry.lookup, entry.place) = (Some(Lookup::Undefined), Place::Vacant),
                Some(newest) => {
                    let single = self.single(newest);
                    if single.header().is_variable() {
                        entry.place = Place::Variable(newest);
                    }
                    let is_text =
                        matches!(single.header(), SingleHeader { kind: super::SingleKind::Text, parameters: None, .. });
                    if is_text && !single.ends_in_space() {
                        entry.sum_up(single.body(), &cx.names);
                    }
                }
            }
        }
        self.entries[id.index()] = entry;
        id
    }

    /// What the name stands for, without a look at whether that is a macro too.
    #[inline(always)]
    pub fn look_up(&mut self, name: Name, cx: &mut Context<'_>) -> Lookup {
        match self.summed_up(name, cx).lookup {
            Some(lookup) => lookup,
            None => Lookup::Other,
        }
    }

    /// What the name expands to in the end.
    #[inline(always)]
    pub fn resolve(&mut self, name: Name, cx: &mut Context<'_>) -> Lookup {
        match self.look_up(name, cx) {
            Lookup::Token(Lexeme { kind: Kind::Identifier, name }) => self.resolve_chain(name, cx),
            lookup => lookup,
        }
    }

    fn resolve_chain(&mut self, mut name: Name, cx: &mut Context<'_>) -> Lookup {
        let mut steps = 0;
        while steps < LONGEST_CHAIN {
            match self.look_up(name, cx) {
                Lookup::Undefined => return Lookup::Token(Lexeme::identifier(name)),
                Lookup::Token(Lexeme { kind: Kind::Identifier, name: next }) => name = next,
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
            match *self.summed_up(lexeme.name, cx) {
                Entry { is_number: true, number, .. } => return Some(number),
                Entry { lookup: Some(Lookup::Token(next)), .. } => lexeme = next,
                _ => return None,
            }
            steps += 1;
        }
        if let Kind::Integer = lexeme.kind { integer_value(lexeme.name, &cx.names) } else { None }
    }

    /// Whether the name is no macro of either sort. It may say false of one that is none.
    #[inline(always)]
    pub fn is_plain(&mut self, name: Name, cx: &mut Context<'_>) -> bool {
        matches!(self.known_entry(name), EntryId::MEANINGLESS)
            || matches!(self.look_up(name, cx), Lookup::Undefined) && self.multis(name, cx).is_empty()
    }

    /// Whether the name is a single-line macro, if no alias stands in the way of the answer.
    #[inline(always)]
    pub fn is_defined(&mut self, name: Name, cx: &mut Context<'_>) -> Option<bool> {
        match *self.summed_up(name, cx) {
            Entry { lookup: Some(Lookup::Undefined), .. } => Some(false),
            Entry { place: Place::Variable(_), .. } => Some(true),
            _ => None,
        }
    }

    /// [`MacroTable::set_variable`] for a body of one token, which the variable often has already.
    #[inline(always)]
    pub fn set_to_token(&mut self, name: Name, lexeme: Lexeme, cx: &mut Context<'_>) -> bool {
        matches!(
            self.entries[self.known_entry(name).index()],
            Entry { lookup: Some(Lookup::Token(old)), place: Place::Variable(_), .. } if old.name.0 == lexeme.name.0
        ) || self.set_variable(name, &[lexeme.at(Pos(0))], cx)
    }

    /// Defines a variable, if that touches no other macro and deserves no warning.
    pub fn set_variable(&mut self, name: Name, body: &[Token], cx: &mut Context<'_>) -> bool {
        let id = self.own_entry(name, cx);
        let single = match self.summed_up(name, cx).place {
            Place::Variable(single) => single,
            Place::Vacant => self.add_single(self.entries[id.index()].group(), SingleHeader::variable(name)),
            Place::Taken => return false,
        };
        self.set_body(single, body, false);
        let entry = &mut self.entries[id.index()];
        let was_number = entry.is_number;
        entry.place = Place::Variable(single);
        entry.sum_up(body, &cx.names);
        if entry.is_watched && !(was_number && entry.is_number) {
            self.upset(id);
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
        entry.is_watched = entry.upsets < MOST_UPSETS;
        entry.is_watched.then_some(id)
    }

    /// Whether the name itself stands for a number.
    pub fn is_number(&mut self, name: Name, cx: &mut Context<'_>) -> bool {
        self.summed_up(name, cx).is_number
    }

    /// The value of a name that was a number when it was watched, in this generation.
    #[inline(always)]
    pub fn watched_number(&self, id: EntryId) -> i64 {
        let entry = &self.entries[id.index()];
        debug_assert!(entry.is_watched && entry.is_number);
        entry.number
    }

    #[cold]
    fn upset(&mut self, id: EntryId) {
        let entry = &mut self.entries[id.index()];
        (entry.is_watched, entry.upsets) = (false, entry.upsets + 1);
        self.generation += 1;
    }

    pub(super) fn outdate_group(&mut self, group: usize) {
        let mut next = self.groups[group].newest_entry;
        while let Some(id) = next {
            let entry = &mut self.entries[id.index()];
            debug_assert!(self.entry_ids[entry.name.0 as usize] == id);
            (entry.lookup, next) = (None, entry.sibling);
            if entry.is_watched {
                self.upset(id);
            }
        }
    }

    pub(super) fn outdate_all(&mut self) {
        (0..self.groups.len()).for_each(|group| self.outdate_group(group));
    }
}
