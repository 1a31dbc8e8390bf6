//! Splits source bytes into small tokens whose spellings are interned.

mod lowercase;
mod names;
mod number;
mod scan;
mod string;
mod token;

pub(crate) use lowercase::Lowercase;
pub(crate) use names::{Name, Names};
pub(crate) use number::{Integer, integer};
pub(crate) use scan::{is_identifier_byte, scan, tokenize, tokenize_from};
pub(crate) use string::{quote, unquote};
pub(crate) use token::{Kind, Token};

use crate::source::Pos;

causes! {
    pub(crate) enum LexError {
        BadDigit { number: String, digit: char, radix: u32 } => "`{number}` is not a number: `{digit}` is no digit in base {radix}",
        UnterminatedString => "the string has no closing quote",
    }
}

/// The tokens of a text that is in no file. They all get the position of what gave the text.
pub(crate) fn lex_at(text: &[u8], pos: Pos, names: &mut Names) -> Vec<Token> {
    let mut tokens = Vec::new();
    tokenize(text, Pos(0), names, &mut tokens);
    tokens.iter_mut().for_each(|token| token.pos = pos);
    tokens
}
