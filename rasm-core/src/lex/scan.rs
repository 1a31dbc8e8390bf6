//! Finds where each token of a line ends, and what kind it is.

use super::names::{DECIMALS, PUNCTUATION, SHORT};
use super::{Kind, Name, Names, Token};
use crate::source::Pos;

/// What a byte says about the token that it starts. The commonest tokens need no [`scan`].
#[derive(Clone, Copy)]
enum Start {
    Comment,
    Identifier,
    Digit,
    /// The byte is the whole token, and has this index in [`PUNCTUATION`].
    Whole(Kind, u8),
    Other,
}

static STARTS: [Start; 256] = {
    let mut table = [Start::Other; 256];
    let mut index = 0;
    while index < table.len() {
        table[index] = match index as u8 {
            b';' => Start::Comment,
            b'1'..=b'9' => Start::Digit,
            byte if is_identifier_start(byte) && byte != b'?' => Start::Identifier,
            _ => Start::Other,
        };
        index += 1;
    }
    index = 0;
    while index < PUNCTUATION.len() {
        table[PUNCTUATION[index] as usize] = Start::Whole(punctuation(PUNCTUATION[index], 0, 0).0, index as u8);
        index += 1;
    }
    table
};

/// Appends the tokens of one line, and gives the offset of its comment or its end. `start` is the position of `text`.
pub(crate) fn tokenize(text: &[u8], start: Pos, names: &mut Names, out: &mut Vec<Token>) -> usize {
    tokenize_from(text, 0, start, names, out)
}

/// The same for a line that is known to have only white space before the offset `at`.
pub(crate) fn tokenize_from(text: &[u8], mut at: usize, start: Pos, names: &mut Names, out: &mut Vec<Token>) -> usize {
    let (length, mut previous_end) = (text.len(), 0);
    while at < length {
        let byte = text[at];
        if is_space(byte) {
            at += 1;
            continue;
        }
        let mut end = at + 1;
        let (kind, name) = match STARTS[byte as usize] {
            Start::Comment => break,
            Start::Whole(kind, index) => (kind, Name(index as u32)),
            Start::Identifier => {
                let mut key = byte as u64;
                while end < length && is_identifier_byte(text[end]) {
                    (key, end) = (key << 8 | text[end] as u64, end + 1);
                }
                let is_short = end - at <= SHORT;
                (
                    Kind::Identifier,
                    if is_short { names.intern_short(key, end - at) } else { names.intern(&text[at..end]) },
                )
            }
            Start::Digit => {
                let mut value = (byte - b'0') as usize;
                while let (digit @ b'0'..=b'9', true) = (peek(text, end), value < DECIMALS) {
                    (value, end) = (value * 10 + (digit - b'0') as usize, end + 1);
                }
                match is_identifier_byte(peek(text, end)) {
                    false => (Kind::Integer, names.intern_decimal(value, &text[at..end])),
                    true => scan_and_intern(text, at, &mut end, names),
                }
            }
            Start::Other => scan_and_intern(text, at, &mut end, names),
        };
        out.push(Token { kind, spaced: at > previous_end, name, pos: Pos(start.0 + at as u32) });
        (at, previous_end) = (end, end);
    }
    at
}

fn scan_and_intern(text: &[u8], at: usize, end: &mut usize, names: &mut Names) -> (Kind, Name) {
    let kind;
    (kind, *end) = scan(text, at);
    match &text[at..*end] {
        // Braces only mark where the name ends.
        [b'%', b'{', inner @ .., b'}'] => (kind, names.intern(&[b"%", inner].concat())),
        spelling => (kind, names.intern(spelling)),
    }
}

#[inline(always)]
pub(crate) const fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

#[inline(always)]
pub(crate) const fn is_identifier_start(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'.' | b'?' | b'@' | 0x80..)
}

#[inline(always)]
pub(crate) fn is_identifier_byte(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0;
        while byte < table.len() {
            table[byte] = is_identifier_start(byte as u8) || matches!(byte as u8, b'0'..=b'9' | b'$' | b'#' | b'~');
            byte += 1;
        }
        table
    };
    TABLE[byte as usize]
}

/// The byte at `at`, or 0 past the end.
#[inline(always)]
fn peek(text: &[u8], at: usize) -> u8 {
    if at < text.len() { text[at] } else { 0 }
}

