//! The macro table: what each name means to the preprocessor.
//!
//! The truth is in the *groups*. A group has all macros whose names differ in case at most, from the newest to the
//! oldest. Each spelling in a group has an *entry*, with a [summary](summary) of what the group means for it.
//! A standard macro is only defined once its name turns up, so that starting costs nothing.

mod multi;
mod single;
mod summary;
#[cfg(test)]
mod tests;
mod view;

use std::rc::Rc;

pub(super) use self::multi::{Arity, CallShape, Candidates, MultiBody, MultiHeader, MultiMacro, Overload, Resolution};
pub(super) use self::single::{NumberStyle, Parameter, Quoting, SingleHeader, SingleId, SingleKind, SingleMacro};
use self::summary::NameEntry;
pub(super) use self::summary::{EntryId, Lookup};
pub(super) use self::view::MacroView;
use super::buffer::Buffer;
use super::directive::{Case, Directive};
use super::standard::{MacroKinds, Predefined, StandardMacros};
use crate::context::Context;
use crate::lex::{Lowercase, Name, Token};

#[derive(Default)]
struct CaseGroup {
    newest_single: Option<SingleId>,
    /// Oldest first.
    multis: Vec<Rc<MultiMacro>>,
    directive: Option<Directive>,
    newest_entry: Option<EntryId>,
}

/// Why a definition may not do what its author meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Clash {
    /// It hides a macro that differs in whether it ignores case.
    Case,
    /// It replaces a macro, and only one of the two has parameters.
    Parameters,
    /// It hides a macro with a greedy parameter.
    Greedy,
}

pub(super) struct MacroTable {
    /// For each name. Most names mean nothing, and so take no more room than this.
    entry_ids: Buffer<EntryId>,
    entries: Buffer<NameEntry>,
    /// The first is empty, and serves every name that has none.
    groups: Vec<CaseGroup>,
    singles: Vec<SingleMacro>,
    /// Those of `singles` that were removed, for use by later definitions.
    vacant: Vec<SingleId>,
    standard: StandardMacros,
    /// `%aliases`
    follows_aliases: bool,
    has_summaries: bool,
    /// Rises when a watched name changes.
    generation: u64,
    /// The bytes of the bodies and the multi-line macros.
    size: usize,
}

impl MacroTable {
    pub fn new() -> Self {
        let mut entries = Buffer::default();
        entries.extend(&NameEntry::SHARED);
        MacroTable {
            entry_ids: Buffer::default(),
            entries,
            groups: vec![CaseGroup::default()],
            singles: Vec::new(),
            vacant: Vec::new(),
            standard: StandardMacros::default(),
            follows_aliases: true,
            has_summaries: true,
            generation: 1,
            size: 0,
        }
    }

    /// About how many bytes it takes.
    pub fn size(&self) -> usize {
        let index = self.entry_ids.size() + self.entries.size() + size_of_val(&*self.groups);
        index + size_of_val(&*self.singles) + self.size
    }

    /// Counts bytes that macros will keep alive.
    pub fn add_size(&mut self, bytes: usize) {
        self.size += bytes;
    }

    /// How many spellings have an entry. Changing them all takes time in line with it.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The entry of a name, which is a shared one if no macro has ever had the name in any case.
    #[inline(always)]
    fn entry_of(&mut self, name: Name, cx: &mut Context<'_>) -> EntryId {
        match self.known_entry(name) {
            EntryId::UNKNOWN => self.find_entry(name, cx),
            known => known,
        }
    }

    #[inline(always)]
    fn known_entry(&self, name: Name) -> EntryId {
        if (name.0 as usize) < self.entry_ids.len() { self.entry_ids[name.0 as usize] } else { EntryId::UNKNOWN }
    }

    /// A spelling other than the first of its group stays unknown while its group does not exist, since nothing could
    /// tell it later.
    fn find_entry(&mut self, name: Name, cx: &mut Context<'_>) -> EntryId {
        let caseless = cx.names.caseless(name);
        if let EntryId::UNKNOWN = self.known_entry(caseless) {
            self.set_entry(caseless, EntryId::MEANINGLESS);
            self.introduce(caseless, cx);
        }
        match self.known_entry(caseless) {
            EntryId::MEANINGLESS => EntryId::MEANINGLESS,
            _ => self.add_entry(name, caseless),
        }
    }

    fn set_entry(&mut self, name: Name, id: EntryId) {
        while self.entry_ids.len() <= name.0 as usize {
            self.entry_ids.push(EntryId::UNKNOWN);
        }
        self.entry_ids[name.0 as usize] = id;
    }

