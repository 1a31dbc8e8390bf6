//! Reads `%line` from the text of a line, before that is lexed.

use std::path::Path;

use crate::lex;
use crate::source::Renumbering;

/// What follows `%line`, or the `#` that C preprocessors write for it.
#[inline(always)]
pub(super) fn operands(text: &[u8], indentation: usize) -> Option<&[u8]> {
    match (text, &text[indentation..]) {
        ([b'#', operands @ ..], _) => Some(operands),
        (_, [b'%', b'l' | b'L', b'i' | b'I', b'n' | b'N', b'e' | b'E', operands @ ..]) => {
            operands.first().is_none_or(|&next| !lex::is_identifier_byte(next)).then_some(operands)
        }
        _ => None,
    }
}

/// Reads `number[+increment] [file]`.
pub(super) fn renumbering(operands: &[u8], is_from_c: bool, current: &Path) -> Option<Renumbering> {
    fn number(text: &[u8]) -> Option<(i64, &[u8])> {
        let (digits, rest) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count());
        digits.first().filter(|first| first.is_ascii_digit())?;
        Some((lex::integer(digits).ok()?.value as i64, rest))
    }
    let (line, rest) = number(operands.trim_ascii_start())?;
    let (increment, rest) = match rest {
        [b'+', rest @ ..] => number(rest)?,
        [b'-', rest @ ..] => number(rest).map(|(value, rest)| (value.wrapping_neg(), rest))?,
        _ => (1, rest),
    };
    let name = match rest.trim_ascii_start() {
        [] | [b';', ..] => return Some(Renumbering { path: current.into(), line, increment }),
        rest @ [b'"' | b'\'' | b'`', ..] => match &rest[..lex::scan(rest, 0).1] {
            [b'"', inner @ .., b'"'] if is_from_c => lex::unquote(&[b"`", inner, b"`"].concat()).ok()?,
            literal => lex::unquote(literal).ok()?,
        },
        rest => rest.split(|&byte| byte == b';').next()?.trim_ascii_end().to_vec(),
    };
    Some(Renumbering { path: Path::new(&*String::from_utf8_lossy(&name)).into(), line, increment })
}
