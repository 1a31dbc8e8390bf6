//! Rust's string and character literals.

use syn::Lit;

/// The value of a string or a character of any kind.
pub fn bytes_of(literal: &Lit) -> Option<Vec<u8>> {
    match literal {
        _ if !literal.suffix().is_empty() => None,
        Lit::Str(string) => Some(string.value().into()),
        Lit::ByteStr(string) => Some(string.value()),
        Lit::CStr(string) => Some(string.value().into_bytes_with_nul()),
        Lit::Char(character) => Some(character.value().to_string().into()),
        Lit::Byte(byte) => Some(vec![byte.value()]),
        _ => None,
    }
}

/// A string of NASM's with these bytes.
pub fn backquoted(bytes: &[u8]) -> String {
    format!("`{}`", bytes.escape_ascii().to_string().replace('`', "\\`"))
}

/// For each line of a string literal's value, how many lines below the literal's start it begins.
pub fn line_starts(spelling: &str) -> Vec<u32> {
    let (prefix, mut rest) = spelling.split_once('"').unwrap_or_default();
    let (mut starts, mut below, mut is_at_start) = (vec![0], 0, true);
    while let Some(character) = rest.chars().next() {
        rest = &rest[character.len_utf8()..];
        let mut breaks = character == '\n';
        below += u32::from(breaks);
        if character == '\\' && !prefix.contains('r') {
            if rest.starts_with('\n') {
                let after = rest.trim_start_matches([' ', '\t', '\n', '\r']);
                below += rest[..rest.len() - after.len()].matches('\n').count() as u32;
                if is_at_start && let Some(start) = starts.last_mut() {
                    *start = below;
                }
                rest = after;
                continue;
            }
            breaks = ["n", "x0a", "x0A", "u{a}", "u{A}"].iter().any(|escape| rest.starts_with(escape));
            rest = rest.get(1..).unwrap_or_default();
        }
        starts.extend(breaks.then_some(below));
        is_at_start = breaks;
    }
    starts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_follow_the_rust_source() {
        assert_eq!(line_starts("\"a\\nb\nc\\n\\\n\n   d\\\\n\""), [0, 0, 1, 3]);
        assert_eq!(line_starts("r\"a\\n\nb\""), [0, 1]);
    }
}
