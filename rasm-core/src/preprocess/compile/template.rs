//! A stored line that is no directive, prepared so that it is substituted, expanded and pasted in place.

use super::machine::Resolver;
use crate::lex::{Kind, Names, Token};
use crate::limits::Limit;
use crate::preprocess::arguments::Argument;
use crate::preprocess::buffer::Buffer;
use crate::preprocess::kinds::Kinds;
use crate::preprocess::line::Line;
use crate::preprocess::table::Lookup;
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
    #[inline]
    pub(super) fn fill(self, tokens: &[Token], resolver: &mut Resolver<'_, '_>, line: &mut Line) -> Stage {
        let out = line.begin_raw();
        let (stage, ends_in_space) = match self.substitute(tokens, resolver, out) {
            None => (Stage::Stored, false),
            Some(ends_in_space) => match expand(out.all_mut(), resolver) {
                Scan::Done => (Stage::Expanded, ends_in_space),
                Scan::HasPastes if paste(out, resolver) && matches!(expand(out.all_mut(), resolver), Scan::Done) => {
                    (Stage::Expanded, ends_in_space)
                }
                Scan::Stopped if !ends_in_space => (Stage::Substituted, false),
                Scan::HasPastes | Scan::Stopped => (Stage::Stored, false),
            },
        };
        if !matches!(stage, Stage::Stored) {
            let may_fuse = self.may_fuse || matches!(&resolver.call, Some(call) if call.may_fuse());
            line.end_raw(matches!(stage, Stage::Expanded) && !may_fuse, ends_in_space);
            if !line.may_fuse() {
                return stage;
            }
        }
        line.clear();
        Stage::Stored
    }

    /// Puts the arguments in, and says whether white space is left at the end.
    #[inline(always)]
    fn substitute(self, tokens: &[Token], resolver: &mut Resolver<'_, '_>, out: &mut Buffer<Token>) -> Option<bool> {
        let (mut next, mut is_spaced) = (0, false);
        while next < tokens.len() {
            let token = &tokens[next];
            if self.glued >> next & 1 != 0 || matches!(token.kind, Kind::Parameter | Kind::MacroLocal) {
                let Some(name) = glue(self.glued, tokens, &mut next, resolver) else { return None };
                push(&name, &mut is_spaced, out);
            } else if let Kind::Argument = token.kind {
                let Some(call) = &resolver.call else { return None };
                let Argument { mut tokens, ends_in_space } = call.argument(token.argument());
                if (out.len() + tokens.len()) as u64 > resolver.cx.limits.get(Limit::MacroTokens) {
                    return None;
                }
                is_spaced |= token.spaced;
                while let [token, rest @ ..] = tokens {
                    push(token, &mut is_spaced, out);
                    tokens = rest;
                }
                is_spaced |= ends_in_space;
            } else {
                push(token, &mut is_spaced, out);
            }
            next += 1;
        }
        Some(is_spaced)
    }
}

/// Appends a token, which takes the white space that is pending.
#[inline(always)]
fn push(token: &Token, is_spaced: &mut bool, out: &mut Buffer<Token>) {
    out.push(Token { spaced: token.spaced | *is_spaced, ..*token });
    *is_spaced = false;
}

/// How a look for macros ended.
enum Scan {
    /// All that is left is for the assembler.
    Done,
    /// The same, but for `%+`.
    HasPastes,
    /// The rest of the line needs the expander.
    Stopped,
}

/// Expands the names that end as a name or an integer. That leaves alone what fuses with what.
fn expand(mut tokens: &mut [Token], resolver: &mut Resolver<'_, '_>) -> Scan {
    const UNUSUAL: Kinds = Kinds::OF_PREPROCESSOR.or(Kinds::of(&[Kind::Float]));
    let mut scan = Scan::Done;
    while let [token, rest @ ..] = tokens {
        if let Kind::Identifier = token.kind {
            match resolver.macros.resolve(token.name, resolver.cx) {
                Lookup::Undefined => {}
                Lookup::Token(Lexeme { kind: kind @ (Kind::Identifier | Kind::Integer), name }) => {
                    (token.kind, token.name) = (kind, name);
                }
                Lookup::Callable if !matches!(rest, [Token { kind: Kind::OpenParen, .. }, ..]) => {}
                _ => return Scan::Stopped,
            }
        } else if UNUSUAL.has(token.kind) {
            let Kind::Paste = token.kind else { return Scan::Stopped };
            scan = Scan::HasPastes;
        }
        tokens = rest;
    }
    scan
}

/// Joins the tokens beside each `%+`, and says whether it could.
fn paste(tokens: &mut Buffer<Token>, resolver: &mut Resolver<'_, '_>) -> bool {
    let (mut next, mut kept) = (1, 1);
    while next < tokens.len() {
        if !matches!(tokens[next].kind, Kind::Paste) {
            tokens[kept] = tokens[next];
            (next, kept) = (next + 1, kept + 1);
        } else if next + 1 < tokens.len()
            && let Some(joined) = resolver.join(Lexeme::of(tokens[kept - 1]), Lexeme::of(tokens[next + 1]))
        {
            tokens[kept - 1] = joined.in_place_of(tokens[kept - 1]);
            next += 2;
        } else {
            return false;
        }
    }
    tokens.truncate(kept);
    true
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
