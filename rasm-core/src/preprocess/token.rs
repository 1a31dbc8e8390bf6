//! What the preprocessor does with tokens besides keeping them in lines.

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
