//! Rust values in assembly. The assembler sees each as an `extern`, whose fields the expansion fills in.

use proc_macro::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};

use super::{flatten, is_mark};
use crate::report::Reports;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OperandKind {
    Const,
    Sym,
}

impl OperandKind {
    pub fn from_keyword(keyword: &str) -> Option<Self> {
        match keyword {
            "const" => Some(Self::Const),
            "sym" => Some(Self::Sym),
            _ => None,
        }
    }
}

pub struct Operand {
    pub kind: OperandKind,
    /// The name in `NAME = const …`.
    pub name: Option<String>,
    /// The expression or the path.
    pub value: TokenStream,
    /// The value as it was written.
    pub text: String,
    /// Whether it took over the `-` before it, since the assembler cannot subtract an `extern`.
    pub is_negated: bool,
    pub span: Span,
}

const PLACEHOLDER_START: &str = "__?rust_operand_";
const PLACEHOLDER_END: &str = "?__";

impl Operand {
    pub fn new(kind: OperandKind, name: Option<&Ident>, value: TokenStream, span: Span, reports: &mut Reports) -> Self {
        let text = value.to_string().replace(" :: ", "::");
        let trees: Vec<TokenTree> = value.into_iter().collect();
        let trees = match kind {
            OperandKind::Const => with_visible_groups(&trees),
            OperandKind::Sym => flatten(&trees),
        };
        if kind == OperandKind::Sym && !is_path(&trees) {
            reports.error(span, "`sym` takes the path of a function or a static");
        } else if trees.is_empty() {
            reports.error(span, "`const` takes an integer constant expression");
        }
        Operand { kind, name: name.map(spelling), value: trees.into_iter().collect(), text, is_negated: false, span }
    }

    /// What the assembler calls the operand with this index.
    pub fn placeholder(index: usize) -> String {
        format!("{PLACEHOLDER_START}{index}{PLACEHOLDER_END}")
    }

    pub fn index_of(placeholder: &str) -> Option<usize> {
        placeholder.strip_prefix(PLACEHOLDER_START)?.strip_suffix(PLACEHOLDER_END)?.parse().ok()
    }

    /// What messages call the operand.
    pub fn describe(&self) -> String {
        match (&self.name, self.kind) {
            (Some(name), _) => name.clone(),
            (None, OperandKind::Const) if self.is_negated => format!("-const({})", self.text),
            (None, OperandKind::Const) => format!("const({})", self.text),
            (None, OperandKind::Sym) => format!("sym({})", self.text),
        }
    }

    /// Whether the value is made of numbers with no type, which Rust would take as `i32`.
    pub fn is_untyped(&self) -> bool {
        fn is_untyped(tokens: TokenStream) -> bool {
            tokens.into_iter().all(|tree| match tree {
                TokenTree::Group(group) => is_untyped(group.stream()),
                TokenTree::Literal(literal) => !literal.to_string().contains(['u', 'i', '.', '\'', '"']),
                TokenTree::Punct(_) => true,
                TokenTree::Ident(_) => false,
            })
        }
        is_untyped(self.value.clone())
    }
}

/// An identifier without the `r#` that lets it be a keyword.
pub fn spelling(name: &Ident) -> String {
    let name = name.to_string();
    name.strip_prefix("r#").map(String::from).unwrap_or(name)
}

/// rustc forgets the invisible group around a `macro_rules!` argument once a macro has looked at it, which would turn
/// `$sum * 2` into `a + b * 2`. Inner groups are passed on unopened, and keep theirs.
fn with_visible_groups(trees: &[TokenTree]) -> Vec<TokenTree> {
    let starts_path = |index: usize| trees.get(index + 1).is_some_and(|next| is_mark(next, ':'));
    let reveal = |(index, tree): (usize, &TokenTree)| match tree {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None && trees.len() > 1 && !starts_path(index) => {
            Group::new(Delimiter::Parenthesis, group.stream()).into()
        }
        _ => tree.clone(),
    };
    trees.iter().enumerate().map(reveal).collect()
}

/// Generic arguments are left for rustc to check.
fn is_path(trees: &[TokenTree]) -> bool {
    let mut plain = trees.iter().take_while(|tree| !is_mark(tree, '<'));
    !trees.is_empty() && plain.all(|tree| matches!(tree, TokenTree::Ident(_)) || is_mark(tree, ':'))
}

/// Parses `, NAME = const …, NAME = sym …`.
pub fn parse_named(mut trees: &[TokenTree], reports: &mut Reports) -> Option<Vec<Operand>> {
    let mut operands: Vec<Operand> = Vec::new();
    while let [comma, rest @ ..] = trees {
        if !is_mark(comma, ',') {
            reports.error(comma.span(), "expected `,` and operands after the string, or nothing");
            return None;
        }
        let (argument, others) = rest.split_at(argument_length(rest));
        trees = others;
        if argument.is_empty() && others.is_empty() {
            break;
        }
        let head = flatten(&argument[..argument.len().min(3)]);
        let parts = match head.as_slice() {
            [TokenTree::Ident(name), equals, TokenTree::Ident(keyword)] if is_mark(equals, '=') => {
                OperandKind::from_keyword(&keyword.to_string()).zip(argument.get(3..)).map(|rest| (name, rest))
            }
            _ => None,
        };
        let Some((name, (kind, value))) = parts else {
            let place = argument.first().unwrap_or(comma).span();
            reports.error(place, "expected `NAME = const EXPRESSION` or `NAME = sym PATH`");
            return None;
        };
        if operands.iter().any(|operand| operand.name == Some(spelling(name))) {
            reports.error(name.span(), format!("there are two operands named `{name}`"));
            return None;
        }
        operands.push(Operand::new(kind, Some(name), without_parentheses(value), name.span(), reports));
    }
    Some(operands)
}

/// Lets `NAME = sym(path)` be written as among tokens.
fn without_parentheses(value: &[TokenTree]) -> TokenStream {
    match value {
        [TokenTree::Group(group)] if group.delimiter() == Delimiter::Parenthesis => group.stream(),
        _ => value.iter().cloned().collect(),
    }
}

/// The number of trees before the first comma that is not among generic arguments, as in `size_of::<Map<K, V>>()`.
fn argument_length(trees: &[TokenTree]) -> usize {
    let mut depth = 0;
    for (index, tree) in trees.iter().enumerate() {
        let follows = |character| index > 0 && is_mark(&trees[index - 1], character);
        // After a value, `<` compares or shifts. The value starts at index 3, after `NAME = const`.
        let opens = depth > 0 || index == 3 || [':', '+', '-', '*', '/', '|', '&'].into_iter().any(follows);
        match tree {
            _ if is_mark(tree, ',') && depth == 0 => return index,
            _ if is_mark(tree, '<') && opens => depth += 1,
            _ if is_mark(tree, '>') && depth > 0 && !follows('-') => depth -= 1,
            _ => {}
        }
    }
    trees.len()
}
