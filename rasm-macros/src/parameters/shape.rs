//! What a type's spelling says about how it is passed.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::ToTokens;
use rasm_core::embed::Container;
use syn::{GenericArgument, PathArguments, PathSegment, Type};

use crate::target::Target;

/// A kind of value, with its size in bytes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Shape {
    /// Also a pointer.
    Integer(u8),
    Float(u8),
    Vector(u8),
}

impl Shape {
    pub fn size(self) -> u8 {
        let (Shape::Integer(size) | Shape::Float(size) | Shape::Vector(size)) = self;
        size
    }

    pub fn of(written: &Type, target: Target) -> Option<Shape> {
        let pointer = Shape::Integer(target.pointer_size());
        match written {
            Type::Group(group) => Shape::of(&group.elem, target),
            Type::Paren(inner) => Shape::of(&inner.elem, target),
            Type::BareFn(_) => Some(pointer),
            Type::Ptr(to) => may_be_thin(&to.elem).then_some(pointer),
            Type::Reference(to) => may_be_thin(&to.elem).then_some(pointer),
            Type::Path(path) if path.qself.is_none() => Shape::named(path.path.segments.last()?, target),
            _ => None,
        }
    }

    fn named(segment: &PathSegment, target: Target) -> Option<Shape> {
        let pointer = Shape::Integer(target.pointer_size());
        let name = segment.ident.to_string();
        let name = name.strip_prefix("NonZero").filter(|rest| !rest.is_empty()).map_or(name.clone(), str::to_lowercase);
        Some(match (name.as_str(), argument_of(segment)) {
            ("u8" | "i8" | "bool" | "c_char" | "c_schar" | "c_uchar", None) => Shape::Integer(1),
            ("u16" | "i16" | "c_short" | "c_ushort", None) => Shape::Integer(2),
            ("u32" | "i32" | "char" | "c_int" | "c_uint", None) => Shape::Integer(4),
            ("c_long" | "c_ulong", None) if target.container == Container::Coff => Shape::Integer(4),
            ("u64" | "i64" | "c_longlong" | "c_ulonglong", None) => Shape::Integer(8),
            ("usize" | "isize" | "size_t" | "ssize_t" | "c_long" | "c_ulong", None) => pointer,
            ("f32" | "c_float", None) => Shape::Float(4),
            ("f64" | "c_double", None) => Shape::Float(8),
            ("__m128" | "__m128d" | "__m128i" | "__m128h" | "__m128bh", None) => Shape::Vector(16),
            ("__m256" | "__m256d" | "__m256i" | "__m256h" | "__m256bh", None) => Shape::Vector(32),
            ("__m512" | "__m512d" | "__m512i" | "__m512h" | "__m512bh", None) => Shape::Vector(64),
            ("NonNull" | "Box", Some(to)) if may_be_thin(to) => pointer,
            ("NonZero", Some(inner)) => Shape::of(inner, target)?,
            ("Option", Some(inner)) if is_never_zero(inner) => Shape::of(inner, target)?,
            _ => return None,
        })
    }
}

fn argument_of(segment: &PathSegment) -> Option<&Type> {
    let PathArguments::AngleBracketed(arguments) = &segment.arguments else { return None };
    let GenericArgument::Type(argument) = arguments.args.first()? else { return None };
    Some(argument)
}

/// Whether a pointer to the type may be one word. A path can still name a slice, which its size then shows.
fn may_be_thin(pointee: &Type) -> bool {
    match pointee {
        Type::Group(group) => may_be_thin(&group.elem),
        Type::Paren(inner) => may_be_thin(&inner.elem),
        Type::Slice(_) | Type::TraitObject(_) => false,
        Type::Path(path) => !path.path.is_ident("str"),
        _ => true,
    }
}

fn is_never_zero(written: &Type) -> bool {
    match written {
        Type::Group(group) => is_never_zero(&group.elem),
        Type::Reference(_) | Type::BareFn(_) => true,
        Type::Path(path) => path.path.segments.last().is_some_and(|last| {
            ["NonNull", "NonZero", "Box"].iter().any(|name| last.ident.to_string().starts_with(name))
        }),
        _ => false,
    }
}

/// The type as a constant can name it, or `None` if it has an `impl Trait` or is a function pointer, which needs no check.
pub fn without_lifetimes(written: &Type) -> Option<TokenStream> {
    fn erase(tokens: TokenStream) -> Option<TokenStream> {
        let mut follows_tick = false;
        let erased = tokens.into_iter().map(|tree| {
            let is_lifetime =
                std::mem::replace(&mut follows_tick, matches!(&tree, TokenTree::Punct(it) if it.as_char() == '\''));
            Some(match tree {
                TokenTree::Ident(word) if word == "impl" || word == "fn" || word == "for" => return None,
                TokenTree::Ident(word) if is_lifetime => Ident::new("_", word.span()).into(),
                TokenTree::Group(group) => Group::new(group.delimiter(), erase(group.stream())?).into(),
                other => other,
            })
        });
        erased.collect()
    }
    erase(written.to_token_stream())
}
