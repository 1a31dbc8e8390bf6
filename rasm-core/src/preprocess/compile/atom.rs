//! The parts of a stored line that usually come to one token.

use crate::lex::{Kind, Name, Names, Token};
use crate::preprocess::kinds::Kinds;
use crate::preprocess::token::Lexeme;

/// No real name has more parts.
const MOST_PARTS: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::preprocess) enum Atom {
    /// A name, an integer or a string.
    Literal(Lexeme),
    Argument(u32),
    /// `%0`
    ArgumentCount,
    /// `%%name`
    CallLocal(Name),
    /// `%$name`
    ContextLocal(Name),
    /// Parts that touch, as in `sizeof%1`. They are joined, and then expanded.
    Glued(Box<[Atom]>),
    /// Parts with `%+` between them. They are expanded, joined, and expanded again.
    Pasted(Box<[Atom]>),
}

/// A part of an expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::preprocess) enum Element {
    Atom(Atom),
    /// An operator, a parenthesis, a comma or `%+`.
    Punctuation(Kind),
}

impl Atom {
    pub fn of(token: Token, names: &Names) -> Option<Atom> {
        Some(match token.kind {
            Kind::Identifier | Kind::Integer | Kind::String => Atom::Literal(Lexeme::of(token)),
            Kind::Argument => Atom::Argument(token.argument() as u32),
            Kind::Parameter if names.text(token.name) == b"%0" => Atom::ArgumentCount,
            Kind::MacroLocal => Atom::CallLocal(token.name),
            Kind::ContextLocal => Atom::ContextLocal(token.name),
            _ => return None,
        })
    }

    /// The atom that `tokens` start with, and what follows it.
    pub fn leading<'t>(tokens: &'t [Token], names: &Names) -> Option<(Atom, &'t [Token])> {
        let first = Atom::of(*tokens.first()?, names)?;
        let touching = tokens[1..].iter().take_while(|token| !token.spaced).map_while(|&token| Atom::of(token, names));
        let mut touching = touching.peekable();
        if touching.peek().is_none() {
            return Some((first, &tokens[1..]));
        }
        let parts: Box<[Atom]> = std::iter::once(first).chain(touching).collect();
        let rest = &tokens[parts.len()..];
        (parts.len() <= MOST_PARTS && parts.iter().all(Atom::is_verbatim)).then_some((Atom::Glued(parts), rest))
    }

    /// The atom that is all of `tokens`.
    pub fn whole(tokens: &[Token], names: &Names) -> Option<Atom> {
        Atom::leading(tokens, names).filter(|(_, rest)| rest.is_empty()).map(|(atom, _)| atom)
    }

    /// The same, where the tokens are expanded, so that `%+` counts.
    pub fn pasted(tokens: &[Token], names: &Names) -> Option<Atom> {
        let parts = tokens.split(|token| token.kind == Kind::Paste).map(|part| Atom::whole(part, names));
        Atom::from_parts(parts.collect::<Option<_>>()?)
    }

    /// The atom for parts that have `%+` between them.
    pub fn from_parts(mut parts: Vec<Atom>) -> Option<Atom> {
        match parts.len() {
            ..2 => parts.pop(),
            2..=MOST_PARTS => Some(Atom::Pasted(parts.into())),
            _ => None,
        }
    }

    /// Whether substitution leaves just the token that the atom spells. A `%$name` is kept as it is written.
    pub fn is_verbatim(&self) -> bool {
        !matches!(self, Atom::ContextLocal(_))
    }
}

impl Element {
    /// Longer expressions are interpreted. This also bounds the depth to which their compilation recurses.
    pub const MOST: usize = 160;

    pub fn punctuation(kind: Kind) -> Option<Element> {
        use Kind::*;
        const OTHERS: Kinds = Kinds::of(&[Float, Here, SectionStart, Question, OpenBrace, CloseBrace, Other]);
        (kind == Paste || !Kinds::OF_PREPROCESSOR.or(OTHERS).has(kind)).then_some(Element::Punctuation(kind))
    }

    pub fn all(mut tokens: &[Token], names: &Names) -> Option<Box<[Element]>> {
        let mut elements = Vec::new();
        while let Some(first) = tokens.first().filter(|_| tokens.len() <= Element::MOST) {
            let (element, rest) = match Atom::of(*first, names) {
                Some(_) => Atom::leading(tokens, names).map(|(atom, rest)| (Element::Atom(atom), rest))?,
                None => (Element::punctuation(first.kind)?, &tokens[1..]),
            };
            elements.push(element);
            tokens = rest;
        }
        tokens.is_empty().then(|| elements.into())
    }
}
