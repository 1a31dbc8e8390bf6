//! Works out what lay between tokens, which Rust does not keep and NASM's syntax depends on.
//!
//! Tokens that were written in place tell by their positions. Those that `macro_rules!` put together need the
//! `template`'s text. Those that another macro made have no position of their own, and are spaced by their spelling.

use proc_macro::Span;

use super::template::Templates;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Separation {
    Nothing,
    Space,
    LineBreak,
}

/// A line and a column, both counted from 1.
pub type Position = (usize, usize);

/// A token or a group, as far as its place in the source goes.
pub struct Written {
    /// For a group, its opening delimiter.
    pub spelling: String,
    pub span: Span,
    pub start: Position,
    pub end: Position,
    /// Whether the span is the token's own.
    pub is_placed: bool,
    /// Whether Rust says that the next token is a mark that touches this one.
    pub is_joint: bool,
}

pub fn start_of(span: Span) -> Position {
    (span.line(), span.column())
}

pub fn end_of(span: Span) -> Position {
    start_of(span.end())
}

/// What precedes each of `items`, the contents of the group or the call at `extent`.
pub fn separations(items: &[Written], extent: Span, templates: &mut Templates) -> Vec<Separation> {
    let (start, end) = (start_of(extent), end_of(extent));
    let mut position = start;
    let is_in_place = items.iter().all(|item| {
        let follows = position <= item.start && item.end <= end;
        position = item.end;
        follows
    });
    let mut reader = (!is_in_place).then(|| templates.reader(extent));

    let mut result = vec![Separation::Nothing; items.len()];
    let mut line = items.first().map_or(0, |first| first.end.0);
    for index in 1..items.len() {
        let (before, item) = (&items[index - 1], &items[index]);
        let is_inside = start <= item.start && item.end <= end;
        result[index] = if !before.is_placed || !item.is_placed || before.start == item.start {
            guess(&items[..=index])
        } else if let Some(separation) = reader.as_mut().and_then(|reader| reader.between(before, item)) {
            separation
        } else if before.end == item.start {
            Separation::Nothing
        } else if is_inside && (start.0..item.start.0).contains(&line) {
            Separation::LineBreak
        } else {
            Separation::Space
        };
        if is_inside {
            line = item.end.0;
        }
    }
    result
}

/// What most likely precedes the last of `items`.
fn guess(items: &[Written]) -> Separation {
    const BEFORE_OPERANDS: [&str; 10] = ["short", "near", "far", "rel", "abs", "word", "dword", "qword", "wrt", "equ"];
    let [earlier @ .., before, item] = items else { return Separation::Nothing };
    let earlier = earlier.last().map_or(";", |earlier| earlier.spelling.as_str());
    let is_word = |text: &str| text.starts_with(|first: char| first.is_alphabetic() || first == '_');
    let is_value = |text: &str| text.starts_with(|first: char| first.is_ascii_digit() || first == '(');
    let touches = match (before.spelling.as_str(), item.spelling.as_str()) {
        _ if before.is_joint => true,
        ("." | "@", _) | (_, "@") | ("-", "sae") | ("rn" | "rd" | "ru" | "rz", "-") => true,
        ("%", _) => !is_value(earlier),
        ("$", next) => is_word(next),
        // A statement's first word is a mnemonic, and stands apart from its operand.
        (word, "." | "(") => is_word(word) && ![";", ":", "%"].contains(&earlier) && !BEFORE_OPERANDS.contains(&word),
        _ => false,
    };
    if touches { Separation::Nothing } else { Separation::Space }
}
