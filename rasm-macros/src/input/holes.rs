//! Reads the spacing of tokens from the text of the `macro_rules!` that put them together.
//!
//! A substituted token has the position of the macro's argument, not that of the `$name` it replaced. So what precedes
//! it is read off the holes, the `$name`s, that follow the last token of the macro's own.

use std::collections::VecDeque;
use std::rc::Rc;

use proc_macro2::Span;

use super::file::{File, is_name_character};
use super::spacing::{Separation, Written};

const OPENERS: [char; 3] = ['(', '[', '{'];

/// Whether `items` stand in one file with nothing but white space and comments between them.
pub fn are_adjacent(items: &[Written]) -> bool {
    let Some(file) = items.first().and_then(|first| File::of(first.span)) else { return false };
    items.windows(2).all(|pair| {
        let (Some(from), Some(to)) = (file.offset(pair[0].end), file.offset(pair[1].start)) else { return false };
        let gap = Gap::scan(&file.text[from..], to.checked_sub(from));
        gap.whole.is_some() && gap.holes.is_empty() && file.text[to..].starts_with(&pair[1].spelling)
    })
}

pub struct Holes {
    /// What precedes each hole that is yet to be filled.
    ahead: VecDeque<Separation>,
    /// Whether those end a line, and with it a repetition.
    ends_line: bool,
}

impl Holes {
    /// Starts on `items`, the contents of the group at `extent` or else of the whole call.
    pub fn new(items: &[Written], extent: Option<Span>) -> Holes {
        let gap = match extent {
            Some(extent) => File::of(extent).and_then(|file| {
                let (_, contents) = file.text[file.offset(extent.start())?..].split_once(OPENERS)?;
                Some(Gap::scan(contents, None))
            }),
            None => gap_at_start_of_call(items),
        };
        // Nothing precedes the first token.
        Holes { ahead: gap.into_iter().flat_map(|gap| gap.holes).skip(1).collect(), ends_line: false }
    }

    /// `None` if the source is not at hand, or has changed.
    pub fn between(&mut self, before: &Written, item: &Written) -> Option<Separation> {
        let (file, item_file) = (File::of(before.span)?, File::of(item.span)?);
        let (from, to) = (file.offset(before.end)?, item_file.offset(item.start)?);
        let (lead, rest) = item_file.text.split_at(to);
        if !rest.starts_with(&item.spelling) && !rest.starts_with('$') {
            return None;
        }
        let gap = Gap::scan(&file.text[from..], to.checked_sub(from).filter(|_| Rc::ptr_eq(&file, &item_file)));
        if !gap.holes.is_empty() || gap.ends_line {
            self.ahead = if gap.whole.is_some() { VecDeque::new() } else { gap.holes };
            self.ends_line = gap.ends_line;
        }
        Some(match self.ahead.pop_front() {
            Some(separation) => separation,
            None if std::mem::take(&mut self.ends_line) && !joins(before) && !joins(item) => Separation::LineBreak,
            None => gap.whole.unwrap_or_else(|| after_substitution(before, lead)),
        })
    }
}

/// The holes that a call starts with. They stand before the first token that is the macro's own.
fn gap_at_start_of_call(items: &[Written]) -> Option<Gap> {
    for item in items {
        let file = File::of(item.span)?;
        let start = file.offset(item.start)?;
        let call =
            file.text[..start].rmatch_indices(OPENERS).find(|(at, _)| file.text[..*at].trim_end().ends_with('!'));
        if let Some(gap) = call.and_then(|(at, _)| Gap::of_holes(&file.text[at + 1..], start - at - 1)) {
            return Some(gap);
        }
        if !Gap::scan(&file.text[file.offset(item.end)?..], None).holes.is_empty() {
            return None;
        }
    }
    // A call of nothing but holes has no token of its own. It counts if it is the only one of its kind in the file.
    let file = File::of(items.first()?.span)?;
    let calls = ["x86!", "x86_global!"].into_iter().flat_map(|name| file.text.split(name).skip(1));
    let contents = calls.filter_map(|call| call.trim_start().strip_prefix(OPENERS));
    let mut gaps = contents.filter_map(|contents| Gap::of_holes(contents, contents.find([')', ']', '}'])?));
    gaps.next().filter(|first| gaps.all(|other| other.holes == first.holes))
}

/// Whether a token stands between two parts of a statement.
fn joins(token: &Written) -> bool {
    token.spelling.starts_with([',', '+', '-', '*', '|'])
}

/// The macro's text goes on, or repeats, after `lead`.
fn after_substitution(before: &Written, lead: &str) -> Separation {
    let line = lead.rsplit('\n').next().unwrap_or(lead);
    if matches!(line.trim_start().trim_start_matches(")*").trim(), "" | "$(") && !joins(before) {
        Separation::LineBreak
    } else if line.ends_with(is_name_character) && line.trim_end_matches(is_name_character).ends_with('$') {
        Separation::Nothing
    } else {
        Separation::Space
    }
}

/// The white space, comments and holes that follow a token.
struct Gap {
    /// What precedes each hole, up to the first that repeats.
    holes: VecDeque<Separation>,
    /// The widest separation in the gap, if it leads straight to the next token.
    whole: Option<Separation>,
    /// Whether it ends in a line break and the end of a repetition.
    ends_line: bool,
}

impl Gap {
    /// The gap up to the offset `end`, if it has holes and nothing else.
    fn of_holes(text: &str, end: usize) -> Option<Gap> {
        Some(Gap::scan(text, Some(end))).filter(|gap| gap.whole.is_some() && !gap.holes.is_empty())
    }

    /// `next` is the offset of the next token in `text`.
    fn scan(text: &str, next: Option<usize>) -> Gap {
        let mut gap = Gap { holes: VecDeque::new(), whole: None, ends_line: false };
        let (mut rest, mut latest, mut widest) = (text, Separation::Nothing, Separation::Nothing);
        let mut repeats = false;
        while Some(text.len() - rest.len()) != next {
            if let Some((separation, after)) = skip_blank(rest) {
                (rest, latest, widest) = (after, latest.max(separation), widest.max(separation));
            } else if let Some(after) = rest.strip_prefix("$(") {
                (rest, repeats) = (after, true);
            } else if let Some(name) = rest.strip_prefix('$').filter(|name| name.starts_with(is_name_character)) {
                gap.holes.push_back(std::mem::replace(&mut latest, Separation::Nothing));
                rest = name.trim_start_matches(is_name_character);
                if repeats {
                    // If it repeats no times, the next token follows it.
                    let after = [")*", ")?"].into_iter().find_map(|end| rest.strip_prefix(end));
                    let tail = after.map(|after| {
                        Gap::scan(after, next.and_then(|next| (next + after.len()).checked_sub(text.len())))
                    });
                    gap.whole = tail.and_then(|tail| tail.whole).map(|tail| tail.max(widest));
                    return gap;
                }
            } else {
                gap.ends_line = latest == Separation::LineBreak && (rest.starts_with(")*") || rest.starts_with(")+"));
                return gap;
            }
        }
        Gap { whole: Some(widest), ..gap }
    }
}

/// Skips one white space character or one comment.
fn skip_blank(text: &str) -> Option<(Separation, &str)> {
    let rest = if text.starts_with("//") {
        &text[text.find('\n')?..]
    } else if text.starts_with("/*") {
        text.split_once("*/")?.1
    } else {
        text.strip_prefix(char::is_whitespace)?
    };
    let breaks = text[..text.len() - rest.len()].contains('\n');
    Some((if breaks { Separation::LineBreak } else { Separation::Space }, rest))
}
