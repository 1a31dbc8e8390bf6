//! Writes Rust tokens out as the assembly text that they were.

use std::ops::Range;

use proc_macro::{Delimiter, Group, Spacing, Span, TokenTree};

use super::literal::{StringLiteral, backquoted};
use super::operand::spelling;
use super::spacing::{Separation, Written, end_of, separations, start_of};
use super::template::Templates;
use super::{Form, Operand, OperandKind, Source, is_mark, is_word};
use crate::report::{Blame, Reports};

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

/// `extent` encloses `trees`.
pub fn read(trees: Vec<TokenTree>, extent: Span, reports: &mut Reports) -> Source {
    let (text, map, operands, templates) = Default::default();
    let mut writer = Writer { text, map, operands, templates, reports, line_break: Some(false) };
    writer.write_all(&trees, extent, Separation::LineBreak);
    Source { text: writer.text.into_bytes(), form: Form::Tokens(writer.map), operands: writer.operands }
}

enum Item {
    Token,
    Semicolon,
    Group(Group),
    Operand(OperandKind, Group),
}

struct Writer<'a> {
    text: String,
    map: TokenMap,
    operands: Vec<Operand>,
    templates: Templates,
    reports: &'a mut Reports,
    /// The next token starts a line, which may be a comment if this holds `true`.
    line_break: Option<bool>,
}

impl Writer<'_> {
    /// `widest` keeps line breaks inside brackets from ending the statement.
    fn write_all(&mut self, trees: &[TokenTree], extent: Span, widest: Separation) {
        let (items, places) = items(trees);
        let separations = separations(&places, extent, &mut self.templates);
        for ((item, written), separation) in items.into_iter().zip(places).zip(separations) {
            match separation.min(widest) {
                Separation::LineBreak => self.line_break = Some(false),
                Separation::Space if self.line_break.is_none() => self.text.push(' '),
                _ => {}
            }
            match item {
                Item::Token => self.write_token(&written),
                Item::Semicolon => self.line_break = Some(true),
                Item::Group(group) => self.write_group(&group),
                Item::Operand(kind, group) => self.write_operand(kind, written.span, &group),
            }
        }
    }

    fn write(&mut self, text: &str, span: Span) {
        if let Some(may_be_comment) = self.line_break.take() {
            if !self.map.lines.is_empty() {
                self.text.push('\n');
            }
            self.map.lines.push(Line { first: self.map.tokens.len(), may_be_comment });
        }
        self.map.tokens.push((self.text.len(), span));
        self.text.push_str(text);
    }

    fn write_token(&mut self, token: &Written) {
        let text = token.spelling.as_str();
        let is_quoted = text.len() > 1 && matches!(text.as_bytes().last(), Some(b'"' | b'\'' | b'#'));
        let reads_the_same =
            || text.starts_with(['"', '\'']) && !text.contains(|it: char| it == '\\' || it.is_control());
        match (is_quoted && !reads_the_same()).then(|| StringLiteral::parse_quoted(text)).flatten() {
            Some(literal) => self.write(&backquoted(&literal.bytes), token.span),
            None => self.write(text, token.span),
        }
    }

    fn write_operand(&mut self, kind: OperandKind, keyword: Span, group: &Group) {
        let mut operand = Operand::new(kind, None, group.stream(), group.span(), self.reports);
        let end = self.text.trim_end().len();
        if kind == OperandKind::Const && self.line_break.is_none() && self.text[..end].ends_with('-') {
            self.text.replace_range(end - 1..end, "+");
            operand.is_negated = true;
        }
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
        self.write_all(&trees, group.span(), Separation::Space);
        if !close.is_empty() {
            self.write(close, group.span_close());
        }
    }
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

/// Finds the operands among `trees`, and leaves doc comments out.
fn items(mut trees: &[TokenTree]) -> (Vec<Item>, Vec<Written>) {
    let (mut items, mut places) = (Vec::with_capacity(trees.len()), Vec::with_capacity(trees.len()));
    while let [tree, rest @ ..] = trees {
        if let Some(rest) = after_doc_comment(trees) {
            trees = rest;
            continue;
        }
        trees = rest;
        let mut written = written(tree);
        let item = match (tree, rest) {
            (TokenTree::Group(group), _) => Item::Group(group.clone()),
            (TokenTree::Ident(_), [TokenTree::Group(group), others @ ..])
                if group.delimiter() == Delimiter::Parenthesis =>
            {
                OperandKind::from_keyword(&written.spelling).map_or(Item::Token, |kind| {
                    (trees, written.end) = (others, end_of(group.span()));
                    Item::Operand(kind, group.clone())
                })
            }
            _ if is_mark(tree, ';') => Item::Semicolon,
            _ => Item::Token,
        };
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
    is_word(&attribute.stream().into_iter().next()?, "doc").then_some(rest)
}

fn written(tree: &TokenTree) -> Written {
    let span = tree.span();
    let (spelling, is_joint) = match tree {
        TokenTree::Group(group) => (delimiters(group.delimiter()).0.into(), false),
        TokenTree::Ident(name) => (spelling(name), false),
        TokenTree::Punct(mark) => (mark.as_char().into(), mark.spacing() == Spacing::Joint),
        TokenTree::Literal(literal) => (literal.to_string(), false),
    };
    let (start, typed) = (start_of(span), span.source_text());
    // rustc gives a token's text much sooner than its end.
    if typed.as_ref() == Some(&spelling) && !spelling.contains('\n') {
        let end = (start.0, start.1 + spelling.chars().count());
        return Written { spelling, span, start, end, is_placed: true, is_joint };
    }
    let end = end_of(span);
    let is_placed = match tree {
        TokenTree::Group(_) => start < end,
        _ if start.0 != end.0 => spelling.contains('\n'),
        _ if end.1 == start.1 + spelling.len() || end.1 == start.1 + tree.to_string().chars().count() => true,
        // A `tt` argument that is used a second time has the position of its hole.
        _ => typed.is_some_and(|text| text.starts_with('$')),
    };
    Written { spelling, span, start, end, is_placed, is_joint }
}
