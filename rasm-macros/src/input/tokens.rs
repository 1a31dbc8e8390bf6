//! Writes Rust tokens out as the assembly text that they were.

use std::ops::Range;

use proc_macro2::{Delimiter, Group, LineColumn, Spacing, Span, TokenTree};
use syn::Lit;
use syn::ext::IdentExt;

use super::literal::{backquoted, bytes_of};
use super::spacing::{Separation, Written, separations};
use super::{Context, Operand, OperandKind, is_mark};
use crate::report::Blame;

/// The braced words that may start an instruction.
const BRACED_PREFIXES: [&str; 8] = ["vex", "vex2", "vex3", "evex", "rex", "rex2", "nf", "zu"];

/// Leads from the text back to the tokens.
#[derive(Default)]
pub struct TokenMap {
    /// Each token's offset in the text.
    tokens: Vec<(usize, Span)>,
    lines: Vec<Line>,
}

struct Line {
    /// The index of its first token.
    first: usize,
    /// It follows a `;` on the same line of Rust, where NASM would have a comment.
    may_be_comment: bool,
}

impl TokenMap {
    /// The tokens that make up `bytes` of the text.
    pub fn blame(&self, bytes: Range<usize>) -> Option<Blame> {
        let token = |offset| Some(self.tokens.get(self.index_at(offset)?)?.1);
        Some(Blame { first: token(bytes.start)?, last: token(bytes.end.saturating_sub(1).max(bytes.start))? })
    }

    fn index_at(&self, offset: usize) -> Option<usize> {
        self.tokens.partition_point(|token| token.0 <= offset).checked_sub(1)
    }

    /// The first token of a line of the text.
    pub fn line_start(&self, line: u32) -> Option<Span> {
        Some(self.tokens.get(self.lines.get(line.checked_sub(1)? as usize)?.first)?.1)
    }

    /// Whether `offset` is in the first word of what NASM would take for a comment.
    pub fn starts_comment(&self, offset: usize) -> bool {
        self.lines.iter().any(|line| line.may_be_comment && Some(line.first) == self.index_at(offset))
    }
}

/// Gives the text, and adds to `operands`. `extent` encloses `trees`, if that is known.
pub fn read(
    trees: &[TokenTree],
    extent: Option<Span>,
    operands: &mut Vec<Operand>,
    context: &mut Context<'_>,
) -> (String, TokenMap) {
    let mut writer =
        Writer { text: String::new(), map: TokenMap::default(), operands, context, ending: Some(Ending::LineBreak) };
    writer.write_all(trees, extent, Separation::LineBreak);
    (writer.text, writer.map)
}

enum Item {
    Token,
    Quoted(Lit),
    Semicolon,
    Group(Group),
    Operand(OperandKind, Group),
    Attribute(Group),
}

/// What the `#[cfg(…)]` attributes before a statement say about it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Presence {
    /// It has not started yet, and is kept if this is true.
    Awaited(bool),
    Kept,
    Dropped,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    LineBreak,
    Semicolon,
}

struct Writer<'a, 'c> {
    text: String,
    map: TokenMap,
    operands: &'a mut Vec<Operand>,
    context: &'a mut Context<'c>,
    /// What has ended the last statement, if the next token starts one.
    ending: Option<Ending>,
}

