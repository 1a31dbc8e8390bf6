//! The value of a Rust string or character literal. rustc has already checked its escapes.

use std::str::Chars;

pub struct StringLiteral {
    pub bytes: Vec<u8>,
    /// For each line of `bytes`, how many lines below the literal's start it begins.
    pub lines: Vec<u32>,
}

impl StringLiteral {
    /// `None` for any literal but a string.
    pub fn parse(spelling: &str) -> Option<Self> {
        Self::between('"', spelling)
    }

    /// `None` for any literal but a string or a character.
    pub fn parse_quoted(spelling: &str) -> Option<Self> {
        Self::between('"', spelling).or_else(|| Self::between('\'', spelling))
    }

    fn between(quote: char, spelling: &str) -> Option<Self> {
        let (prefix, rest) = spelling.split_once(quote)?;
        let (body, suffix) = rest.rsplit_once(quote)?;
        let prefix = prefix.strip_suffix(suffix)?;
        let mut literal = match prefix {
            "r" | "br" | "cr" => {
                StringLiteral { bytes: body.into(), lines: (0..=body.matches('\n').count() as u32).collect() }
            }
            "" | "b" | "c" => Self::unescape(body)?,
            _ => return None,
        };
        if prefix.starts_with('c') {
            literal.bytes.push(0);
        }
        Some(literal)
    }

    fn unescape(body: &str) -> Option<Self> {
        let (mut bytes, mut lines, mut line) = (Vec::new(), vec![0], 0);
        let mut characters = body.chars();
        while let Some(character) = characters.next() {
            let length = bytes.len();
            if character != '\\' {
                line += u32::from(character == '\n');
                push_character(&mut bytes, character);
            } else if characters.as_str().starts_with('\n') {
                let rest = characters.as_str().trim_start_matches([' ', '\t', '\n', '\r']);
                line += characters.as_str().strip_suffix(rest)?.matches('\n').count() as u32;
                characters = rest.chars();
                if bytes.last().is_none_or(|&byte| byte == b'\n') {
                    *lines.last_mut()? = line;
                }
            } else {
                push_escape(&mut bytes, &mut characters)?;
            }
            if bytes[length..] == *b"\n" {
                lines.push(line);
            }
        }
        Some(StringLiteral { bytes, lines })
    }
}

fn push_character(bytes: &mut Vec<u8>, character: char) {
    bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
}

fn push_escape(bytes: &mut Vec<u8>, characters: &mut Chars<'_>) -> Option<()> {
    match characters.next()? {
        'n' => bytes.push(b'\n'),
        'r' => bytes.push(b'\r'),
        't' => bytes.push(b'\t'),
        '0' => bytes.push(0),
        'x' => bytes.push(u8::from_str_radix(&characters.take(2).collect::<String>(), 16).ok()?),
        'u' => {
            let digits: String = characters.take_while(|&next| next != '}').filter(char::is_ascii_hexdigit).collect();
            push_character(bytes, char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?);
        }
        other => push_character(bytes, other),
    }
    Some(())
}

/// `bytes` as a NASM string.
pub fn backquoted(bytes: &[u8]) -> String {
    format!("`{}`", bytes.escape_ascii().to_string().replace('`', "\\`"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(spelling: &str) -> Option<Vec<u8>> {
        StringLiteral::parse_quoted(spelling).map(|literal| literal.bytes)
    }

    #[test]
    fn each_kind_of_literal_has_rusts_value() {
        assert_eq!(value(r#""a\n\t\0\\\"\x41\u{e_9}""#).unwrap(), "a\n\t\0\\\"\x41\u{e9}".as_bytes());
        assert_eq!(value(r###"r##"a\n"#"##"###).unwrap(), br##"a\n"#"##);
        assert_eq!(value(r#"b"\xff""#).unwrap(), [0xFF]);
        assert_eq!(value(r#"c"hi""#).unwrap(), b"hi\0");
        assert_eq!(value(r#"'"'"#).unwrap(), b"\"");
        assert_eq!(value(r"b'\''").unwrap(), b"'");
    }

    #[test]
    fn numbers_and_suffixes_are_no_strings() {
        assert_eq!(value("12"), None);
        assert_eq!(value(r#""text"suffix"#), None);
    }

    #[test]
    fn lines_follow_the_rust_source() {
        let literal = StringLiteral::parse("\"a\\nb\nc\\n\\\n\n   d\"").unwrap();
        assert_eq!(literal.bytes, b"a\nb\nc\nd");
        assert_eq!(literal.lines, [0, 0, 1, 3]);
    }
}
