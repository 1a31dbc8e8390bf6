//! Splits the text of a directive into words.

/// The first word of `text` and what follows it, both without the space around them.
pub(super) fn split_word(text: &[u8]) -> (&[u8], &[u8]) {
    split_before(text, |byte| byte.is_ascii_whitespace())
}

/// Splits `text` at the first byte that `ends` accepts, and drops the space around both parts.
pub(super) fn split_before(text: &[u8], mut ends: impl FnMut(u8) -> bool) -> (&[u8], &[u8]) {
    let text = text.trim_ascii();
    let (word, rest) = text.split_at(text.iter().position(|&byte| ends(byte)).unwrap_or(text.len()));
    (word, rest.trim_ascii_start())
}

pub(super) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

/// Splits `name=value`. The name is in lower case.
pub(super) fn split_attribute(word: &[u8]) -> (String, Option<&[u8]>) {
    let (name, rest) = split_before(word, |byte| byte == b'=');
    (String::from_utf8_lossy(name).to_ascii_lowercase(), rest.strip_prefix(b"="))
}

/// A value may hold spaces between parentheses, as in `align=(1 << 4)`.
pub(crate) fn split_outside_parentheses(text: &[u8]) -> (&[u8], &[u8]) {
    let mut depth = 0_i64;
    split_before(text, |byte| {
        depth += i64::from(byte == b'(') - i64::from(byte == b')');
        depth <= 0 && byte.is_ascii_whitespace()
    })
}
