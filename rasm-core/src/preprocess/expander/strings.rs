//! The directives and functions that work on strings.

use super::Expander;
use crate::diagnostic::{Problem, WarningClass};
use crate::lex::{Kind, Token, lex_at};
use crate::preprocess::Outcome;
use crate::preprocess::body::brackets_after;
use crate::preprocess::budget::TEXT_COST;
use crate::preprocess::directive::Definer;
use crate::preprocess::errors::{Error, Warning};
use crate::preprocess::line::Line;
use crate::preprocess::token::spell;
use crate::source::Pos;

/// The most digits that `%num` pads to. NASM takes a request for one more, and gives this many.
pub(super) const MOST_DIGITS: u64 = 255;

impl Expander<'_, '_> {
    /// Appends the body that `%defstr`, `%deftok`, `%strcat`, `%strlen`, `%substr` or `%pathsearch` makes.
    pub(super) fn string_directive(
        &mut self,
        definer: Definer,
        operands: &[Token],
        ends_in_space: bool,
        pos: Pos,
        out: &mut Line,
    ) -> Outcome {
        self.session.charge(TEXT_COST)?;
        let expanded = self.expanded(operands)?;
        let tokens = expanded.tokens();
        let contents = match definer {
            Definer::Quoted if (ends_in_space || expanded.ends_in_space()) && !tokens.is_empty() => {
                [self.text_of(tokens)?, vec![b' ']].concat()
            }
            Definer::Quoted => self.text_of(tokens)?,
            Definer::Concatenation => self.concatenate(tokens)?,
            Definer::Substring => self.substring_directive(tokens)?,
            Definer::Path => {
                let (name, rest) = self.session.leading_string(tokens)?;
                self.session.ignore(rest);
                self.session.find_file(&name)?.unwrap_or(name)
            }
            _ => {
                let (text, _) = self.session.leading_string(tokens)?;
                match definer {
                    Definer::Length => out.push(self.session.number(text.len() as u64, pos)),
                    _ if text.iter().any(|&byte| byte < b' ' && byte != b'\t') => {
                        return Err(Problem::error(Error::ControlCharacter).at(tokens[0].pos));
                    }
                    _ => self.push_inert(&text, pos, out),
                }
                return self.session.check_growth(0, text.len());
            }
        };
        out.push(self.session.string(&contents, pos)?);
        Ok(())
    }

    /// Appends the tokens of a text. It is too late for a `%[…]` among them, which stays one token that means nothing.
    fn push_inert(&mut self, text: &[u8], pos: Pos, out: &mut Line) {
        let (mut open, mut indirection) = (0, Vec::new());
        let mut tokens = lex_at(text, pos, &mut self.session.cx.names).into_iter();
        while let Some(token) = tokens.next().or_else(|| (open > 0).then(|| self.missing_bracket(pos))) {
            let was_open = open;
            open = brackets_after(token.kind, was_open);
            if was_open + open == 0 {
                out.push(token);
                continue;
            }
            out.add_space(token.spaced && was_open == 0);
            spell(&[Token { spaced: token.spaced && was_open > 0, ..token }], &self.session.cx.names, &mut indirection);
            if open == 0 {
                out.push(self.session.token(Kind::Other, &std::mem::take(&mut indirection), pos));
            }
        }
    }

    fn missing_bracket(&mut self, pos: Pos) -> Token {
        self.session.warn(WarningClass::PpOpenBrackets, Warning::OpenIndirection, pos);
        self.session.token(Kind::CloseBracket, b"]", pos)
    }

    fn concatenate(&mut self, tokens: &[Token]) -> Outcome<Vec<u8>> {
        let mut contents = Vec::new();
        for token in tokens.iter().filter(|token| token.kind != Kind::Comma) {
            let start = contents.len();
            contents.extend(self.session.leading_string(&[*token])?.0);
            self.session.check_growth(start, contents.len())?;
        }
        Ok(contents)
    }

    /// Reads `string [,] start [, length]`.
    fn substring_directive(&mut self, tokens: &[Token]) -> Outcome<Vec<u8>> {
        fn after_comma(tokens: &[Token]) -> Option<&[Token]> {
            tokens.split_first().filter(|(first, _)| first.kind == Kind::Comma).map(|(_, rest)| rest)
        }
        let (text, rest) = self.session.leading_string(tokens)?;
        self.session.check_growth(0, text.len())?;
        let (start, rest) = self.session.evaluate(after_comma(rest).unwrap_or(rest))?;
        let length = match after_comma(rest) {
            Some(length @ [_, ..]) => self.session.evaluate(length)?.0,
            _ => 1,
        };
        Ok(substring(&text, start, length).into())
    }
}

/// `length` bytes from `start` on, which counts from 1. A length of -1 reaches the end, and -2 stops a byte short.
pub(super) fn substring(text: &[u8], start: i64, length: i64) -> &[u8] {
    let size = text.len() as i64;
    let start = start.clamp(1, size + 1) - 1;
    let end = if length < 0 { size + 1 + length } else { start.saturating_add(length) };
    &text[start as usize..end.clamp(start, size) as usize]
}

/// `%num`: exactly `digits` digits, or at least `-digits`. A negative base puts the radix's prefix in front.
pub(super) fn spell_number(mut value: u64, digits: i64, base: i64) -> Option<Vec<u8>> {
    const SYMBOLS: &[u8; 64] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ@_";
    let prefix = match base {
        2..=64 => "",
        -2 => "0b",
        -8 => "0q",
        -10 => "0d",
        -16 => "0x",
        _ => return None,
    };
    let (radix, least) = (base.unsigned_abs(), digits.unsigned_abs().min(MOST_DIGITS) as usize);
    let mut reversed = Vec::new();
    while reversed.len() < least || (digits <= 0 && value > 0) {
        reversed.push(SYMBOLS[(value % radix) as usize]);
        value /= radix;
    }
    Some(prefix.bytes().chain(reversed.into_iter().rev()).collect())
}

/// `%hs2b`: pairs of digits, where white space or punctuation can also end a byte after one.
pub(super) fn from_hexadecimal(text: &[u8]) -> Option<Vec<u8>> {
    let pairs = text.split(|byte| !byte.is_ascii_alphanumeric()).flat_map(|group| group.chunks(2));
    pairs.map(|pair| u8::from_str_radix(std::str::from_utf8(pair).ok()?, 16).ok()).collect()
}