    /// The entry of a name, which it shares with no other.
    #[inline(always)]
    fn own_entry(&mut self, name: Name, cx: &mut Context<'_>) -> EntryId {
        match self.entry_of(name, cx) {
            EntryId::MEANINGLESS => self.add_entry(name, cx.names.caseless(name)),
            own => own,
        }
    }

    fn add_entry(&mut self, name: Name, caseless: Name) -> EntryId {
        let known = self.known_entry(name);
        if !known.is_shared() {
            return known;
        }
        let group = if name.0 == caseless.0 {
            self.groups.push(CaseGroup::default());
            self.groups.len() - 1
        } else {
            let sibling = self.add_entry(caseless, caseless);
            self.entries[sibling.index()].group()
        };
        let id = EntryId::new(self.entries.len());
        self.entries.push(NameEntry::new(name, group, self.groups[group].newest_entry.replace(id)));
        self.set_entry(name, id);
        id
    }

    #[inline]
    fn group(&mut self, name: Name, cx: &mut Context<'_>) -> &CaseGroup {
        let id = self.entry_of(name, cx);
        &(*self.groups)[self.entries[id.index()].group()]
    }

    fn own_group(&mut self, name: Name, cx: &mut Context<'_>) -> usize {
        let id = self.own_entry(name, cx);
        self.entries[id.index()].group()
    }

    /// Defines whatever a name means from the start, in any case.
    fn introduce(&mut self, caseless: Name, cx: &mut Context<'_>) {
        let spelling = cx.names.text(caseless);
        // Calls make new local names all the time, and none is standard.
        if let [b'.', ..] = spelling {
            return;
        }
        let Some(word) = Lowercase::of(spelling) else { return };
        if let [b'%', name @ ..] = word.bytes()
            && let Some(directive) = Directive::named(name)
        {
            let group = self.own_group(caseless, cx);
            self.groups[group].directive = Some(directive);
        }
        match self.standard.predefined(word.bytes(), cx) {
            Some(Predefined::Single(header, body)) => {
                let group = self.own_group(header.name, cx);
                let id = self.add_single(group, header);
                self.set_body(id, &body, false);
            }
            Some(Predefined::Multi(definition)) => self.define_multi(definition, cx),
            None => {}
        }
    }

    #[inline(always)]
    pub fn directive(&mut self, name: Name, cx: &mut Context<'_>) -> Option<Directive> {
        self.group(name, cx).directive
    }

    #[inline(always)]
    pub fn single(&self, id: SingleId) -> &SingleMacro {
        &(*self.singles)[id.0 as usize]
    }

    /// The newest single-line macro that `name` calls.
    #[inline(always)]
    pub fn newest_single(&mut self, name: Name, cx: &mut Context<'_>) -> Option<SingleId> {
        self.find_single(name, cx, |_| true)
    }

    /// The newest single-line macro that `name` calls, among those that are `wanted`.
    #[inline(always)]
    pub fn find_single(
        &mut self,
        name: Name,
        cx: &mut Context<'_>,
        wanted: impl Fn(&SingleHeader) -> bool,
    ) -> Option<SingleId> {
        let (newest, follows_aliases) = (self.group(name, cx).newest_single, self.follows_aliases);
        self.search(newest, |it| it.is_named(name) && (follows_aliases || !it.is_alias()) && wanted(it))
    }

    /// Whether `name` is an alias. `%aliases off` hides one from all but this test.
    pub fn is_alias(&mut self, name: Name, cx: &mut Context<'_>) -> bool {
        let newest = self.group(name, cx).newest_single;
        self.search(newest, |header| header.is_named(name) && header.is_alias()).is_some()
    }

    #[inline(always)]
    fn search(&self, mut next: Option<SingleId>, wanted: impl Fn(&SingleHeader) -> bool) -> Option<SingleId> {
        while let Some(id) = next
            && !wanted(self.single(id).header())
        {
            next = self.single(id).older;
        }
        next
    }

    fn add_single(&mut self, group: usize, header: SingleHeader) -> SingleId {
        let single = SingleMacro::new(header, self.groups[group].newest_single);
        let id = self.vacant.pop().unwrap_or(SingleId(self.singles.len() as u32));
        match self.singles.get_mut(id.0 as usize) {
            Some(removed) => self.size -= std::mem::replace(removed, single).size(),
            None => self.singles.push(single),
        }
        self.groups[group].newest_single = Some(id);
        id
    }

    #[inline(always)]
    fn set_body(&mut self, id: SingleId, body: &[Token], ends_in_space: bool) {
        let single = &mut (*self.singles)[id.0 as usize];
        self.size -= single.size();
        single.set_body(body, ends_in_space);
        self.size += single.size();
    }

