//! The contents of string literals, and literals for contents.

use super::LexError;

/// The letters that stand for control characters after a backslash.
const ESCAPES: [(u8, u8); 8] =
    [(b'a', 7), (b'b', 8), (b't', 9), (b'n', 10), (b'v', 11), (b'f', 12), (b'r', 13), (b'e', 27)];

/// The bytes that a literal stands for. Only backquotes know escapes.
pub(crate) fn unquote(text: &[u8]) -> Result<Vec<u8>, LexError> {
    match text {
        [b'\'', contents @ .., b'\''] | [b'"', contents @ .., b'"'] => Ok(contents.to_vec()),
        [b'`', contents @ .., b'`'] => unescape(contents),
        _ => Err(LexError::UnterminatedString),
    }
}

fn unescape(mut rest: &[u8]) -> Result<Vec<u8>, LexError> {
    let mut contents = Vec::with_capacity(rest.len());
    loop {
        rest = match rest {
            [] => return Ok(contents),
            [b'\\'] => return Err(LexError::UnterminatedString),
            [b'\\', b'0'..=b'7', ..] => {
                let (value, tail) = digits(&rest[1..], 8, 3);
                contents.push(value as u8);
                tail
            }
            [b'\\', b'x' | b'X', digit, ..] if digit.is_ascii_hexdigit() => {
                let (value, tail) = digits(&rest[2..], 16, 2);
                contents.push(value as u8);
                tail
            }
            [b'\\', letter @ (b'u' | b'U'), digit, ..] if digit.is_ascii_hexdigit() => {
                let (value, tail) = digits(&rest[2..], 16, if *letter == b'u' { 4 } else { 8 });
                push_utf8(value, &mut contents);
                tail
            }
            [b'\\', letter, tail @ ..] => {
                contents.push(ESCAPES.iter().find(|escape| escape.0 == *letter).map_or(*letter, |escape| escape.1));
                tail
            }
            [byte, tail @ ..] => {
                contents.push(*byte);
                tail
            }
        };
    }
}

/// Reads at most `most` digits, and gives their value and what follows them.
fn digits(text: &[u8], radix: u32, most: usize) -> (u32, &[u8]) {
    let values = text.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    let (value, count) = values.fold((0, 0), |(value, count), digit| (value * radix + digit, count + 1));
    (value, &text[count..])
}

/// UTF-8 as first defined, in up to six bytes: NASM also encodes surrogates and values beyond Unicode.
fn push_utf8(value: u32, contents: &mut Vec<u8>) {
    let trailing = match value {
        0..=0x7f => return contents.push(value as u8),
        0x80..=0x7ff => 1,
        0x800..=0xffff => 2,
        0x1_0000..=0x1f_ffff => 3,
        0x20_0000..=0x3ff_ffff => 4,
        _ => 5,
    };
    contents.push((0xff80_u32 >> trailing) as u8 | (value >> (6 * trailing)) as u8);
    contents.extend((0..trailing).rev().map(|index| 0x80 | (value >> (6 * index)) as u8 & 0x3f));
}

/// A literal that stands for `contents`, in the plainest quotes that can hold them.
pub(crate) fn quote(contents: &[u8]) -> Vec<u8> {
    let printable = contents.iter().all(|byte| (b' '..=b'~').contains(byte));
    if let Some(mark) = [b'\'', b'"'].into_iter().find(|mark| printable && !contents.contains(mark)) {
        return [&[mark], contents, &[mark]].concat();
    }
    let mut literal = vec![b'`'];
    for (index, &byte) in contents.iter().enumerate() {
        match (byte, ESCAPES.iter().find(|escape| escape.1 == byte)) {
            (b'`' | b'\\', _) => literal.extend([b'\\', byte]),
            (b' '..=b'~', _) => literal.push(byte),
            (_, Some(escape)) => literal.extend([b'\\', escape.0]),
            _ => {
                let width = if matches!(contents.get(index + 1), Some(b'0'..=b'7')) { 3 } else { 1 };
                literal.extend(format!("\\{byte:0width$o}").bytes());
            }
        }
    }
    literal.push(b'`');
    literal
}
