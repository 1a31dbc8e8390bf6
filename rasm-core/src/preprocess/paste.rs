//! Joins tokens that touch, and those around `%+`.
//!
//! NASM pastes at three points, each with its own idea of which tokens join. A pair that stays apart at one point can
//! still be seen by single-line macros as two tokens, so the differences show.

use super::buffer::{FUSES_WITH, Kinds, Tokens};
use super::{Outcome, Run};
use crate::lex::{self, Kind, Name, Token};
use crate::source::Pos;

#[derive(Clone, Copy)]
pub(super) enum Paste {
    /// Once arguments are in place: all that touches a name from the right, and numbers with numbers.
    AfterSubstitution,
    /// Once single-line macros are expanded: names with names and numbers, and whatever `%+` stands between.
    AfterExpansion,
    /// On the way out: all that would be one token in the line's text.
    Final,
}

const NAMES: Kinds =
    Kinds::of(&[Kind::Identifier, Kind::Question, Kind::ContextLocal, Kind::Variable, Kind::Directive]);
const NOTHING: Kinds = Kinds::of(&[]);

impl Paste {
    /// The kinds that continue a run of touching tokens whose first is `head`.
    #[inline(always)]
    fn tails(self, head: Kind) -> Kinds {
        const NUMBERS: Kinds = Kinds::of(&[Kind::Integer, Kind::Float]);
        const NAMES_AND_NUMBERS: Kinds = NAMES.or(NUMBERS);
        const PLAIN: Kinds = Kinds::from(Kind::OpenString).or(Kinds::of(&[Kind::String])).complement();
        match (self, head) {
            (Paste::AfterSubstitution, Kind::Identifier | Kind::Question) | (Paste::Final, _) => PLAIN,
            (Paste::AfterSubstitution, Kind::Integer | Kind::Float) => NUMBERS,
            (Paste::AfterExpansion, _) if NAMES.has(head) => NAMES_AND_NUMBERS,
            _ => NOTHING,
        }
    }
}

/// A pair of spellings that was pasted before, and the one token that it made.
#[derive(Clone, Copy)]
pub(super) struct Pasted {
    left: Name,
    right: Name,
    name: Name,
    kind: Kind,
}

const REMEMBERED_PAIRS: usize = 1024;

impl Run<'_, '_> {
    /// Pastes the tokens of `line`, and says whether that changed anything.
    pub(super) fn paste(&mut self, line: &mut Tokens, rule: Paste) -> Outcome<bool> {
        std::mem::swap(&mut line.buffer, &mut self.pp.unpasted);
        let (length, trailing_space) = (self.pp.unpasted.len, line.space);
        line.clear();
        let mut changed = false;
        let mut tails = NOTHING;
        let mut next = 0;
        while next < length {
            let mut token = self.pp.unpasted[next];
            next += 1;
            if let (Kind::Paste, Paste::AfterExpansion) = (token.kind, rule) {
                while matches!(token.kind, Kind::Paste) && next < length {
                    token = self.pp.unpasted[next];
                    next += 1;
                }
                if matches!(token.kind, Kind::Paste) {
                    // It is only a mistake if there never was anything after it.
                    line.extend((!trailing_space).then_some(token).as_slice());
                    return Ok(changed || trailing_space);
                } else if line.buffer.len == 0 {
                    line.push(token);
                } else {
                    self.join(line, token)?;
                }
                changed = true;
                tails = if line.buffer.len == 0 { NOTHING } else { rule.tails(line.buffer.top().kind) };
            } else if token.spaced || !tails.has(token.kind) {
                tails = rule.tails(token.kind);
                line.push(token);
            } else if FUSES_WITH[line.buffer.top().kind as usize].has(token.kind) {
                self.join(line, token)?;
                changed = true;
            } else {
                line.push(token);
            }
        }
        line.space = trailing_space;
        Ok(changed)
    }

    /// Replaces the last token of `line` with what its spelling and that of `right` lex as together.
    fn join(&mut self, line: &mut Tokens, right: Token) -> Outcome {
        let left = *line.buffer.top();
        line.truncate(line.buffer.len - 1);
        let slot = (left.name.0 as usize % REMEMBERED_PAIRS * 37 + right.name.0 as usize) % REMEMBERED_PAIRS;
        if slot < self.pp.pasted.len {
            let known = self.pp.pasted[slot];
            if known.left.0 == left.name.0 && known.right.0 == right.name.0 {
                line.push(Token { kind: known.kind, name: known.name, ..left });
                return Ok(());
            }
        }

        let text = [self.cx.names.text(left.name), self.cx.names.text(right.name)].concat();
        self.check_length(text.len())?;
        let mut tokens = Vec::new();
        lex::tokenize(&text, Pos(0), &mut self.cx.names, &mut tokens);
        if let [Token { kind, name, .. }] = *tokens {
            let pasted = Pasted { left: left.name, right: right.name, name, kind };
            while self.pp.pasted.len <= slot {
                self.pp.pasted.push(pasted);
            }
            self.pp.pasted[slot] = pasted;
        }
        line.space = left.spaced;
        for token in tokens {
            line.push(Token { pos: if token.pos == Pos(0) { left.pos } else { right.pos }, ..token });
        }
        Ok(())
    }
}
