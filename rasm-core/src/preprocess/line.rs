//! A line of tokens while it is being built, and sets of token kinds.

use std::ops::Index;

use super::buffer::Buffer;
use crate::lex::{Kind, Name, Names, Token};
use crate::source::Pos;

/// A token without a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Lexeme {
    pub kind: Kind,
    pub name: Name,
}

impl Lexeme {
    #[inline(always)]
    pub fn of(token: Token) -> Self {
        Lexeme { kind: token.kind, name: token.name }
    }

    #[inline(always)]
    pub fn identifier(name: Name) -> Self {
        Lexeme { kind: Kind::Identifier, name }
    }

    #[inline(always)]
    pub fn at(self, pos: Pos) -> Token {
        Token { kind: self.kind, spaced: false, name: self.name, pos }
    }

    #[inline(always)]
    pub fn in_place_of(self, token: Token) -> Token {
        Token { kind: self.kind, name: self.name, ..token }
    }
}

/// A set of token kinds.
#[derive(Clone, Copy, Default)]
pub(super) struct Kinds(u64);

impl Kinds {
    pub const NONE: Kinds = Kinds(0);
    /// Those that the assembler has no use for.
    pub const OF_PREPROCESSOR: Kinds = Kinds(!0 << Kind::OpenString as u8);
    /// Those that are replaced before anything else looks at a line.
    pub const SUBSTITUTED: Kinds =
        Kinds::of(&[Kind::Argument, Kind::Parameter, Kind::MacroLocal, Kind::OwnName, Kind::OpenIndirection]);

    pub const fn of(mut kinds: &[Kind]) -> Self {
        let mut set = 0;
        while let [kind, rest @ ..] = kinds {
            set |= 1 << *kind as u8;
            kinds = rest;
        }
        Kinds(set)
    }

    pub const fn or(self, other: Kinds) -> Self {
        Kinds(self.0 | other.0)
    }

    pub const fn complement(self) -> Self {
        Kinds(!self.0)
    }

    #[inline(always)]
    pub const fn has(self, kind: Kind) -> bool {
        self.0 >> kind as u8 & 1 != 0
    }

    /// The kinds that may lex differently when they follow `kind` with no space between.
    #[inline(always)]
    pub fn fusing_with(kind: Kind) -> Kinds {
        FUSING[kind as usize]
    }
}

static FUSING: [Kinds; 64] = {
    use Kind::*;
    const WORDS: Kinds = Kinds::of(&[Identifier, Integer, Float, Question, Here, ContextLocal, Variable, Directive]);
    const OPERATORS: Kinds = Kinds::of(&[Less, Greater, Equal, LessEqual, GreaterEqual, ShiftLeft, ShiftRight])
        .or(Kinds::of(&[Slash, Bang, Ampersand, Pipe, Caret]));
    let mut table = [Kinds::NONE; 64];
    let mut kind = 0;
    while kind < table.len() {
        if WORDS.0 >> kind & 1 != 0 {
            table[kind] = WORDS.or(Kinds::of(&[SectionStart, Tilde, Other]));
        } else if OPERATORS.0 >> kind & 1 != 0 {
            table[kind] = OPERATORS;
        }
        kind += 1;
    }
    table[Float as usize] = table[Float as usize].or(Kinds::of(&[Plus, Minus]));
    table
};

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
        self.kinds.0 & kinds.0 != 0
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
    pub fn push(&mut self, mut token: Token) {
        let bit = 1 << token.kind as u8;
        token.spaced |= self.ends_in_space;
        self.ends_in_space = false;
        self.may_fuse |= !token.spaced & (self.fusing.0 & bit != 0);
        self.fusing = Kinds::fusing_with(token.kind);
        self.kinds.0 |= bit;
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
        self.kinds.0 |= 1 << token.kind as u8;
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

    /// Empties the line, for tokens to be pushed with no note taken of them. [`Line::end_unwatched`] must follow.
    #[inline(always)]
    pub fn begin_unwatched(&mut self) -> &mut Buffer<Token> {
        self.tokens.clear();
        &mut self.tokens
    }

    /// `is_plain` promises that all tokens are for the assembler, and that none may fuse.
    #[inline(always)]
    pub fn end_unwatched(&mut self, is_plain: bool, ends_in_space: bool) {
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
            self.kinds.0 |= 1 << token.kind as u8;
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

/// Appends the tokens' spelling to `text`, with one space for each stretch of white space.
pub(super) fn spell(tokens: &[Token], names: &Names, text: &mut Vec<u8>) {
    for token in tokens {
        if token.spaced {
            text.push(b' ');
        }
        match token.kind {
            Kind::Argument => text.extend_from_slice(format!("%{}", token.argument() + 1).as_bytes()),
            _ => text.extend_from_slice(names.text(token.name)),
        }
    }
}

/// The two kinds of token that stand in a stored body for what a call supplies.
impl Token {
    /// For a [`Kind::Argument`], the index of the multi-line macro's argument.
    #[inline(always)]
    pub(super) fn argument(self) -> usize {
        self.name.0 as usize
    }

    pub(super) fn into_argument(self, index: u32) -> Token {
        Token { kind: Kind::Argument, name: Name(index), ..self }
    }

    /// For a [`Kind::Placeholder`], the index of the single-line macro's parameter.
    #[inline(always)]
    pub(super) fn parameter(self) -> usize {
        self.pos.0 as usize
    }

    pub(super) fn into_placeholder(self, index: u32) -> Token {
        Token { kind: Kind::Placeholder, pos: Pos(index), ..self }
    }
}

/// The tokens of a text that is in no file. They all get the position of what gave the text.
pub(super) fn lex_at(text: &[u8], pos: Pos, names: &mut Names) -> Vec<Token> {
    let mut tokens = Vec::new();
    crate::lex::tokenize(text, Pos(0), names, &mut tokens);
    tokens.iter_mut().for_each(|token| token.pos = pos);
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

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
