//! Lets the body of an `x86_fn!` call a parameter by its name.
//!
//! A macro sees only how a type is spelled. So it goes by the spellings that it knows, and has rustc confirm their sizes.

mod convention;
mod shape;

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use rasm_core::Options;
use rasm_core::embed::{Depths, Function, is_reserved};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{FnArg, Pat, ReturnType, Signature, Type};

use self::convention::Place;
use self::shape::Shape;
use crate::expand::located_at;
use crate::input::{Header, Line, Source, may_be_generic};
use crate::report::Reports;
use crate::target::Target;

struct Parameter<'a> {
    name: Option<String>,
    span: Span,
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
    /// The type of the result, if it was taken to need no hidden parameter.
    result: Option<(&'a Type, Shape)>,
    function: Option<Function>,
}

pub fn never_returns(signature: &Signature) -> bool {
    matches!(&signature.output, ReturnType::Type(_, returned) if matches!(**returned, Type::Never(_)))
}

impl<'a> Parameters<'a> {
    pub fn none() -> Self {
        Parameters { all: Vec::new(), is_cumulative: false, result: None, function: None }
    }

    pub fn new(header: &'a Header, target: Target) -> Self {
        let signature = &header.signature;
        let written = header.parameters().map(|input| match input {
            FnArg::Receiver(receiver) => ((Some("self".into()), input.span()), &*receiver.ty),
            FnArg::Typed(typed) => match &*typed.pat {
                Pat::Ident(binding) => ((Some(binding.ident.unraw().to_string()), binding.ident.span()), &*typed.ty),
                _ => ((None, input.span()), &*typed.ty),
            },
        });
        let (names, types): (Vec<_>, Vec<_>) = written.unzip();
        let mut places = convention::places(signature, &types, target);
        // A `macro_rules!` can give two parameters one spelling, and assembly has no hygiene.
        for ((name, _), place) in names.iter().zip(&mut places) {
            if names.iter().filter(|other| other.0 == *name).count() > 1 {
                *place = Err("another parameter has this name too".into());
            }
        }
        let parameter = |(((name, span), written_type), place)| Parameter {
            name,
            span,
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
        let result = match &signature.output {
            ReturnType::Type(_, written) => Shape::of(written, target).map(|shape| (&**written, shape)),
            ReturnType::Default => None,
        };
        let all = names.into_iter().zip(types).zip(places).map(parameter).collect();
        Parameters { all, is_cumulative: convention::is_cumulative(signature, target), result, function }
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
                options.define(name.as_str(), place.definition());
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

    /// Help for a line that fails, on what the names of parameters stand for in it.
    pub fn advise_on(&self, line: &Line) -> Vec<String> {
        let advise = |parameter: &Parameter<'_>| {
            let (name, place) =
                (parameter.name.as_ref().filter(|name| line.has(name))?, parameter.place.as_ref().ok()?);
            if parameter.is_hidden() {
                return Some(format!("{}; rename the parameter", hidden(name)));
            }
            let is_keyword = line.words().next() == Some(name) || line.code.contains(&format!("{{{name}}}"));
            let remedy = if is_keyword { " all through this body; rename the parameter" } else { "" };
            parameter.is_named_in_body.then(|| format!("the parameter `{name}` is `{place}`{remedy}"))
        };
        self.all.iter().filter_map(advise).collect()
    }

    /// Warns where the body has a parameter's name as a word of NASM's, and no other way to the parameter.
    pub fn warn_of_hidden(&self, source: &Source, reports: &mut Reports) {
        for parameter in self.all.iter().filter(|parameter| parameter.is_hidden()) {
            let (Some(name), Ok(place), Some(body)) = (&parameter.name, &parameter.place, source.parts.last()) else {
                continue;
            };
            let reaches = |line: Line| line.words().any(|word| place.is_reached_by(&word.to_ascii_lowercase()));
            if body.lines().any(|line| line.has(name)) && !source.parts.iter().any(|part| part.lines().any(reaches)) {
                let message = format!("{}, which is `{place}`\n= help: rename the parameter", hidden(name));
                reports.warning(parameter.span, message);
            }
        }
    }

    /// Statements that hold the types to the sizes that their spellings promised.
    pub fn assertions(&self) -> TokenStream {
        let Some(last) = self.all.iter().rposition(|parameter| parameter.is_named_in_body) else {
            return TokenStream::new();
        };
        let relied_on = self.all[..=last].iter().filter(|parameter| self.is_cumulative || parameter.is_named_in_body);
        let parameters = relied_on.filter_map(|parameter| {
            let shape = parameter.shape?;
            let needs_sse =
                !matches!(shape, Shape::Integer(_)) && parameter.place.as_ref().is_ok_and(Place::is_register);
            assertion(parameter.written_type, shape, needs_sse)
        });
        parameters.chain(self.result.and_then(|(written, shape)| assertion(written, shape, false))).collect()
    }
}

impl Parameter<'_> {
    /// Whether its name is a word of NASM's, other than its own register's.
    fn is_hidden(&self) -> bool {
        let (Some(name), Ok(place)) = (&self.name, &self.place) else { return false };
        is_reserved(name) && !(place.is_register() && place.is_reached_by(name))
    }
}

fn hidden(name: &str) -> String {
    format!("`{name}` is a word of NASM's, so it does not stand for the parameter")
}

fn assertion(written_type: &Type, shape: Shape, needs_sse: bool) -> Option<TokenStream> {
    let (span, written) = (located_at(written_type.span()), shape::without_lifetimes(written_type)?);
    let size = usize::from(shape.size());
    let message = format!("rasm took this type for one of {size} bytes, so it cannot tell where the parameters arrive");
    let has_sse = needs_sse.then(|| {
        let message = "this target has no SSE, so rasm cannot tell where this parameter arrives";
        quote_spanned!(span=> ::core::assert!(::core::cfg!(target_feature = "sse"), #message);)
    });
    let checks = quote_spanned! {span=>
        ::core::assert!(::core::mem::size_of::<#written>() == #size, #message);
        #has_sse
    };
    Some(if may_be_generic(&written, span) { checks } else { quote!(const _: () = { #checks };) })
}
