//! Splits a line such as `[section .text]`.

use crate::diagnostic::Problem;
use crate::lex::{Kind, Names, Token};
use crate::source::Pos;

causes! {
    enum DirectiveSyntaxError {
        NoName => "expected the name of a directive after `[`",
        Unclosed => "this directive lacks its closing `]`",
    }
}

pub(crate) struct DirectiveLine<'t> {
    /// In lower case.
    pub name: String,
    pub pos: Pos,
    pub arguments: &'t [Token],
    /// What follows the closing bracket.
    pub trailing: &'t [Token],
}

impl<'t> DirectiveLine<'t> {
    /// Parses a line that starts with `[`.
    pub fn parse(line: &'t [Token], names: &Names) -> Result<Self, Problem> {
        let [_, name @ Token { kind: Kind::Identifier, .. }, rest @ ..] = line else {
            return Err(Problem::error(DirectiveSyntaxError::NoName));
        };
        let close = rest.iter().position(|token| token.kind == Kind::CloseBracket);
        let close = close.ok_or_else(|| Problem::error(DirectiveSyntaxError::Unclosed))?;
        let (arguments, trailing) = (&rest[..close], &rest[close + 1..]);
        Ok(DirectiveLine { name: names.show(name.name).to_ascii_lowercase(), pos: name.pos, arguments, trailing })
    }
}

/// The text of `tokens`, with one space wherever white space stood between them.
pub(crate) fn spelling(tokens: &[Token], names: &Names) -> Vec<u8> {
    let mut text = Vec::new();
    for token in tokens {
        if token.spaced && !text.is_empty() {
            text.push(b' ');
        }
        text.extend_from_slice(names.text(token.name));
    }
    text
}
