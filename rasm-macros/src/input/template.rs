//! Reads the spacing of tokens from the text of the `macro_rules!` that put them together.
//!
//! A substituted token has the position of the macro's argument, not that of the `$name` it replaced. So what precedes
//! it is read off the holes that follow the last token of the template.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::rc::Rc;

use proc_macro::Span;

use super::spacing::{Position, Separation, Written, start_of};

struct File {
    text: String,
    line_starts: Vec<usize>,
}

impl File {
    fn offset(&self, (line, column): Position) -> Option<usize> {
        let start = *self.line_starts.get(line.checked_sub(1)?)?;
        Some(start + self.text[start..].char_indices().nth(column.checked_sub(1)?)?.0)
    }
}

/// The Rust files that were read so far.
#[derive(Default)]
pub struct Templates(Vec<(PathBuf, Rc<File>)>);

impl Templates {
    fn file(&mut self, span: Span) -> Option<Rc<File>> {
        let path = span.local_file()?;
        if let Some((_, file)) = self.0.iter().find(|known| known.0 == path) {
            return Some(file.clone());
        }
        let text = std::fs::read_to_string(&path).ok()?.trim_start_matches('\u{FEFF}').to_owned();
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let file = Rc::new(File { text, line_starts });
        self.0.push((path, file.clone()));
        Some(file)
    }

    /// Starts on the contents of the group or the call at `extent`.
    pub fn reader(&mut self, extent: Span) -> Reader<'_> {
        let gap = self.file(extent).and_then(|file| {
            let (_, contents) = file.text[file.offset(start_of(extent))?..].split_once(['(', '[', '{'])?;
            Some(Gap::scan(contents, None))
        });
        // Nothing precedes the first token.
        Reader { holes: gap.into_iter().flat_map(|gap| gap.holes).skip(1).collect(), templates: self }
    }
}

pub struct Reader<'a> {
    templates: &'a mut Templates,
    /// What precedes each hole that is yet to be filled.
    holes: VecDeque<Separation>,
}

impl Reader<'_> {
    /// `None` if the source is not at hand, or has changed.
    pub fn between(&mut self, before: &Written, item: &Written) -> Option<Separation> {
        let (file, item_file) = (self.templates.file(before.span)?, self.templates.file(item.span)?);
        let (from, to) = (file.offset(before.end)?, item_file.offset(item.start)?);
        let (lead, rest) = item_file.text.split_at(to);
        if !rest.starts_with(&item.spelling) && !rest.starts_with('$') {
            return None;
        }
        let gap = Gap::scan(&file.text[from..], to.checked_sub(from).filter(|_| Rc::ptr_eq(&file, &item_file)));
        if !gap.holes.is_empty() {
            self.holes = if gap.whole.is_some() { VecDeque::new() } else { gap.holes };
        }
        Some(self.holes.pop_front().or(gap.whole).unwrap_or_else(|| after_substitution(before, lead)))
    }
}

/// The template goes on, or repeats, after `lead`.
fn after_substitution(before: &Written, lead: &str) -> Separation {
    let line = lead.rsplit('\n').next().unwrap_or(lead);
    let expects_more = before.spelling.starts_with([',', '+', '-', '*', '|']);
    if matches!(line.trim(), "" | "$(") && !expects_more {
        Separation::LineBreak
    } else if line.ends_with(is_name_character) && line.trim_end_matches(is_name_character).ends_with('$') {
        Separation::Nothing
    } else {
        Separation::Space
    }
}

fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The white space, comments and holes that follow a token.
struct Gap {
    /// What precedes each hole, up to the first that repeats.
    holes: VecDeque<Separation>,
    /// The widest separation in the gap, if it leads straight to the next token.
    whole: Option<Separation>,
}

impl Gap {
    /// `next` is the offset of the next token in `text`.
    fn scan(text: &str, next: Option<usize>) -> Gap {
        let mut gap = Gap { holes: VecDeque::new(), whole: None };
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