    /// Defines a single-line macro. It takes the place of the one that it clashes with, or else hides it.
    pub fn define_single(
        &mut self,
        header: SingleHeader,
        body: &[Token],
        ends_in_space: bool,
        cx: &mut Context<'_>,
    ) -> Option<Clash> {
        if header.is_variable() && !ends_in_space && self.set_variable(header.name, body, cx) {
            return None;
        }
        let (group, count) = (self.own_group(header.name, cx), header.parameters().len());
        let old = self.search(self.groups[group].newest_single, |old| {
            (old.is_named(header.name) || header.case == Case::Insensitive)
                && (count == 0 || old.parameters.is_none() || old.takes(count))
        });
        let clash = old.map(|old| self.single(old).header()).and_then(|old| match old.parameters().len() {
            _ if old.case != header.case => Some(Clash::Case),
            old_count if (count == 0) != (old_count == 0) => Some(Clash::Parameters),
            old_count => (count > old_count).then_some(Clash::Greedy),
        });
        let id = match (old, clash) {
            (Some(old), None | Some(Clash::Parameters)) => {
                self.singles[old.0 as usize].header = header;
                old
            }
            _ => self.add_single(group, header),
        };
        self.set_body(id, body, ends_in_space);
        self.drop_summaries(group);
        clash
    }

    /// Removes the single-line macros called `name`, with or without its aliases.
    pub fn undefine_single(&mut self, name: Name, removes_aliases: bool, cx: &mut Context<'_>) {
        let id = self.entry_of(name, cx);
        let group = self.entries[id.index()].group();
        self.remove_singles(group, |header| header.is_named(name) && (removes_aliases || !header.is_alias()));
    }

    fn remove_singles(&mut self, group: usize, is_chosen: impl Fn(&SingleHeader) -> bool) {
        let (mut next, mut newer) = (self.groups[group].newest_single, None::<SingleId>);
        while let Some(id) = next {
            debug_assert!(!self.single(id).is_being_expanded());
            next = self.single(id).older;
            if !is_chosen(self.single(id).header()) {
                newer = Some(id);
                continue;
            }
            match newer {
                Some(newer) => self.singles[newer.0 as usize].older = next,
                None => self.groups[group].newest_single = next,
            }
            self.vacant.push(id);
            self.drop_summaries(group);
        }
    }

    /// The multi-line macros whose names differ from `name` in case at most, oldest first.
    #[inline(always)]
    pub fn multis(&mut self, name: Name, cx: &mut Context<'_>) -> &[Rc<MultiMacro>] {
        &self.group(name, cx).multis
    }

    /// The multi-line macros that `name` may call now.
    #[inline(always)]
    pub fn candidates(&mut self, name: Name, cx: &mut Context<'_>) -> Option<Candidates<'_>> {
        Candidates::among(self.multis(name, cx), name)
    }

    pub fn define_multi(&mut self, definition: MultiMacro, cx: &mut Context<'_>) {
        let group = self.own_group(definition.name(), cx);
        self.size += definition.size();
        self.groups[group].multis.push(Rc::new(definition));
    }

    /// Removes the multi-line macros with just this header. False if it cannot, since one is being called.
    pub fn undefine_multi(&mut self, name: Name, case: Case, arity: Arity, cx: &mut Context<'_>) -> bool {
        let is_chosen = |it: &MultiMacro| it.case() == case && it.is_named(name) && it.arity() == arity;
        let group = self.own_group(name, cx);
        let multis = &mut self.groups[group].multis;
        multis.retain(|it| !is_chosen(it) || it.is_being_called());
        !multis.iter().any(|it| is_chosen(it))
    }

    /// `%clear`, for the names that are local to an open context, or else for the others.
    pub fn clear(&mut self, kinds: MacroKinds, in_contexts: bool, is_in_context: impl Fn(Name) -> bool) {
        for group in 0..self.groups.len() {
            self.remove_singles(group, |header| {
                (if header.is_alias() { kinds.aliases } else { kinds.singles })
                    && is_in_context(header.name) == in_contexts
            });
            if kinds.multis && !in_contexts {
                self.groups[group].multis.clear();
            }
        }
        if !in_contexts {
            self.standard.clear(kinds);
        }
    }

    /// `%aliases`
    pub fn set_follows_aliases(&mut self, wanted: bool) {
        self.follows_aliases = wanted;
        self.drop_all_summaries();
    }

    pub fn set_fast_paths(&mut self, wanted: bool) {
        self.has_summaries = wanted;
        self.drop_all_summaries();
    }
}
