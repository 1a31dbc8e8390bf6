//! The input of `x86_fn!`: functions, and before them assembly that they share.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, Error, FnArg, LitStr, PatType, Receiver, Signature, Token, Visibility};

use super::{Conditions, Context, Source, flatten};
use crate::report::Reports;

const EXPECTED_FUNCTION: &str = "expected a function, such as `unsafe extern \"sysv64\" fn zero() -> u32 { … }`";

pub struct Block {
    pub functions: Vec<Function>,
    /// All that the functions share, by itself.
    pub shared: Source,
    /// What is wrong outside the functions' bodies.
    pub reports: Reports,
}

pub struct Function {
    pub header: Header,
    pub source: Option<Source>,
    /// What is wrong with its body.
    pub reports: Reports,
}

pub struct Header {
    pub attributes: Vec<Attribute>,
    visibility: Visibility,
    pub signature: Signature,
    /// Whether it came with `#[unsafe(naked)]`, by which its author vouches for the body.
    is_marked_naked: bool,
    /// The positions of the parameters that a `#[cfg(…)]` leaves out.
    absent: Vec<usize>,
}

impl Parse for Header {
    fn parse(stream: ParseStream<'_>) -> syn::Result<Self> {
        let is_naked = |attribute: &Attribute| {
            attribute.path().is_ident("unsafe") && attribute.parse_args::<Ident>().is_ok_and(|word| word == "naked")
        };
        let (marks, attributes): (Vec<_>, _) = stream.call(Attribute::parse_outer)?.into_iter().partition(is_naked);
        Ok(Header {
            attributes,
            visibility: stream.parse()?,
            signature: stream.parse()?,
            is_marked_naked: !marks.is_empty(),
            absent: Vec::new(),
        })
    }
}

impl ToTokens for Header {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Header { attributes, visibility, signature, .. } = self;
        tokens.extend(quote!(#(#attributes)* #visibility #signature));
    }
}

impl Header {
    /// The parameters that the function has on this target.
    pub fn parameters(&self) -> impl Iterator<Item = &FnArg> {
        let written = self.signature.inputs.iter().enumerate();
        written.filter(|(position, _)| !self.absent.contains(position)).map(|(_, parameter)| parameter)
    }

    fn find_absent(&mut self, conditions: &mut Conditions) {
        for (position, parameter) in self.signature.inputs.iter().enumerate() {
            let (FnArg::Receiver(Receiver { attrs, .. }) | FnArg::Typed(PatType { attrs, .. })) = parameter;
            self.absent.extend((!conditions.keeps(attrs)).then_some(position));
        }
    }

    fn check(&self) -> syn::Result<()> {
        let Signature { ident: name, unsafety, abi, .. } = &self.signature;
        let (word, reason) = match (unsafety, abi) {
            (None, _) if !self.is_marked_naked => (
                "unsafe",
                "Rust cannot check what assembly does\n= help: `#[unsafe(naked)]` vouches for a safe function",
            ),
            (_, None) => ("extern", "Rust's own calling convention is not fixed; name one, as in `extern \"sysv64\"`"),
            _ => return Ok(()),
        };
        Err(Error::new(name.span(), format!("`{name}` must be `{word}`: {reason}")))
    }
}

enum Entry {
    Shared(Vec<TokenTree>),
    Function(Box<Header>, Group),
    /// A Rust item that is no function.
    Other(Span),
}

impl Block {
    pub fn read(input: TokenStream, conditions: &mut Conditions) -> Block {
        let (mut reports, mut functions) = (Reports::default(), Vec::new());
        let mut shared = Vec::new();
        for entry in reports.check(entries.parse2(input)).unwrap_or_default() {
            match entry {
                Entry::Shared(trees) => shared.push(trees),
                Entry::Other(start) => reports.error(start, EXPECTED_FUNCTION),
                Entry::Function(header, body) => {
                    if reports.check(header.check()).is_some() {
                        functions.push(Function::read(*header, &body, &shared, conditions));
                    }
                }
            }
        }
        let shared = read_shared(&shared, &mut Context { conditions, reports: &mut reports });
        Block { functions, shared, reports }
    }
}

impl Function {
    fn read(mut header: Header, body: &Group, shared: &[Vec<TokenTree>], conditions: &mut Conditions) -> Function {
        header.find_absent(conditions);
        // What is wrong with the shared parts is the block's to report.
        let shared = read_shared(shared, &mut Context { conditions, reports: &mut Reports::default() });
        let mut reports = Reports::default();
        let source = shared.read(body.stream(), Some(body.span()), &mut Context { conditions, reports: &mut reports });
        Function { header, source, reports }
    }
}

fn read_shared(parts: &[Vec<TokenTree>], context: &mut Context<'_>) -> Source {
    let mut source = Source::default();
    for (trees, number) in parts.iter().zip(1..) {
        source.add_tokens(trees, None, format!("<x86_fn! part {number}>").into(), context);
    }
    source
}

fn entries(stream: ParseStream<'_>) -> syn::Result<Vec<Entry>> {
    let mut entries = Vec::new();
    while !stream.is_empty() {
        if starts_function(stream) {
            entries.push(Entry::Function(stream.parse()?, body(stream)?));
        } else if !matches!(entries.last(), Some(Entry::Shared(_))) && starts_other_item(stream) {
            entries.push(Entry::Other(stream.span()));
            stream.parse::<syn::Item>()?;
        } else if let Some(Entry::Shared(trees)) = entries.last_mut() {
            trees.push(stream.parse()?);
        } else {
            entries.push(Entry::Shared(Vec::new()));
        }
    }
    Ok(entries)
}

fn starts_function(stream: ParseStream<'_>) -> bool {
    let ahead = stream.fork();
    let qualifiers = || -> syn::Result<()> {
        ahead.call(Attribute::parse_outer)?;
        ahead.parse::<Visibility>()?;
        ahead.parse::<Option<Token![const]>>()?;
        ahead.parse::<Option<Token![async]>>()?;
        ahead.parse::<Option<Token![unsafe]>>()?;
        ahead.parse::<Option<Token![extern]>>()?;
        ahead.parse::<Option<LitStr>>().map(drop)
    };
    qualifiers().is_ok() && ahead.peek(Token![fn]) && ahead.peek2(Ident::peek_any)
}

fn starts_other_item(stream: ParseStream<'_>) -> bool {
    stream.fork().parse::<syn::Item>().is_ok()
}

fn body(stream: ParseStream<'_>) -> syn::Result<Group> {
    let start = stream.span();
    match &flatten(stream.parse::<Option<TokenTree>>()?)[..] {
        [TokenTree::Group(body)] if body.delimiter() == Delimiter::Brace => Ok(body.clone()),
        _ => Err(Error::new(start, "expected the function's body, in braces")),
    }
}
