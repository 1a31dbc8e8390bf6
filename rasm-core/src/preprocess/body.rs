//! The stored lines of macros and `%rep` blocks: lexed, classified, and with their blocks matched up.
//!
//! A body's lines never change. A macro or a loop in it is a stretch of the same lines, so defining one copies nothing,
//! and all of them share what the lines were compiled to.

use std::cell::{RefCell, RefMut};
use std::rc::Rc;

use super::buffer::Extent;
use super::compile::{self, Op};
use super::directive::Directive;
use super::kinds::Kinds;
use crate::lex::{Kind, Names, Token};
use crate::source::Pos;

#[derive(Clone, Copy)]
pub(super) struct StoredLine {
    tokens: Extent,
    pub pos: Pos,
    pub directive: Option<Directive>,
    pub needs_substitution: bool,
    /// The line that ends the block or the branch that this one starts.
    pub partner: Option<u32>,
}

/// A construct whose lines are kept for later.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BlockKind {
    Macro,
    Rep,
}

impl BlockKind {
    /// How a directive changes the depth of nested blocks of this kind.
    pub fn nesting(self, directive: Option<Directive>) -> isize {
        match (self, directive) {
            (BlockKind::Macro, Some(Directive::Macro(_) | Directive::RecursiveMacro(_))) => 1,
            (BlockKind::Rep, Some(Directive::Rep)) => 1,
            (BlockKind::Macro, Some(Directive::EndMacro)) | (BlockKind::Rep, Some(Directive::EndRep)) => -1,
            _ => 0,
        }
    }
}

pub(super) struct Body {
    tokens: Box<[Token]>,
    lines: Box<[StoredLine]>,
    /// The lines that use `%00`, in order.
    label_uses: Vec<usize>,
    /// One for each line, once one has run.
    ops: RefCell<Box<[Op]>>,
}

/// Some consecutive lines of a body.
#[derive(Clone)]
pub(super) struct BodySlice {
    pub body: Rc<Body>,
    pub lines: Extent,
}

impl Body {
    #[inline(always)]
    pub fn lines(&self) -> &[StoredLine] {
        &self.lines
    }

    #[inline(always)]
    pub fn tokens(&self, line: &StoredLine) -> &[Token] {
        &self.tokens[line.tokens.start()..line.tokens.end()]
    }

    #[inline(always)]
    pub fn ops(&self, names: &Names) -> RefMut<'_, Box<[Op]>> {
        let mut ops = self.ops.borrow_mut();
        if ops.is_empty() {
            *ops = compile::body(self, names);
        }
        ops
    }

    /// The line that closes the block whose first inner line is the first of `rest`.
    pub fn block_end(&self, block: BlockKind, rest: Extent) -> Option<usize> {
        let opener = self.lines[rest.start() - 1];
        if block.nesting(opener.directive) > 0 {
            return opener.partner.map(|partner| partner as usize).filter(|&partner| partner < rest.end());
        }
        // The opening directive came from an argument.
        let mut depth = 1;
        (rest.start()..rest.end()).find(|&index| {
            depth += block.nesting(self.lines[index].directive);
            depth == 0
        })
    }

    /// About how many bytes it takes.
    pub fn size(&self) -> usize {
        size_of_val(&*self.tokens) + self.lines.len() * (size_of::<StoredLine>() + size_of::<Op>())
    }
}

impl BodySlice {
    pub fn uses_label(&self) -> bool {
        let uses = &self.body.label_uses;
        uses.get(uses.partition_point(|&line| line < self.lines.start())).is_some_and(|&line| line < self.lines.end())
    }
}

#[derive(Default)]
pub(super) struct BodyBuilder {
    tokens: Vec<Token>,
    lines: Vec<StoredLine>,
    label_uses: Vec<usize>,
}