/// The kind and the end of the token that starts at `at`.
pub(crate) fn scan(text: &[u8], at: usize) -> (Kind, usize) {
    let next = peek(text, at + 1);
    match text[at] {
        b'?' if !is_identifier_byte(next) => (Kind::Question, at + 1),
        first if is_identifier_start(first) => (Kind::Identifier, identifier_end(text, at + 1)),
        b'0'..=b'9' => number(text, at),
        b'$' => match next {
            b'$' => (Kind::SectionStart, at + 2),
            b'0'..=b'9' => number(text, at),
            _ if is_identifier_start(next) => (Kind::Identifier, identifier_end(text, at + 1)),
            _ => (Kind::Here, at + 1),
        },
        b'\'' | b'"' | b'`' => string(text, at),
        b'%' => percent(text, at),
        first => {
            let (kind, length) = punctuation(first, next, peek(text, at + 2));
            (kind, at + length)
        }
    }
}

#[inline(always)]
fn identifier_end(text: &[u8], mut at: usize) -> usize {
    let length = text.len();
    while at < length && is_identifier_byte(text[at]) {
        at += 1;
    }
    at
}

fn digits_end(text: &[u8], mut at: usize) -> usize {
    while let b'0'..=b'9' = peek(text, at) {
        at += 1;
    }
    at
}

/// A number runs over every letter and digit. A point or an exponent makes it a float, but `1eh` is an integer.
fn number(text: &[u8], mut at: usize) -> (Kind, usize) {
    let mut is_hex = text[at] == b'$';
    let (mut is_float, mut has_e) = (false, false);
    at += 1;
    loop {
        let is_exponent = match peek(text, at) {
            b'0'..=b'9' | b'_' => false,
            b'e' | b'E' if !is_hex => {
                has_e = true;
                true
            }
            b'p' | b'P' => {
                is_float = true;
                true
            }
            b'.' if !starts_local_name(peek(text, at + 1), is_hex) => {
                is_float = true;
                false
            }
            b'h' | b'H' | b'x' | b'X' => {
                is_hex = true;
                false
            }
            b'a'..=b'z' | b'A'..=b'Z' => false,
            _ => return (if is_float || (has_e && !is_hex) { Kind::Float } else { Kind::Integer }, at),
        };
        at += 1;
        if is_exponent && matches!(peek(text, at), b'+' | b'-') {
            is_float = true;
            at += 1;
        }
    }
}

/// Whether the letter after a number's point shows that the point starts a name, as in `1.nolist`.
fn starts_local_name(letter: u8, is_hex: bool) -> bool {
    letter.is_ascii_alphabetic()
        && !matches!(letter, b'e' | b'E' | b'p' | b'P')
        && !(is_hex && letter.is_ascii_hexdigit())
}

/// A string with no closing quote runs to the end of the line. Whoever wants its contents gets the error.
fn string(text: &[u8], start: usize) -> (Kind, usize) {
    let mark = text[start];
    let mut at = start + 1;
    while at < text.len() {
        if text[at] == mark {
            return (Kind::String, at + 1);
        }
        at += if mark == b'`' && text[at] == b'\\' { 2 } else { 1 };
    }
    (Kind::OpenString, text.len())
}

/// A token of the preprocessor, or one of the modulo operators.
fn percent(text: &[u8], at: usize) -> (Kind, usize) {
    let third = peek(text, at + 2);
    let mark_end = |from: usize| if peek(text, from) == b'?' { from + 1 } else { from };
    match peek(text, at + 1) {
        b'0'..=b'9' => (Kind::Parameter, digits_end(text, at + 1)),
        b'+' | b'-' if third.is_ascii_digit() => (Kind::Parameter, digits_end(text, at + 2)),
        b'+' => (Kind::Paste, at + 2),
        b'[' => (Kind::OpenIndirection, at + 2),
        b',' => (Kind::ConditionalComma, at + 2),
        b'?' => (Kind::OwnName, mark_end(at + 2)),
        b'*' if third == b'?' => (Kind::OwnSingleLineName, mark_end(at + 3)),
        b'!' if matches!(third, b'\'' | b'"' | b'`') => (Kind::Environment, string(text, at + 2).1),
        b'!' if is_identifier_byte(third) => (Kind::Environment, identifier_end(text, at + 2)),
        b'%' if is_identifier_byte(third) => (Kind::MacroLocal, identifier_end(text, at + 2)),
        b'%' => (Kind::SignedModulo, at + 2),
        b'$' => (Kind::ContextLocal, identifier_end(text, at + 2)),
        b'{' => braced(text, at),
        second if is_identifier_byte(second) => (Kind::Directive, identifier_end(text, at + 2)),
        _ => (Kind::Percent, at + 1),
    }
}

