//! A line of tokens while it is being built.

use std::ops::Index;

use super::buffer::Buffer;
use super::kinds::Kinds;
use super::token::Lexeme;
use crate::lex::Token;

/// A line being built. It notes what it holds as it grows, so that most lines skip the later steps.
#[derive(Default)]
pub(super) struct Line {
    tokens: Buffer<Token>,
    /// White space follows the last token.
    ends_in_space: bool,
    /// At least the kinds of the tokens.
    kinds: Kinds,
    /// False only if no two tokens touch that could lex as one.
    may_fuse: bool,
    /// What would fuse with the last token.
    fusing: Kinds,
}

impl Line {
    pub fn of(tokens: &[Token]) -> Self {
        let mut line = Line::default();
        line.extend(tokens);
        line
    }

    #[inline(always)]
    pub fn tokens(&self) -> &[Token] {
        self.tokens.all()
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.tokens.is_empty()
    }

    #[inline(always)]
    pub fn ends_in_space(&self) -> bool {
        self.ends_in_space
    }

    #[inline(always)]
    pub fn may_fuse(&self) -> bool {
        self.may_fuse
    }

    #[inline(always)]
    pub fn may_hold(&self, kinds: Kinds) -> bool {
        self.kinds.overlaps(kinds)
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.tokens.clear();
        self.ends_in_space = false;
        self.kinds = Kinds::NONE;
        self.may_fuse = false;
        self.fusing = Kinds::NONE;
    }

    /// Puts white space before whatever is pushed next, if it is `wanted`.
    #[inline(always)]
    pub fn add_space(&mut self, wanted: bool) {
        self.ends_in_space |= wanted;
    }

    /// Drops the white space at the end, and says whether there was any.
    #[inline(always)]
    pub fn take_space(&mut self) -> bool {
        let had_space = self.ends_in_space;
        self.ends_in_space = false;
        had_space
    }

    #[inline(always)]
    pub fn push(&mut self, token: Token) {
        let token = Token { spaced: token.spaced | self.ends_in_space, ..token };
        self.ends_in_space = false;
        self.may_fuse |= !token.spaced & self.fusing.has(token.kind);
        self.fusing = Kinds::fusing_with(token.kind);
        self.kinds.add(token.kind);
        self.tokens.push(token);
    }

    #[inline(always)]
    pub fn extend(&mut self, mut tokens: &[Token]) {
        while let [token, rest @ ..] = tokens {
            self.push(*token);
            tokens = rest;
        }
    }

    /// Drops the white space before the first token, or all of it if there is none.
    pub fn trim_start(&mut self) {
        match self.is_empty() {
            true => self.ends_in_space = false,
            false => self.tokens[0].spaced = false,
        }
    }

    /// Gives the token at `index` another spelling.
    #[inline(always)]
    pub fn replace(&mut self, index: usize, lexeme: Lexeme) {
        let token = self.tokens[index];
        self.tokens[index] = lexeme.in_place_of(token);
        if lexeme.kind as u8 != token.kind as u8 {
            self.note_kind_at(index);
        }
    }

    fn note_kind_at(&mut self, index: usize) {
        let fuse = |left: Token, right: Token| !right.spaced && Kinds::fusing_with(left.kind).has(right.kind);
        let token = self.tokens[index];
        self.kinds.add(token.kind);
        self.may_fuse |= index > 0 && fuse(self.tokens[index - 1], token);
        if index + 1 < self.len() {
            self.may_fuse |= fuse(token, self.tokens[index + 1]);
        } else {
            self.fusing = Kinds::fusing_with(token.kind);
        }
    }

    /// Drops the tokens from `length` on, and the white space at the end.
    #[inline(always)]
    pub fn truncate(&mut self, length: usize) {
        self.tokens.truncate(length);
        self.ends_in_space = false;
        self.fusing = if length == 0 { Kinds::NONE } else { Kinds::fusing_with(self.tokens[length - 1].kind) };
    }

    /// Empties the line, for tokens to be pushed with no note taken of them. [`Line::end_raw`] must follow.
    #[inline(always)]
    pub fn begin_raw(&mut self) -> &mut Buffer<Token> {
        self.tokens.clear();
        &mut self.tokens
    }

    /// `is_plain` promises that all tokens are for the assembler, and that none may fuse.
    #[inline(always)]
    pub fn end_raw(&mut self, is_plain: bool, ends_in_space: bool) {
        (self.kinds, self.may_fuse) = (const { Kinds::OF_PREPROCESSOR.complement() }, false);
        if !is_plain {
            self.survey();
        }
        self.truncate(self.len());
        self.ends_in_space = ends_in_space;
    }

    fn survey(&mut self) {
        let (mut rest, mut fusing) = (self.tokens.all(), Kinds::NONE);
        while let [token, tail @ ..] = rest {
            self.kinds.add(token.kind);
            self.may_fuse |= !token.spaced & fusing.has(token.kind);
            (rest, fusing) = (tail, Kinds::fusing_with(token.kind));
        }
    }

    /// Moves the tokens to `other` without copying them, and leaves the line empty.
    #[inline(always)]
    pub fn move_to(&mut self, other: &mut Buffer<Token>) {
        std::mem::swap(&mut self.tokens, other);
        self.clear();
    }
}

impl Index<usize> for Line {
    type Output = Token;

    #[inline(always)]
    fn index(&self, index: usize) -> &Token {
        &self.tokens[index]
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lex::{Names, lex_at};
    use crate::source::Pos;

    #[test]
    fn a_line_knows_when_its_tokens_may_fuse() {
        let mut names = Names::default();
        let tokens = lex_at(b"a<b c", Pos(0), &mut names);
        let less = Lexeme::of(tokens[1]);
        for (index, may_fuse) in [(0, true), (2, true), (3, false)] {
            let mut line = Line::of(&tokens);
            assert!(!line.may_fuse());
            line.replace(index, less);
            assert_eq!(line.may_fuse(), may_fuse, "{index}");
            line.push(tokens[1]);
            assert!(line.may_fuse());
        }
    }

    #[test]
    fn white_space_goes_to_the_next_token() {
        let mut names = Names::default();
        let tokens = lex_at(b"a", Pos(0), &mut names);
        let mut line = Line::of(&tokens);
        line.add_space(true);
        line.extend(&tokens);
        assert!(line[1].spaced && !line.ends_in_space() && !line.may_fuse());
    }
}
