//! A stored line that is no directive, prepared so that one pass over it substitutes, pastes and expands.

use super::machine::Resolver;
use crate::context::Context;
use crate::lex::{Kind, Names, Token};
use crate::limits::Limit;
use crate::preprocess::arguments::Argument;
use crate::preprocess::buffer::Buffer;
use crate::preprocess::kinds::Kinds;
use crate::preprocess::line::Line;
use crate::preprocess::table::{Lookup, MacroTable};
use crate::preprocess::token::Lexeme;

/// The parts of a name such as `m%1`. Of the parameters, a template has only `%0`.
const WORDS: Kinds = Kinds::of(&[Kind::Identifier, Kind::Integer, Kind::Argument, Kind::Parameter, Kind::MacroLocal]);
/// These fuse with nothing but a float, whatever an argument beside them is.
const INERT: Kinds = {
    use Kind::*;
    Kinds::of(&[
        Comma,
        Colon,
        OpenParen,
        CloseParen,
        OpenBracket,
        CloseBracket,
        OpenBrace,
        CloseBrace,
        Plus,
        Minus,
        Star,
    ])
};

#[derive(Clone, Copy)]
pub(in crate::preprocess) struct LineTemplate {
    /// A bit for each token that is pasted to the next.
    glued: u64,
    /// Other tokens touch too, and may turn out to fuse.
    may_fuse: bool,
}

/// How far a line has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::preprocess) enum Stage {
    /// Nothing has been done.
    Stored,
    /// It is substituted, and perhaps its first macros are expanded.
    Substituted,
    Expanded,
}

impl LineTemplate {
    pub(super) fn of(tokens: &[Token], names: &Names) -> Option<LineTemplate> {
        let mut template = LineTemplate { glued: 0, may_fuse: false };
        for (index, token) in tokens.iter().enumerate() {
            let is_simple = match token.kind {
                Kind::Parameter => names.text(token.name) == b"%0",
                kind => WORDS.has(kind) || !Kinds::SUBSTITUTED.has(kind),
            };
            if !is_simple || index >= u64::BITS as usize {
                return None;
            }
            if let Some(left) = tokens[..index].last().filter(|_| !token.spaced) {
                if !WORDS.has(left.kind) || !WORDS.has(token.kind) {
                    template.may_fuse |= !INERT.has(left.kind) && !INERT.has(token.kind);
                } else if Kinds::SUBSTITUTED.has(left.kind) || Kinds::SUBSTITUTED.has(token.kind) {
                    template.glued |= 1 << (index - 1);
                } else {
                    // A standard macro wrote these, and each is expanded before they are pasted.
                    return None;
                }
            }
        }
        Some(template)
    }

    /// Replaces `line` with the template's `tokens`, as far as they can be taken here.
    #[inline(always)]
    pub(super) fn fill(self, tokens: &[Token], resolver: &mut Resolver<'_, '_>, line: &mut Line) -> Stage {
        let out = line.begin_raw();
        let mut filler = Filler { out, is_expanded: true, is_spaced: false, pastes_next: false, has_pasted: false };
        let is_whole = filler.run(self.glued, tokens, resolver) && (!filler.has_pasted || filler.rescan(resolver));
        let Filler { is_expanded, is_spaced: ends_in_space, .. } = filler;
        let arguments_may_fuse = matches!(&resolver.call, Some(call) if call.may_fuse());
        line.end_raw(!is_whole || is_expanded && !self.may_fuse && !arguments_may_fuse, ends_in_space);
        if !is_whole || line.may_fuse() || ends_in_space && !is_expanded {
            line.clear();
            Stage::Stored
        } else if is_expanded {
            Stage::Expanded
        } else {
            Stage::Substituted
        }
    }
}

struct Filler<'f> {
    out: &'f mut Buffer<Token>,
    /// Each token so far is a name that is no macro, or another token for the assembler that is no float.
    is_expanded: bool,
    /// White space comes before the next token.
    is_spaced: bool,
    /// A `%+` does.
    pastes_next: bool,
    /// There was a `%+`. After that the line must be expanded wholly, or not at all.
    has_pasted: bool,
}

