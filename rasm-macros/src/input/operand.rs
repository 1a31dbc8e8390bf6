//! Rust values in assembly. The assembler sees a `const` as a late number, and a `sym` as an `extern`.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::quote_spanned;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Expr, ExprPath, Lit, Token};

use super::file::File;
use super::{flatten, is_mark};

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
    pub span: Span,
}

const PLACEHOLDER_START: &str = "__?rust_operand_";
const PLACEHOLDER_END: &str = "?__";

impl Operand {
    /// Reads what stands between the parentheses of `const(…)` or `sym(…)`.
    pub fn new(kind: OperandKind, value: TokenStream, span: Span) -> syn::Result<Self> {
        let text = value.to_string().replace(" :: ", "::");
        let value = match kind {
            OperandKind::Const if value.is_empty() => {
                return Err(Error::new(span, "`const` takes an integer constant expression"));
            }
            OperandKind::Const => {
                syn::parse2::<Expr>(quote_spanned!(span=> (#value))).map(|_| with_visible_groups(value))?
            }
            OperandKind::Sym => syn::parse2::<ExprPath>(value.clone())
                .map(|_| flatten(value).into_iter().collect())
                .map_err(|_| Error::new(span, "`sym` takes the path of a function or a static"))?,
        };
        Ok(Operand { kind, name: None, value, text, span })
    }

    /// Parses `NAME = const …` or `NAME = sym …`.
    pub fn parse_named(stream: ParseStream<'_>) -> syn::Result<Self> {
        let (start, ahead) = (stream.span(), stream.fork());
        let head = || -> syn::Result<_> {
            let (name, _) = (stream.call(Ident::parse_any)?, stream.parse::<Token![=]>()?);
            Ok(OperandKind::from_keyword(&stream.call(Ident::parse_any)?.to_string()).map(|kind| (name, kind)))
        };
        let Ok(Some((name, kind))) = head() else {
            let help = advice_on_argument(&ahead).map(|help| format!("\n= help: {help}")).unwrap_or_default();
            return Err(Error::new(start, format!("expected `NAME = const EXPRESSION` or `NAME = sym PATH`{help}")));
        };
        let value = match &tokens_of::<Expr>(stream)?[..] {
            // `NAME = sym(path)` may be written as among tokens.
            [TokenTree::Group(group)] if group.delimiter() == Delimiter::Parenthesis => group.stream(),
            trees => trees.iter().cloned().collect(),
        };
        Ok(Operand { name: Some(name.unraw().to_string()), ..Operand::new(kind, value, name.span())? })
    }

    /// What the assembler calls the operand with this index.
    pub fn placeholder(index: usize) -> String {
        format!("{PLACEHOLDER_START}{index}{PLACEHOLDER_END}")
    }

    /// The index in a placeholder, around which a pragma may have put affixes.
    pub fn index_of(name: &[u8]) -> Option<usize> {
        str::from_utf8(name).ok()?.split_once(PLACEHOLDER_START)?.1.split_once(PLACEHOLDER_END)?.0.parse().ok()
    }

    /// What messages call the operand.
    pub fn describe(&self) -> String {
        match (&self.name, self.kind) {
            (Some(name), _) => name.clone(),
            (None, OperandKind::Const) => format!("const({})", self.text),
            (None, OperandKind::Sym) => format!("sym({})", self.text),
        }
    }

    /// Whether the value is made of numbers with no type, which Rust would take as `i32`.
    pub fn is_untyped(&self) -> bool {
        all_leaves(self.value.clone(), &mut |leaf| match leaf {
            TokenTree::Literal(literal) => matches!(Lit::new(literal), Lit::Int(number) if number.suffix().is_empty()),
            other => matches!(other, TokenTree::Punct(_)),
        })
    }

    pub fn may_be_generic(&self) -> bool {
        may_be_generic(&self.value, self.span)
    }

    /// Whether a `sym` has generic arguments or goes through a type, as no static's path does.
    pub fn names_function(&self) -> bool {
        let trees: Vec<TokenTree> = self.value.clone().into_iter().collect();
        let is_type = |tree: &TokenTree| tree.to_string().starts_with(char::is_uppercase);
        trees.iter().any(|tree| is_mark(tree, '<')) || trees.len() > 1 && is_type(&trees[0]) && self.may_be_generic()
    }
}

/// Whether `tokens`, which stand at `place`, may use `Self` or a generic parameter. No item in an expansion sees those.
pub fn may_be_generic(tokens: &TokenStream, place: Span) -> bool {
    let may_declare = |span, name: &str| File::of(span).is_none_or(|file| file.may_declare_generic(name));
    !all_leaves(tokens.clone(), &mut |leaf| match leaf {
        TokenTree::Ident(word) => {
            let name = word.to_string();
            name != "Self" && !may_declare(place, &name) && !may_declare(word.span(), &name)
        }
        _ => true,
    })
}

/// Advice for an argument that only Rust's own assembly macros take.
fn advice_on_argument(stream: ParseStream<'_>) -> Option<&'static str> {
    let mut word = stream.call(Ident::parse_any).ok()?;
    if stream.parse::<Token![=]>().is_ok() {
        word = stream.call(Ident::parse_any).ok()?;
    }
    Some(match word.to_string().as_str() {
        "const" | "sym" => "give the operand a name, and write that name in place of its `{}`",
        "options" => "leave `options` out: the source is always NASM's, and its braces are never placeholders",
        "in" | "out" | "inout" | "lateout" | "inlateout" | "label" | "clobber_abi" => {
            "only `asm!` runs inside a Rust function; pass values as the parameters of an `x86_fn!`"
        }
        _ => return None,
    })
}

/// Parses a `T`, and gives its tokens as they were. Printing it instead would lose the precedence of invisible groups.
fn tokens_of<T: Parse>(stream: ParseStream<'_>) -> syn::Result<Vec<TokenTree>> {
    let (mut cursor, mut trees) = (stream.cursor(), Vec::new());
    stream.parse::<T>()?;
    while cursor < stream.cursor()
        && let Some((tree, next)) = cursor.token_tree()
    {
        trees.push(tree);
        cursor = next;
    }
    Ok(trees)
}

fn all_leaves(tokens: TokenStream, test: &mut dyn FnMut(TokenTree) -> bool) -> bool {
    tokens.into_iter().all(|tree| match tree {
        TokenTree::Group(group) => all_leaves(group.stream(), test),
        leaf => test(leaf),
    })
}

/// rustc forgets the invisible group around a `macro_rules!` argument once a macro has looked at it, which would turn
/// `$sum * 2` into `a + b * 2`. Inner groups are passed on unopened, and keep theirs.
fn with_visible_groups(tokens: TokenStream) -> TokenStream {
    let trees: Vec<TokenTree> = tokens.into_iter().collect();
    let starts_path = |index: usize| trees.get(index + 1).is_some_and(|next| is_mark(next, ':'));
    let reveal = |(index, tree): (usize, &TokenTree)| match tree {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None && trees.len() > 1 && !starts_path(index) => {
            Group::new(Delimiter::Parenthesis, group.stream()).into()
        }
        _ => tree.clone(),
    };
    trees.iter().enumerate().map(reveal).collect()
}
