//! The stored lines of macros and `%rep` blocks: lexed, classified, and with their blocks matched up.
//!
//! A macro or loop inside stored lines is a range of the same lines, so defining it copies nothing.

use super::Run;
use super::buffer::{Buffer, Kinds, Range};
use super::directive::Directive;
use super::table::NONE;
use crate::lex::{Kind, Name, Token};
use crate::source::Pos;

/// The tokens that are replaced before anything else looks at a line.
pub(super) const SUBSTITUTED: Kinds =
    Kinds::of(&[Kind::Argument, Kind::Parameter, Kind::MacroLocal, Kind::OwnName, Kind::OpenIndirection]);

#[derive(Clone, Copy)]
pub(super) struct Line {
    pub tokens: Range,
    pub kinds: Kinds,
    pub directive: Option<Directive>,
    pub pos: Pos,
    /// The line that ends the block or the branch that this one starts, or `NONE`.
    pub partner: u32,
}

/// A construct whose lines are kept for later.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Block {
    Macro,
    Rep,
}

impl Block {
    /// How a directive changes the depth of nested blocks of this kind.
    pub fn nesting(self, directive: Option<Directive>) -> isize {
        match (self, directive) {
            (Block::Macro, Some(Directive::Macro(_) | Directive::RecursiveMacro(_))) => 1,
            (Block::Rep, Some(Directive::Rep)) => 1,
            (Block::Macro, Some(Directive::EndMacro)) | (Block::Rep, Some(Directive::EndRep)) => -1,
            _ => 0,
        }
    }
}

#[derive(Default)]
pub(super) struct Code {
    pub tokens: Buffer<Token>,
    pub lines: Buffer<Line>,
    /// The lines that use `%00`, in order.
    label_uses: Vec<u32>,
}

impl Code {
    pub fn uses_label(&self, lines: Range) -> bool {
        let first = self.label_uses.partition_point(|&line| line < lines.start);
        self.label_uses.get(first).is_some_and(|&line| line < lines.end)
    }

    /// Finds the partners of the lines from `start` on. As in NASM, each kind of block nests regardless of the others.
    pub fn match_blocks(&mut self, start: usize) -> Range {
        let (mut branches, mut macros, mut loops) = (Vec::new(), Vec::new(), Vec::new());
        for index in start..self.lines.len {
            let (open, closes, opens) = match self.lines[index].directive {
                Some(Directive::If(_)) => (&mut branches, false, true),
                Some(Directive::Elif(_) | Directive::Else) => (&mut branches, true, true),
                Some(Directive::EndIf) => (&mut branches, true, false),
                Some(Directive::Macro(_) | Directive::RecursiveMacro(_)) => (&mut macros, false, true),
                Some(Directive::EndMacro) => (&mut macros, true, false),
                Some(Directive::Rep) => (&mut loops, false, true),
                Some(Directive::EndRep) => (&mut loops, true, false),
                _ => continue,
            };
            if closes && let Some(opener) = open.pop() {
                self.lines[opener].partner = index as u32;
            }
            if opens {
                open.push(index);
            }
        }
        Range::new(start, self.lines.len)
    }

    /// The line that closes the block whose first inner line is `lines.start`.
    pub fn block_end(&self, block: Block, lines: Range) -> Option<u32> {
        let opener = self.lines[lines.start as usize - 1];
        if block.nesting(opener.directive) > 0 {
            return (opener.partner < lines.end).then_some(opener.partner);
        }
        // The opening directive came from an argument.
        let mut depth = 1;
        (lines.start..lines.end).find(|&index| {
            depth += block.nesting(self.lines[index as usize].directive);
            depth == 0
        })
    }
}

impl Run<'_, '_> {
    #[inline(always)]
    pub(super) fn directive_of(&mut self, tokens: &[Token]) -> Option<Directive> {
        match tokens {
            [Token { kind: Kind::Directive, name, .. }, ..] => self.family(*name).directive,
            _ => None,
        }
    }

    /// Adds a line to the stored ones.
    pub(super) fn store(&mut self, mut tokens: &[Token], directive: Option<Directive>, pos: Pos) {
        let code = &mut self.pp.code;
        let (start, mut kinds) = (code.tokens.len, Kinds::default());
        while let [token, rest @ ..] = tokens {
            let mut token = *token;
            if let Kind::Parameter = token.kind {
                match self.cx.names.text(token.name) {
                    b"%00" => code.label_uses.push(code.lines.len as u32),
                    [b'%', digits @ ..] => {
                        if let Some(number) = argument_number(digits) {
                            (token.kind, token.name) = (Kind::Argument, Name(number - 1));
                        }
                    }
                    _ => {}
                }
            }
            kinds.add(token.kind);
            code.tokens.push(token);
            tokens = rest;
        }
        code.lines.push(Line { tokens: Range::new(start, code.tokens.len), kinds, directive, pos, partner: NONE });
    }
}

/// The value of decimal digits that name an argument. The first is 1.
pub(super) fn argument_number(digits: &[u8]) -> Option<u32> {
    match digits {
        [digit @ b'1'..=b'9'] => Some(u32::from(digit - b'0')),
        [b'1'..=b'9', rest @ ..] if rest.iter().all(u8::is_ascii_digit) => {
            Some(std::str::from_utf8(digits).ok()?.parse().unwrap_or(u32::MAX))
        }
        _ => None,
    }
}
