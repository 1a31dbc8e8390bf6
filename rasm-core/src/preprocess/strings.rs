//! The directives and functions that work on strings.

use super::budget::{SEARCH_COST, TEXT_COST};
use super::buffer::Tokens;
use super::directive::Definer;
use super::errors::Error;
use super::{Outcome, Run};
use crate::diagnostic::Problem;
use crate::lex::{Kind, Token};
use crate::source::Pos;

/// The most digits that `%num` pads to. NASM takes a request for one more, and gives this many.
pub(super) const MOST_DIGITS: u64 = 255;

impl Run<'_, '_> {
    /// Appends the body that `%defstr`, `%deftok`, `%strcat`, `%strlen`, `%substr` or `%pathsearch` makes.
    pub(super) fn string_directive(
        &mut self,
        definer: Definer,
        operands: &[Token],
        space: bool,
        pos: Pos,
        out: &mut Tokens,
    ) -> Outcome {
        self.charge(TEXT_COST)?;
        let expanded = self.expanded(operands)?;
        let tokens = expanded.all();
        let contents = match definer {
            Definer::Quoted if (space || expanded.space) && !tokens.is_empty() => {
                [self.text_of(tokens)?, vec![b' ']].concat()
            }
            Definer::Quoted => self.text_of(tokens)?,
            Definer::Concatenation => self.concatenate(tokens)?,
            Definer::Substring => self.substring_directive(tokens)?,
            Definer::Path => {
                let (name, rest) = self.leading_string(tokens)?;
                self.ignore(rest);
                self.find_path(name)?
            }
            _ => {
                let (text, _) = self.leading_string(tokens)?;
                match definer {
                    Definer::Length => out.push(self.number(text.len() as u64, pos)),
                    _ if text.iter().any(|&byte| byte < b' ' && byte != b'\t') => {
                        return Err(Problem::error(Error::ControlCharacter).at(tokens[0].pos));
                    }
                    _ => self.push_lexed(&text, pos, out),
                }
                return self.check_length(text.len());
            }
        };
        out.push(self.string(&contents, pos)?);
        Ok(())
    }

    /// The path of the file with this name, or else the name.
    pub(super) fn find_path(&mut self, name: Vec<u8>) -> Outcome<Vec<u8>> {
        self.charge(SEARCH_COST)?;
        Ok(self.cx.search(&name, 0).map_or(name, |(path, _)| path.into_os_string().into_encoded_bytes()))
    }

    fn concatenate(&mut self, tokens: &[Token]) -> Outcome<Vec<u8>> {
        let mut contents = Vec::new();
        for token in tokens.iter().filter(|token| token.kind != Kind::Comma) {
            let start = contents.len();
            contents.extend(self.leading_string(&[*token])?.0);
            self.check_growth(start, contents.len())?;
        }
        Ok(contents)
    }

    /// Reads `string [,] start [, length]`.
    fn substring_directive(&mut self, tokens: &[Token]) -> Outcome<Vec<u8>> {
        fn after_comma(tokens: &[Token]) -> Option<&[Token]> {
            tokens.split_first().filter(|(first, _)| first.kind == Kind::Comma).map(|(_, rest)| rest)
        }
        let (text, rest) = self.leading_string(tokens)?;
        self.check_length(text.len())?;
        let (start, rest) = self.evaluate(after_comma(rest).unwrap_or(rest))?;
        let length = match after_comma(rest) {
            Some(length @ [_, ..]) => self.evaluate(length)?.0,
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
