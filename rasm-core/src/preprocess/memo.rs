//! Remembers the values of the expressions in `%if` and `%assign`.
//!
//! Macro packages test the same few conditions for every instruction, and expanding and parsing those is most of
//! their cost. A value is reused while the expression's tokens are the same, and so is the [stamp](super::table::Family)
//! of every name that its expansion looked up.

use super::buffer::{Buffer, Kinds};
use super::{Outcome, Run};
use crate::lex::{Kind, Token};

/// A power of two. A newer expression takes the place of an older one with the same hash.
const SLOTS: usize = 2048;
/// So many expressions are evaluated before the slots are worth their allocation.
const WARM_UP: usize = 1024;
/// Longer expressions, and those that look up more names, are not remembered.
const LONGEST: usize = 128;
/// The tokens whose values the assembler knows, and may change.
const SYMBOLS: Kinds = Kinds::of(&[Kind::Identifier, Kind::Here, Kind::SectionStart]);

#[derive(Clone, Copy)]
struct Dependency {
    family: u32,
    stamp: u64,
}

#[derive(Default)]
struct Slot {
    tokens: Buffer<Token>,
    dependencies: Buffer<Dependency>,
    value: i64,
}

#[derive(Default)]
pub(super) struct Memo {
    slots: Box<[Slot]>,
    evaluations: usize,
    /// An expression is being expanded, and nothing so far stands against remembering its value.
    pub is_recording: bool,
    dependencies: Buffer<Dependency>,
}

impl Memo {
    /// Notes that the expression being expanded looked up a name of this family.
    pub fn record(&mut self, family: u32, stamp: u64) {
        let mut index = 0;
        while index < self.dependencies.len {
            if self.dependencies[index].family == family {
                return;
            }
            index += 1;
        }
        self.dependencies.push(Dependency { family, stamp });
        self.is_recording = index < LONGEST;
    }

    /// Drops every value, after a change that stamps do not show.
    pub fn forget(&mut self) {
        *self = Memo::default();
    }
}

impl Run<'_, '_> {
    pub(super) fn expand_and_evaluate(&mut self, tokens: &[Token]) -> Outcome<i64> {
        if let [Token { kind: Kind::Integer, .. }] = tokens {
            return self.evaluate_all(tokens);
        }
        let slot = self.slot_for(tokens);
        if let Some(slot) = slot
            && self.is_remembered(tokens, slot)
        {
            return Ok(self.pp.memo.slots[slot].value);
        }

        (self.pp.memo.is_recording, self.pp.memo.dependencies.len) = (slot.is_some(), 0);
        let mut expanded = self.pp.take_spare();
        let outcome = self.expand(tokens, &mut expanded).and_then(|()| self.evaluate_all(expanded.all()));
        let memo = &mut self.pp.memo;
        if let (Some(slot), &Ok(value), true) = (slot, &outcome, memo.is_recording && !expanded.kinds.meets(SYMBOLS)) {
            let slot = &mut memo.slots[slot];
            slot.tokens.replace(tokens);
            slot.dependencies.replace(memo.dependencies.all());
            slot.value = value;
        }
        memo.is_recording = false;
        self.pp.return_spare(expanded);
        outcome
    }

    /// Where an expression's value is kept, if it can be. Inside an expansion it cannot, as some macros are disabled.
    fn slot_for(&mut self, mut tokens: &[Token]) -> Option<usize> {
        let memo = &mut self.pp.memo;
        if memo.evaluations < WARM_UP {
            memo.evaluations += 1;
            if memo.evaluations == WARM_UP {
                memo.slots = std::iter::repeat_with(Slot::default).take(SLOTS).collect();
            }
            return None;
        }
        if matches!(tokens.len(), 0 | LONGEST..) || self.pp.expander.is_busy() {
            return None;
        }
        let mut hash = 0;
        while let [token, rest @ ..] = tokens {
            // With the stamps in the hash, each value of a variable gets a slot of its own.
            let stamp = if let Kind::Identifier = token.kind { self.family(token.name).stamp } else { 0 };
            hash = (hash * 0x9e37_79b1 + token.name.0 as u64 + (stamp & 0xffff_ffff) * 31) & 0xffff_ffff;
            tokens = rest;
        }
        Some(((hash * 0x9e37_79b1) >> 21) as usize % SLOTS)
    }

    fn is_remembered(&self, tokens: &[Token], slot: usize) -> bool {
        let slot = &self.pp.memo.slots[slot];
        if slot.tokens.len != tokens.len() {
            return false;
        }
        let mut index = 0;
        while index < slot.tokens.len {
            let (known, token) = (&slot.tokens[index], &tokens[index]);
            if known.name.0 != token.name.0 || known.spaced != token.spaced {
                return false;
            }
            index += 1;
        }
        index = 0;
        while index < slot.dependencies.len {
            let Dependency { family, stamp } = slot.dependencies[index];
            if self.pp.table.families[family as usize].stamp != stamp {
                return false;
            }
            index += 1;
        }
        true
    }
}