/// `%{…}` is the token that `%…` would be.
fn braced(text: &[u8], at: usize) -> (Kind, usize) {
    let inner = &text[at + 2..];
    let Some(length) = inner.iter().position(|&byte| byte == b'}') else {
        return (Kind::Other, text.len());
    };
    let kind = match &inner[..length] {
        [] => Kind::Percent,
        [b'0'..=b'9', ..] | [b'+' | b'-', b'0'..=b'9', ..] => Kind::Parameter,
        b"+" => Kind::Paste,
        b"," => Kind::ConditionalComma,
        b"?" | b"??" => Kind::OwnName,
        b"*?" | b"*??" => Kind::OwnSingleLineName,
        [b'!', _, ..] => Kind::Environment,
        [b'%', _, ..] => Kind::MacroLocal,
        [b'$', ..] => Kind::ContextLocal,
        _ => Kind::Directive,
    };
    (kind, at + length + 3)
}

#[inline(always)]
const fn punctuation(first: u8, second: u8, third: u8) -> (Kind, usize) {
    match (first, second, third) {
        (b',', ..) => (Kind::Comma, 1),
        (b':', ..) => (Kind::Colon, 1),
        (b'(', ..) => (Kind::OpenParen, 1),
        (b')', ..) => (Kind::CloseParen, 1),
        (b'[', ..) => (Kind::OpenBracket, 1),
        (b']', ..) => (Kind::CloseBracket, 1),
        (b'{', ..) => (Kind::OpenBrace, 1),
        (b'}', ..) => (Kind::CloseBrace, 1),
        (b'+', ..) => (Kind::Plus, 1),
        (b'-', ..) => (Kind::Minus, 1),
        (b'*', ..) => (Kind::Star, 1),
        (b'~', ..) => (Kind::Tilde, 1),
        (b'/', b'/', _) => (Kind::SignedDivide, 2),
        (b'/', ..) => (Kind::Slash, 1),
        (b'!', b'=', _) | (b'<', b'>', _) => (Kind::NotEqual, 2),
        (b'!', ..) => (Kind::Bang, 1),
        (b'&', b'&', _) => (Kind::LogicalAnd, 2),
        (b'&', ..) => (Kind::Ampersand, 1),
        (b'|', b'|', _) => (Kind::LogicalOr, 2),
        (b'|', ..) => (Kind::Pipe, 1),
        (b'^', b'^', _) => (Kind::LogicalXor, 2),
        (b'^', ..) => (Kind::Caret, 1),
        (b'=', b'=', _) => (Kind::Equal, 2),
        (b'=', ..) => (Kind::Equal, 1),
        (b'<', b'<', b'<') => (Kind::ShiftLeft, 3),
        (b'<', b'<', _) => (Kind::ShiftLeft, 2),
        (b'<', b'=', b'>') => (Kind::Compare, 3),
        (b'<', b'=', _) => (Kind::LessEqual, 2),
        (b'<', ..) => (Kind::Less, 1),
        (b'>', b'>', b'>') => (Kind::SignedShiftRight, 3),
        (b'>', b'>', _) => (Kind::ShiftRight, 2),
        (b'>', b'=', _) => (Kind::GreaterEqual, 2),
        (b'>', ..) => (Kind::Greater, 1),
        _ => (Kind::Other, 1),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcuts_find_what_scanning_does() {
        let mut names = Names::default();
        let pairs = (0..=255).flat_map(|first| (0..=255).map(move |second| (first, second)));
        let lines =
            pairs.map(|(first, second)| [&[first, second][..], &b"abcdefghi"[..usize::from(second) % 10]].concat());
        for line in lines.chain([b"9999 10000 99999 100000 0100 100 1000h 1000.5".to_vec()]) {
            let mut tokens = Vec::new();
            tokenize(&line, Pos(0), &mut names, &mut tokens);
            for token in tokens {
                let (start, (kind, end)) = (token.pos.0 as usize, scan(&line, token.pos.0 as usize));
                assert_eq!((token.kind, names.text(token.name)), (kind, &line[start..end]));
            }
        }
    }
}