impl Writer<'_, '_> {
    /// `widest` keeps line breaks inside brackets from ending the statement.
    fn write_all(&mut self, trees: &[TokenTree], extent: Option<Span>, widest: Separation) {
        let (items, places) = items(trees);
        let separations = separations(&places, extent);
        let mut presence = Presence::Kept;
        for ((item, written), separation) in items.into_iter().zip(places).zip(separations) {
            match separation.min(widest) {
                Separation::LineBreak => self.ending = Some(Ending::LineBreak),
                Separation::Space if self.ending.is_none() => self.text.push(' '),
                _ => {}
            }
            let ends_statement = separation.min(widest) == Separation::LineBreak || matches!(item, Item::Semicolon);
            presence = match (presence, &item) {
                (Presence::Dropped, _) if !ends_statement => continue,
                (_, Item::Attribute(attribute)) => {
                    Presence::Awaited(presence != Presence::Awaited(false) && self.holds(attribute))
                }
                (Presence::Awaited(is_kept), Item::Group(group)) if holds_statements(group) => {
                    if is_kept {
                        let trees: Vec<TokenTree> = group.stream().into_iter().collect();
                        self.write_all(&trees, Some(group.span()), Separation::LineBreak);
                    }
                    (presence, self.ending) = (Presence::Kept, Some(Ending::LineBreak));
                    continue;
                }
                (Presence::Awaited(false), item) if !matches!(item, Item::Semicolon) => Presence::Dropped,
                _ => Presence::Kept,
            };
            if presence == Presence::Kept {
                self.write_item(item, &written);
            }
        }
    }

    fn holds(&mut self, attribute: &Group) -> bool {
        if self.ending.is_none() && !self.text.trim_end().ends_with(':') {
            self.context.reports.error(attribute.span(), "an attribute must stand before a whole statement");
        }
        let holds = syn::parse2(attribute.stream()).and_then(|attribute| self.context.conditions.holds(&attribute));
        self.context.reports.check(holds) == Some(true)
    }

    fn write_item(&mut self, item: Item, written: &Written) {
        match item {
            Item::Token => self.write(&written.spelling, written.span),
            Item::Quoted(literal) => self.write(&nasm_string(&literal, &written.spelling), written.span),
            Item::Semicolon => self.ending = Some(Ending::Semicolon),
            Item::Group(group) => self.write_group(&group),
            Item::Operand(kind, group) => self.write_operand(kind, written.span, &group),
            Item::Attribute(_) => {}
        }
    }

    fn write(&mut self, text: &str, span: Span) {
        if let Some(ending) = self.ending.take() {
            if !self.map.lines.is_empty() {
                self.text.push('\n');
            }
            self.map.lines.push(Line { first: self.map.tokens.len(), may_be_comment: ending == Ending::Semicolon });
        }
        self.map.tokens.push((self.text.len(), span));
        self.text.push_str(text);
    }

    fn write_operand(&mut self, kind: OperandKind, keyword: Span, group: &Group) {
        let Some(operand) = self.context.reports.check(Operand::new(kind, group.stream(), group.span())) else {
            return self.write("0", keyword);
        };
        self.write(&Operand::placeholder(self.operands.len()), keyword);
        // The placeholder's last byte stands for the parentheses, so that both are underlined.
        self.map.tokens.push((self.text.len() - 1, group.span()));
        self.operands.push(operand);
    }

    fn write_group(&mut self, group: &Group) {
        let trees: Vec<TokenTree> = group.stream().into_iter().collect();
        let (open, close) = match group.delimiter() {
            // An `expr` argument of a `macro_rules!` keeps its precedence, as it does in Rust.
            Delimiter::None if is_compound(&trees) => ("(", ")"),
            other => delimiters(other),
        };
        self.write(open, group.span_open());
        self.write_all(&trees, Some(group.span()), Separation::Space);
        if !close.is_empty() {
            self.write(close, group.span_close());
        }
    }
}

/// A string or a character, with its Rust value.
fn nasm_string(literal: &Lit, spelling: &str) -> String {
    let reads_the_same =
        spelling.starts_with(['"', '\'']) && !spelling.contains(|it: char| it == '\\' || it.is_control());
    bytes_of(literal).filter(|_| !reads_the_same).map_or_else(|| spelling.into(), |bytes| backquoted(&bytes))
}

fn holds_statements(group: &Group) -> bool {
    group.delimiter() == Delimiter::Brace && !BRACED_PREFIXES.contains(&&*group.stream().to_string().to_lowercase())
}

