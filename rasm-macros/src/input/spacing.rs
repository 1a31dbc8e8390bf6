//! Works out what lay between tokens, which Rust does not keep and NASM's syntax depends on.
//!
//! Tokens that were written in place tell by their positions. Those that `macro_rules!` put together need its
//! text, which `holes` reads. Those that another macro made have no position of their own, and go by their spelling.

use proc_macro2::{LineColumn, Span};

use super::holes::{Holes, are_adjacent};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Separation {
    Nothing,
    Space,
    LineBreak,
}

/// A token or a group, as far as its place in the source goes.
pub struct Written {
    /// For a group, its opening delimiter.
    pub spelling: String,
    pub span: Span,
    pub start: LineColumn,
    pub end: LineColumn,
    /// Whether the span is the token's own.
    pub is_placed: bool,
    /// Whether Rust says that the next token is a mark that touches this one.
    pub is_joint: bool,
}

/// What precedes each of `items`, the contents of a group at `extent` or else of the whole call.
///
/// The call's own place is lost in `rasm`'s `macro_rules!`, so there the file must show that nothing lies between.
pub fn separations(items: &[Written], extent: Option<Span>) -> Vec<Separation> {
    let bounds = extent.map(|extent| (extent.start(), extent.end()));
    let is_inside = |item: &Written| bounds.is_some_and(|(start, end)| start <= item.start && item.end <= end);
    let is_in_order = items.windows(2).all(|pair| pair[0].end <= pair[1].start);
    let is_in_place = is_in_order && if extent.is_some() { items.iter().all(is_inside) } else { are_adjacent(items) };
    let mut holes = (!is_in_place).then(|| Holes::new(items, extent));

    let mut result = vec![Separation::Nothing; items.len()];
    for index in 1..items.len() {
        let (before, item) = (&items[index - 1], &items[index]);
        let is_sibling = |other: &&Written| match extent {
            _ if is_in_place => true,
            Some(_) => is_inside(other) && is_inside(item),
            None => have_one_hygiene(other.span, item.span),
        };
        result[index] = if !before.is_placed || !item.is_placed || before.start == item.start {
            guess(&items[..=index])
        } else if let Some(separation) = holes.as_mut().and_then(|holes| holes.between(before, item)) {
            separation
        } else if before.end == item.start {
            Separation::Nothing
        } else if items[..index].iter().rfind(is_sibling).is_some_and(|sibling| sibling.end.line < item.start.line) {
            Separation::LineBreak
        } else {
            Separation::Space
        };
    }
    result
}

/// Whether two tokens came out of the same macro, or of none. `Span` has no `==`.
fn have_one_hygiene(one: Span, other: Span) -> bool {
    format!("{one:?}") == format!("{:?}", one.resolved_at(other))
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