impl Filler<'_> {
    /// Says whether it got to the end.
    #[inline(always)]
    fn run(&mut self, glued: u64, tokens: &[Token], resolver: &mut Resolver<'_, '_>) -> bool {
        let mut next = 0;
        while next < tokens.len() {
            let mut token = tokens[next];
            if glued >> next & 1 != 0 || matches!(token.kind, Kind::Parameter | Kind::MacroLocal) {
                let Some(name) = glue(glued, tokens, &mut next, resolver) else { return false };
                token = name;
            }
            next += 1;
            let start = self.out.len();
            match (token.kind, &resolver.call) {
                (Kind::Paste, _) if self.is_expanded && start > 0 => {
                    (self.pastes_next, self.has_pasted) = (true, true);
                    continue;
                }
                (Kind::Argument, None) => return false,
                (Kind::Argument, Some(call)) => {
                    let Argument { mut tokens, ends_in_space } = call.argument(token.argument());
                    if (start + tokens.len()) as u64 > resolver.cx.limits.get(Limit::MacroTokens) {
                        return false;
                    }
                    self.is_spaced |= token.spaced;
                    while let [token, rest @ ..] = tokens {
                        self.push(*token, resolver.macros, resolver.cx);
                        tokens = rest;
                    }
                    self.is_spaced |= ends_in_space;
                }
                _ => self.push(token, resolver.macros, resolver.cx),
            }
            if self.pastes_next && !self.paste(start, resolver) {
                return false;
            }
        }
        !self.pastes_next
    }

    #[inline]
    fn push(&mut self, mut token: Token, macros: &mut MacroTable, cx: &mut Context<'_>) {
        const UNUSUAL: Kinds = Kinds::OF_PREPROCESSOR.or(Kinds::of(&[Kind::Float]));
        token.spaced |= self.is_spaced;
        self.is_spaced = false;
        if let (Kind::Identifier, true) = (token.kind, self.is_expanded) {
            self.is_expanded = expand(&mut token, macros, cx);
        } else if UNUSUAL.has(token.kind) {
            self.is_expanded = false;
        }
        self.out.push(token);
    }

    /// Pastes the token at `index` onto the one before, if it is the last.
    fn paste(&mut self, index: usize, resolver: &mut Resolver<'_, '_>) -> bool {
        self.pastes_next = false;
        if self.out.len() != index + 1 {
            return false;
        }
        let (right, left) = (self.out.pop(), self.out.top());
        let Some(joined) = resolver.join(Lexeme::of(*left), Lexeme::of(right)) else { return false };
        *left = joined.in_place_of(*left);
        true
    }

    /// Expands what was pasted, and says whether the line is expanded then.
    fn rescan(&mut self, resolver: &mut Resolver<'_, '_>) -> bool {
        let mut index = 0;
        while self.is_expanded && index < self.out.len() {
            let token = &mut self.out[index];
            self.is_expanded = match token.kind {
                Kind::Identifier => expand(token, resolver.macros, resolver.cx),
                kind => !matches!(kind, Kind::Float),
            };
            index += 1;
        }
        self.is_expanded
    }
}

/// Expands a name, if it ends as a name or an integer. That leaves alone what fuses with what.
#[inline(always)]
fn expand(name: &mut Token, macros: &mut MacroTable, cx: &mut Context<'_>) -> bool {
    match macros.resolve(name.name, cx) {
        Lookup::Undefined => true,
        Lookup::Token(lexeme @ Lexeme { kind: Kind::Identifier | Kind::Integer, .. }) => {
            *name = lexeme.in_place_of(*name);
            true
        }
        _ => false,
    }
}

/// The one token that the parts from `tokens[*index]` on make. The index moves to the last of them.
fn glue(glued: u64, tokens: &[Token], index: &mut usize, resolver: &mut Resolver<'_, '_>) -> Option<Token> {
    let mut first = tokens[*index];
    let Some(mut name) = resolver.spell_word(first) else { return None };
    if let (Kind::Argument, Some(call)) = (first.kind, &resolver.call) {
        first.pos = call.argument(first.argument()).tokens[0].pos;
    }
    while glued >> *index & 1 != 0 {
        *index += 1;
        let Some(part) = resolver.spell_word(tokens[*index]) else { return None };
        let Some(joined) = resolver.join(name, part) else { return None };
        name = joined;
    }
    Some(name.in_place_of(first))
}
