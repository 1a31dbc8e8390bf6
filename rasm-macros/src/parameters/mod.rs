//! Lets the body of an `x86_fn!` call a parameter by its name.
//!
//! A macro sees only how a type is spelled. So it goes by the spellings that it knows, and has rustc confirm their sizes.

mod convention;
mod shape;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use rasm_core::Options;
use rasm_core::embed::{Depths, Function, is_reserved};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{FnArg, Pat, ReturnType, Signature, Type};

use self::convention::Place;
use self::shape::Shape;
use crate::expand::located_at;
use crate::input::may_be_generic;
use crate::target::Target;

struct Parameter<'a> {
    name: Option<String>,
    written_type: &'a Type,
    shape: Option<Shape>,
    /// Where it arrives, or why that cannot be told.
    place: Result<Place, String>,
    is_named_in_body: bool,
}

pub struct Parameters<'a> {
    all: Vec<Parameter<'a>>,
    /// Whether a parameter's place depends on the types of those before it.
    is_cumulative: bool,
    function: Option<Function>,
}

pub fn never_returns(signature: &Signature) -> bool {
    matches!(&signature.output, ReturnType::Type(_, returned) if matches!(**returned, Type::Never(_)))
}

impl<'a> Parameters<'a> {
    pub fn none() -> Self {
        Parameters { all: Vec::new(), is_cumulative: false, function: None }
    }

    pub fn new(signature: &'a Signature, target: Target) -> Self {
        let written = signature.inputs.iter().map(|input| match input {
            FnArg::Receiver(receiver) => (Some("self".into()), &*receiver.ty),
            FnArg::Typed(typed) => match &*typed.pat {
                Pat::Ident(binding) => (Some(binding.ident.unraw().to_string()), &*typed.ty),
                _ => (None, &*typed.ty),
            },
        });
        let (names, types): (Vec<_>, Vec<_>) = written.unzip();
        let (places, is_cumulative) = convention::places(signature, &types, target);
        let parameter = |((name, written_type), place)| Parameter {
            name,
            shape: Shape::of(written_type, target),
            written_type,
            place,
            is_named_in_body: false,
        };
        let function = Some(Function {
            name: signature.ident.unraw().to_string(),
            convention: convention::duties(signature, target),
            never_returns: never_returns(signature),
        });
        Parameters { all: names.into_iter().zip(types).zip(places).map(parameter).collect(), is_cumulative, function }
    }

    /// Tells the assembler what it needs to follow the function's frame.
    pub fn describe(&self, options: &mut Options) {
        if let Some(function) = &self.function {
            options.function(function.clone()).stack_depths(Depths::new());
        }
    }

    /// Defines those that the body left `undefined`, and tells whether there were any.
    pub fn define(&mut self, undefined: &[String], options: &mut Options) -> bool {
        let mut has_defined = false;
        for parameter in self.all.iter_mut().filter(|parameter| !parameter.is_named_in_body) {
            if let (Some(name), Ok(place)) = (&parameter.name, &parameter.place)
                && undefined.contains(name)
            {
                options.define(name.as_str(), place.to_string());
                (parameter.is_named_in_body, has_defined) = (true, true);
            }
        }
        has_defined
    }

    /// A better cause and help, if the assembler's `message` is about a parameter whose place is unknown.
    pub fn explain(&self, message: &str) -> Option<(String, String)> {
        self.all.iter().find_map(|parameter| {
            let (name, reason) = (parameter.name.as_ref()?, parameter.place.as_ref().err()?);
            (message == format!("`{name}` is not defined")).then(|| {
                let help = "name its register or stack slot instead, or spell the types as primitives and pointers";
                (format!("where `{name}` arrives cannot be told from the signature: {reason}"), help.into())
            })
        })
    }

    /// Help for a line that fails, if it has the name of a parameter that is one of NASM's own words.
    pub fn advise_on(&self, line: &str) -> Option<String> {
        let words = || line.split(|character: char| !character.is_alphanumeric() && character != '_');
        let misread = self.all.iter().find_map(|parameter| {
            let name = parameter.name.as_ref().filter(|name| is_reserved(name) && words().any(|word| word == *name))?;
            // A parameter may be named after its own register.
            parameter.place.as_ref().is_ok_and(|place| place.to_string() != *name).then_some(name)
        })?;
        Some(format!("`{misread}` is a word of NASM's, so it does not stand for the parameter; rename the parameter"))
    }

    /// Statements that hold the types to the sizes that their spellings promised.
    pub fn assertions(&self) -> TokenStream {
        let last = self.all.iter().rposition(|parameter| parameter.is_named_in_body).map_or(0, |last| last + 1);
        let relied_on = self.all[..last].iter().filter(|parameter| self.is_cumulative || parameter.is_named_in_body);
        let assertions = relied_on.filter_map(|parameter| {
            let (shape, written) = (parameter.shape?, shape::without_lifetimes(parameter.written_type)?);
            let (span, size) = (located_at(parameter.written_type.span()), usize::from(shape.size()));
            let message =
                format!("rasm took this type for one of {size} bytes, so it cannot tell where the parameters arrive");
            let needs_sse = (!matches!(shape, Shape::Integer(_))
                && parameter.place.as_ref().is_ok_and(Place::is_register))
            .then(|| {
                let message = "this target has no SSE, so rasm cannot tell where this parameter arrives";
                quote_spanned!(span=> ::core::assert!(::core::cfg!(target_feature = "sse"), #message);)
            });
            let checks = quote_spanned! {span=>
                ::core::assert!(::core::mem::size_of::<#written>() == #size, #message);
                #needs_sse
            };
            Some(if may_be_generic(&written, span) { checks } else { quote!(const _: () = { #checks };) })
        });
        assertions.collect()
    }
}
