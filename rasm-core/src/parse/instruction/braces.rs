//! The words in braces: prefixes such as `{evex}`, and decorators such as `{k1}`, `{1to8}` and `{rn-sae}`.

use super::Modifiers;
use crate::diagnostic::Problem;
use crate::expr::Parser;
use crate::isa::{Prefix, mark};
use crate::lex::Kind;

causes! {
    enum DecoratorError {
        Unknown { text: String } => "`{text}` is not a decorator",
        MaskZero => "`k0` cannot mask an operation: its number means that there is no mask",
        SecondMask => "the operand has a mask already",
        MisplacedRounding { text: String } => "`{text}` needs a comma before it",
    }
}

/// A group in braces, in lower case and with its braces.
struct Braced {
    text: [u8; 16],
    length: usize,
}

impl Braced {
    /// The group that comes next, unless it is too long to be a prefix or a decorator.
    fn peek(parser: &Parser<'_>) -> Option<Braced> {
        if !parser.is_at(Kind::OpenBrace) {
            return None;
        }
        let mut braced = Braced { text: [0; 16], length: 0 };
        for token in parser.rest() {
            let spelling = parser.names().text(token.name);
            braced.text.get_mut(braced.length..braced.length + spelling.len())?.copy_from_slice(spelling);
            braced.length += spelling.len();
            if let Kind::CloseBrace = token.kind {
                braced.text[..braced.length].make_ascii_lowercase();
                return Some(braced);
            }
        }
        None
    }

    fn text(&self) -> &[u8] {
        &self.text[..self.length]
    }
}

/// Takes the group that [`Braced::peek`] saw.
pub(super) fn skip(parser: &mut Parser<'_>) {
    while !parser.eat(Kind::CloseBrace) && parser.bump().is_some() {}
}

pub(super) fn peek_prefix(parser: &Parser<'_>) -> Option<Prefix> {
    Prefix::named(Braced::peek(parser)?.text())
}

/// The mark and the mode's number for `{sae}` or a rounding mode.
fn rounding(text: &[u8]) -> Option<(u8, u8)> {
    Some(match text {
        b"{sae}" => (mark::SAE, 0),
        b"{rn-sae}" => (mark::ROUNDING, 0),
        b"{rd-sae}" => (mark::ROUNDING, 1),
        b"{ru-sae}" => (mark::ROUNDING, 2),
        b"{rz-sae}" => (mark::ROUNDING, 3),
        _ => return None,
    })
}

/// Takes a rounding mode, which is written as an operand but decorates the one before it.
pub(super) fn parse_rounding(parser: &mut Parser<'_>, previous: &mut Modifiers) -> bool {
    let Some((mark, mode)) = Braced::peek(parser).and_then(|braced| rounding(braced.text())) else { return false };
    previous.marks |= mark;
    previous.rounding = mode;
    skip(parser);
    true
}

/// Takes the decorators after an operand.
pub(super) fn parse_decorators(parser: &mut Parser<'_>, modifiers: &mut Modifiers) -> Result<(), Problem> {
    while parser.is_at(Kind::OpenBrace) {
        let refuse = |cause| Problem::error(cause).at(parser.pos());
        let Some(braced) = Braced::peek(parser) else {
            parser.bump();
            return Err(parser.unexpected("a decorator and `}`"));
        };
        match braced.text() {
            b"{k0}" => return Err(refuse(DecoratorError::MaskZero)),
            [b'{', b'k', b'1'..=b'7', b'}'] if modifiers.mask != 0 => return Err(refuse(DecoratorError::SecondMask)),
            [b'{', b'k', digit @ b'1'..=b'7', b'}'] => modifiers.mask = digit - b'0',
            b"{z}" => modifiers.zeroing = true,
            b"{1to2}" => modifiers.broadcast = 2,
            b"{1to4}" => modifiers.broadcast = 4,
            b"{1to8}" => modifiers.broadcast = 8,
            b"{1to16}" => modifiers.broadcast = 16,
            b"{1to32}" => modifiers.broadcast = 32,
            other => {
                let text = String::from_utf8_lossy(other).into_owned();
                return Err(match rounding(other) {
                    Some(_) => refuse(DecoratorError::MisplacedRounding { text }),
                    None => refuse(DecoratorError::Unknown { text })
                        .help("an operand takes the masks `{k1}` to `{k7}`, `{z}`, and `{1to2}` to `{1to32}`"),
                });
            }
        }
        skip(parser);
    }
    Ok(())
}