impl BodyBuilder {
    pub fn add(&mut self, tokens: &[Token], directive: Option<Directive>, pos: Pos, names: &Names) {
        let start = self.tokens.len();
        self.tokens.extend_from_slice(tokens);
        let (mut rest, mut needs_substitution) = (&mut self.tokens[start..], false);
        // NASM does not look into a `%[…]` for `%00`.
        let mut open_brackets = 0;
        while let [token, tail @ ..] = rest {
            needs_substitution |= Kinds::SUBSTITUTED.has(token.kind);
            open_brackets = brackets_after(token.kind, open_brackets);
            if let Kind::Parameter = token.kind {
                let digits = &names.text(token.name)[1..];
                if let Some(index) = argument_index(digits) {
                    *token = token.into_argument(index);
                } else if digits == b"00" && open_brackets == 0 {
                    self.label_uses.push(self.lines.len());
                }
            }
            rest = tail;
        }
        let tokens = Extent::new(start, self.tokens.len());
        self.lines.push(StoredLine { tokens, pos, directive, needs_substitution, partner: None });
    }

    /// Finds the lines' partners. As in NASM, each kind of block nests regardless of the others.
    pub fn finish(mut self) -> BodySlice {
        let (mut branches, mut macros, mut loops) = (Vec::<usize>::new(), Vec::new(), Vec::new());
        for index in 0..self.lines.len() {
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
                self.lines[opener].partner = Some(index as u32);
            }
            if opens {
                open.push(index);
            }
        }
        let lines = Extent::new(0, self.lines.len());
        let (label_uses, ops) = (self.label_uses, RefCell::default());
        BodySlice {
            body: Rc::new(Body { tokens: self.tokens.into(), lines: self.lines.into(), label_uses, ops }),
            lines,
        }
    }
}

/// How many brackets are open after a token, counted from the outermost `%[`.
#[inline(always)]
pub(super) fn brackets_after(kind: Kind, open: usize) -> usize {
    match (kind, open) {
        (Kind::OpenIndirection, _) | (Kind::OpenBracket, 1..) => open + 1,
        (Kind::CloseBracket, 1..) => open - 1,
        _ => open,
    }
}

/// The index of the argument that decimal digits name. The first is `1`.
pub(super) fn argument_index(digits: &[u8]) -> Option<u32> {
    match digits {
        [digit @ b'1'..=b'9'] => Some(u32::from(digit - b'1')),
        [b'1'..=b'9', rest @ ..] if rest.iter().all(u8::is_ascii_digit) => {
            Some(std::str::from_utf8(digits).ok()?.parse().unwrap_or(u32::MAX) - 1)
        }
        _ => None,
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::lex::lex_at;

    /// The body whose lines `text` has between its semicolons.
    pub fn slice(text: &str, names: &mut Names) -> BodySlice {
        let mut builder = BodyBuilder::default();
        for (line, pos) in text.split(';').zip(0..) {
            let tokens = lex_at(line.as_bytes(), Pos(pos), names);
            let directive = names.text(tokens[0].name).strip_prefix(b"%").and_then(Directive::named);
            builder.add(&tokens, directive, Pos(pos), names);
        }
        builder.finish()
    }

    #[test]
    fn each_kind_of_block_nests_by_itself() {
        let BodySlice { body, .. } = slice("%if 1; %rep 2; %elif 0; %endrep; %endif; %if 0", &mut Names::default());
        let partners: Vec<_> = body.lines().iter().map(|line| line.partner).collect();
        assert_eq!(partners, [Some(2), Some(3), Some(4), None, None, None]);
        assert_eq!(body.block_end(BlockKind::Rep, Extent::new(2, 6)), Some(3));
        assert_eq!(body.block_end(BlockKind::Rep, Extent::new(2, 3)), None);
    }

    #[test]
    fn a_slice_knows_whether_it_uses_the_label() {
        let BodySlice { body, .. } = slice("db %1; %00 equ 1; db %0", &mut Names::default());
        let uses = |start, end| BodySlice { body: body.clone(), lines: Extent::new(start, end) }.uses_label();
        assert_eq!([uses(0, 1), uses(1, 2), uses(2, 3)], [false, true, false]);
    }
}
