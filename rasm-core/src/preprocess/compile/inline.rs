//! Puts the bodies of single-line macros in place of their names in an expression, as far as that is just what
//! expanding it would do. Each name that the result rests on is watched.

use super::atom::{Atom, Element};
use crate::context::Context;
use crate::lex::{Kind, Name};
use crate::preprocess::table::{Lookup, MacroTable, SingleId, SingleKind};
use crate::preprocess::token::Lexeme;

/// Macros within macros, beyond which an expression is interpreted.
const DEEPEST: usize = 8;

pub(super) struct Inliner<'i, 'c> {
    macros: &'i mut MacroTable,
    cx: &'i mut Context<'c>,
    /// The macros whose bodies or arguments are being inlined.
    open: Vec<SingleId>,
    /// How many more elements may be looked at.
    fuel: usize,
}

impl<'i, 'c> Inliner<'i, 'c> {
    pub fn new(macros: &'i mut MacroTable, cx: &'i mut Context<'c>) -> Self {
        Inliner { macros, cx, open: Vec::new(), fuel: 8 * Element::MOST }
    }

    /// The elements with no macro left in them but those that stand for one token or a number, and with no `%+`.
    pub fn flatten(mut self, elements: &[Element]) -> Option<Vec<Element>> {
        let inlined = self.inline(elements).filter(|inlined| inlined.len() <= Element::MOST)?;
        let is_paste = |element: &Element| *element == Element::Punctuation(Kind::Paste);
        let mut flat = Vec::new();
        for run in inlined.chunk_by(|left, right| is_paste(left) != is_paste(right)) {
            match run {
                [only] => flat.push(only.clone()),
                _ if run.len() % 2 == 0 => return None,
                _ => flat.push(Element::Atom(self.paste(run)?)),
            }
        }
        Some(flat)
    }

    /// The atom for atoms with `%+` between them.
    fn paste(&mut self, run: &[Element]) -> Option<Atom> {
        let atom = |element: &Element| if let Element::Atom(atom) = element { Some(atom.clone()) } else { None };
        let parts: Vec<Atom> = run.iter().step_by(2).map(atom).collect::<Option<_>>()?;
        // Names that are no macros are pasted once and for all.
        let fixed: Option<Vec<Name>> = parts.iter().map(|part| self.undefined_name(part)).collect();
        let Some(fixed) = fixed else { return Atom::from_parts(parts) };
        let text: Vec<u8> = fixed.iter().flat_map(|&name| self.cx.names.text(name)).copied().collect();
        Some(Atom::Literal(Lexeme::identifier(self.cx.names.intern(&text))))
    }

    fn undefined_name(&mut self, atom: &Atom) -> Option<Name> {
        let &Atom::Literal(Lexeme { kind: Kind::Identifier, name }) = atom else { return None };
        (self.macros.look_up(name, self.cx) == Lookup::Undefined).then(|| self.macros.watch(name, self.cx))??;
        Some(name)
    }

    fn inline(&mut self, mut elements: &[Element]) -> Option<Vec<Element>> {
        let mut inlined = Vec::new();
        while let [element, rest @ ..] = elements {
            self.fuel = self.fuel.checked_sub(1)?;
            elements = rest;
            match *element {
                Element::Atom(Atom::Literal(Lexeme { kind: Kind::Identifier, name }))
                    if matches!(self.macros.look_up(name, self.cx), Lookup::Callable | Lookup::Other)
                        && !self.macros.is_number(name, self.cx) =>
                {
                    inlined.append(&mut self.call(name, &mut elements)?);
                }
                _ => inlined.push(element.clone()),
            }
        }
        Some(inlined)
    }

    /// What the macro `name` stands for. Its arguments come off `rest`.
    fn call(&mut self, name: Name, rest: &mut &[Element]) -> Option<Vec<Element>> {
        let id = self.macros.newest_single(name, self.cx)?;
        let single = self.macros.single(id);
        let (header, body) = (single.header().clone(), single.body());
        let is_simple = matches!(header.kind, SingleKind::Text)
            && (1..=Element::MOST).contains(&body.len())
            && header.parameters().iter().all(|it| !it.converts() && !it.is_greedy && !it.is_raw);
        if !is_simple || self.open.contains(&id) || self.open.len() == DEEPEST {
            return None;
        }
        let body = body.to_vec();
        self.macros.watch(name, self.cx)?;
        self.open.push(id);
        let arguments = if header.needs_parentheses() { self.arguments(rest)? } else { Vec::new() };
        // An argument that goes unused could still be more than one at run time.
        let is_used = |index| body.iter().any(|token| token.kind == Kind::Placeholder && token.parameter() == index);
        if arguments.len() != header.parameters().len() || !(0..arguments.len()).all(is_used) {
            return None;
        }
        let mut elements = Vec::new();
        for token in body {
            match token.kind {
                Kind::Placeholder => elements.extend_from_slice(&arguments[token.parameter()]),
                Kind::Identifier | Kind::Integer | Kind::String | Kind::ContextLocal => {
                    elements.push(Element::Atom(Atom::of(token, &self.cx.names)?));
                }
                kind => elements.push(Element::punctuation(kind)?),
            }
        }
        let inlined = self.inline(&elements);
        self.open.pop();
        inlined
    }

    /// Takes a list in parentheses off `rest`. Within a body, NASM expands the arguments before it looks for them, and
    /// on a line afterwards. So each must still be one whole argument once it is expanded.
    fn arguments(&mut self, rest: &mut &[Element]) -> Option<Vec<Vec<Element>>> {
        let mut arguments = Vec::new();
        let mut separator = Kind::OpenParen;
        while let [Element::Punctuation(kind), after @ ..] = *rest {
            if *kind == Kind::CloseParen && !arguments.is_empty() {
                *rest = after;
                return Some(arguments);
            }
            let (written, after) = after.split_at(argument_length(after).filter(|_| *kind == separator)?);
            let argument = self.inline(written)?;
            arguments.push((argument_length(&argument)? == argument.len()).then_some(argument)?);
            (*rest, separator) = (after, Kind::Comma);
        }
        None
    }
}

/// How many elements come before the first comma or closing parenthesis that is not nested, if any do, and they leave no
/// parenthesis open.
fn argument_length(elements: &[Element]) -> Option<usize> {
    let mut depth = 0;
    let end = elements.iter().position(|element| {
        match element {
            Element::Punctuation(Kind::Comma | Kind::CloseParen) if depth == 0 => return true,
            Element::Punctuation(Kind::OpenParen) => depth += 1,
            Element::Punctuation(Kind::CloseParen) => depth -= 1,
            _ => {}
        }
        false
    });
    Some(end.unwrap_or(elements.len())).filter(|&length| length > 0 && depth == 0)
}
