//! The `#[cfg(…)]` attributes of a call, which rustc answers one at a time.

use proc_macro2::{TokenStream, TokenTree};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, Token};

pub struct Conditions {
    answers: Vec<bool>,
    /// Each predicate so far, once, with its spelling.
    asked: Vec<(String, TokenStream)>,
}

impl Conditions {
    /// `answers` are those for the first predicates, in the order that reading meets them.
    pub fn new(answers: &[bool]) -> Self {
        Conditions { answers: answers.to_vec(), asked: Vec::new() }
    }

    /// The first predicate that has no answer yet. If there is one, what was read does not count.
    pub fn unanswered(&self) -> Option<&TokenStream> {
        self.asked.get(self.answers.len()).map(|(_, predicate)| predicate)
    }

    /// Whether an attribute in assembly lets what follows it stay.
    pub fn holds(&mut self, attribute: &Meta) -> syn::Result<bool> {
        self.test(attribute, |other| {
            Err(syn::Error::new_spanned(other.path(), "only `#[cfg(…)]` can stand in assembly"))
        })
    }

    /// Whether rustc keeps the Rust that has these attributes. It reports itself what is wrong with them.
    pub fn keeps(&mut self, attributes: &[Attribute]) -> bool {
        attributes.iter().all(|attribute| self.test(&attribute.meta, |_| Ok(true)).unwrap_or(true))
    }

    /// `other` judges an attribute that is no condition.
    fn test(&mut self, attribute: &Meta, other: fn(&Meta) -> syn::Result<bool>) -> syn::Result<bool> {
        match attribute {
            Meta::List(list) if list.path.is_ident("cfg") => Ok(self.answer(&list.tokens)),
            Meta::List(list) if list.path.is_ident("cfg_attr") => {
                let (predicate, attributes) = list.parse_args_with(parse_cfg_attr)?;
                let applies = self.answer(&predicate);
                attributes.iter().try_fold(true, |so_far, inner| Ok(so_far && (!applies || self.test(inner, other)?)))
            }
            _ => other(attribute),
        }
    }

    fn answer(&mut self, predicate: &TokenStream) -> bool {
        let spelling = predicate.to_string();
        let index = self.asked.iter().position(|asked| asked.0 == spelling).unwrap_or_else(|| {
            self.asked.push((spelling, predicate.clone()));
            self.asked.len() - 1
        });
        self.answers.get(index) == Some(&true)
    }

    pub fn all_hold(&mut self, attributes: &[Attribute]) -> syn::Result<bool> {
        let mut attributes = attributes.iter().filter(|attribute| !attribute.path().is_ident("doc"));
        attributes.try_fold(true, |so_far, attribute| Ok(so_far && self.holds(&attribute.meta)?))
    }
}

/// A predicate is not always a `Meta`: it may be `true`.
fn parse_cfg_attr(stream: ParseStream<'_>) -> syn::Result<(TokenStream, Punctuated<Meta, Token![,]>)> {
    let mut predicate = TokenStream::new();
    while !stream.is_empty() && !stream.peek(Token![,]) {
        predicate.extend([stream.parse::<TokenTree>()?]);
    }
    stream.parse::<Token![,]>()?;
    Ok((predicate, Punctuated::parse_terminated(stream)?))
}