fn delimiters(delimiter: Delimiter) -> (&'static str, &'static str) {
    match delimiter {
        Delimiter::Parenthesis => ("(", ")"),
        Delimiter::Bracket => ("[", "]"),
        Delimiter::Brace => ("{", "}"),
        Delimiter::None => ("", ""),
    }
}

/// Whether a binary operator is among `trees`.
fn is_compound(trees: &[TokenTree]) -> bool {
    trees.iter().skip(1).any(|tree| matches!(tree, TokenTree::Punct(mark) if mark.as_char() != '.'))
}

/// Finds the operands and attributes among `trees`, and leaves doc comments out.
fn items(mut trees: &[TokenTree]) -> (Vec<Item>, Vec<Written>) {
    let (mut items, mut places) = (Vec::with_capacity(trees.len()), Vec::with_capacity(trees.len()));
    while let [tree, rest @ ..] = trees {
        if let Some(rest) = after_doc_comment(trees) {
            trees = rest;
            continue;
        }
        let mut written = written(tree);
        let group = if let [TokenTree::Group(group), ..] = rest { Some(group) } else { None };
        let item = match (tree, group.map(|group| (group, group.delimiter()))) {
            (TokenTree::Group(group), _) => Item::Group(group.clone()),
            (TokenTree::Ident(_), Some((group, Delimiter::Parenthesis))) => {
                OperandKind::from_keyword(&written.spelling)
                    .map_or(Item::Token, |kind| Item::Operand(kind, group.clone()))
            }
            (TokenTree::Literal(literal), _) if written.spelling.ends_with(['"', '\'', '#']) => {
                Item::Quoted(Lit::new(literal.clone()))
            }
            (_, Some((group, Delimiter::Bracket))) if is_mark(tree, '#') => Item::Attribute(group.clone()),
            _ if is_mark(tree, ';') => Item::Semicolon,
            _ => Item::Token,
        };
        trees = rest;
        if let Item::Operand(_, group) | Item::Attribute(group) = &item {
            (trees, written.end) = (&rest[1..], group.span().end());
        }
        items.push(item);
        places.push(written);
    }
    (items, places)
}

/// Rust hands `/// text` to a macro as `#[doc = " text"]`.
fn after_doc_comment(trees: &[TokenTree]) -> Option<&[TokenTree]> {
    let rest = trees.split_first().filter(|(first, _)| is_mark(first, '#'))?.1;
    let rest = if is_mark(rest.first()?, '!') { &rest[1..] } else { rest };
    let [TokenTree::Group(attribute), rest @ ..] = rest else { return None };
    matches!(attribute.stream().into_iter().next()?, TokenTree::Ident(name) if name == "doc").then_some(rest)
}

fn written(tree: &TokenTree) -> Written {
    let span = tree.span();
    let (spelling, is_joint) = match tree {
        TokenTree::Group(group) => (delimiters(group.delimiter()).0.into(), false),
        TokenTree::Ident(name) => (name.unraw().to_string(), false),
        TokenTree::Punct(mark) => (mark.as_char().into(), mark.spacing() == Spacing::Joint),
        TokenTree::Literal(literal) => (literal.to_string(), false),
    };
    let (start, typed) = (span.start(), span.source_text());
    // rustc gives a token's text much sooner than its end.
    if typed.as_ref() == Some(&spelling) && !spelling.contains('\n') {
        let end = LineColumn { column: start.column + spelling.chars().count(), ..start };
        return Written { spelling, span, start, end, is_placed: true, is_joint };
    }
    let end = span.end();
    let is_placed = match tree {
        TokenTree::Group(_) => start < end,
        _ if start.line != end.line => spelling.contains('\n'),
        _ if [spelling.len(), tree.to_string().chars().count()].contains(&end.column.wrapping_sub(start.column)) => {
            true
        }
        // A `tt` argument that is used a second time has the position of its hole.
        _ => typed.is_some_and(|text| text.starts_with('$')),
    };
    Written { spelling, span, start, end, is_placed, is_joint }
}
