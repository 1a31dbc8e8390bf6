//! Joins tokens that touch, and those around `%+`.
//!
//! NASM pastes at three points, each with its own idea of which tokens join. A pair that stays apart at one point can
//! still be seen by single-line macros as two tokens, so the differences show.

use super::Outcome;
use super::buffer::Buffer;
use super::kinds::Kinds;
use super::line::Line;
use super::session::Session;
use crate::lex::{self, Kind, Token};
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

impl Paste {
    /// The kinds that continue a run of touching tokens whose first is `head`.
    #[inline(always)]
    fn tails(self, head: Kind) -> Kinds {
        const NAMES: Kinds =
            Kinds::of(&[Kind::Identifier, Kind::Question, Kind::ContextLocal, Kind::Environment, Kind::Directive]);
        const NUMBERS: Kinds = Kinds::of(&[Kind::Integer, Kind::Float]);
        const NAMES_AND_NUMBERS: Kinds = NAMES.or(NUMBERS);
        const PLAIN: Kinds = Kinds::OF_PREPROCESSOR.or(Kinds::of(&[Kind::String])).complement();
        match (self, head) {
            (Paste::AfterSubstitution, Kind::Identifier | Kind::Question) | (Paste::Final, _) => PLAIN,
            (Paste::AfterSubstitution, Kind::Integer | Kind::Float) => NUMBERS,
            (Paste::AfterExpansion, _) if NAMES.has(head) => NAMES_AND_NUMBERS,
            _ => Kinds::NONE,
        }
    }

    /// Pastes the tokens of `line`, and says whether that changed anything. `unpasted` is room to work in.
    pub fn apply(self, line: &mut Line, unpasted: &mut Buffer<Token>, session: &mut Session<'_, '_>) -> Outcome<bool> {
        let ends_in_space = line.ends_in_space();
        line.move_to(unpasted);
        let (mut next, mut tails, mut has_changed) = (0, Kinds::NONE, false);
        while next < unpasted.len() {
            let mut token = unpasted[next];
            next += 1;
            if let (Kind::Paste, Paste::AfterExpansion) = (token.kind, self) {
                while matches!(token.kind, Kind::Paste) && next < unpasted.len() {
                    token = unpasted[next];
                    next += 1;
                }
                if matches!(token.kind, Kind::Paste) {
                    // It is only a mistake if there never was anything after it.
                    line.extend((!ends_in_space).then_some(token).as_slice());
                    return Ok(has_changed || ends_in_space);
                } else if line.is_empty() {
                    line.push(token);
                } else {
                    join(line, token, session)?;
                }
                has_changed = true;
                tails = if line.is_empty() { Kinds::NONE } else { self.tails(line[line.len() - 1].kind) };
            } else if token.spaced || !tails.has(token.kind) {
                tails = self.tails(token.kind);
                line.push(token);
            } else if Kinds::fusing_with(line[line.len() - 1].kind).has(token.kind) {
                join(line, token, session)?;
                has_changed = true;
            } else {
                line.push(token);
            }
        }
        line.add_space(ends_in_space);
        Ok(has_changed)
    }
}

/// Replaces the last token of `line` with what its spelling and that of `right` lex as together.
#[inline(always)]
fn join(line: &mut Line, right: Token, session: &mut Session<'_, '_>) -> Outcome {
    let last = line.len() - 1;
    match session.speller.join(line[last].name, right.name, &mut session.cx.names) {
        Some(joined) => line.replace(last, joined),
        None => join_by_lexing(line, right, session)?,
    }
    Ok(())
}

fn join_by_lexing(line: &mut Line, right: Token, session: &mut Session<'_, '_>) -> Outcome {
    let left = line[line.len() - 1];
    let text = [session.cx.names.text(left.name), session.cx.names.text(right.name)].concat();
    session.check_growth(0, text.len())?;
    let mut tokens = Vec::new();
    lex::tokenize(&text, Pos(0), &mut session.cx.names, &mut tokens);
    line.truncate(line.len() - 1);
    line.add_space(left.spaced);
    for token in tokens {
        line.push(Token { pos: if token.pos == Pos(0) { left.pos } else { right.pos }, ..token });
    }
    Ok(())
}
