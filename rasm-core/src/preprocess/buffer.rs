//! The growable arrays of the hot loops. Unoptimised, `Vec` pays several calls for each push and each index.

use std::ops::{Index, IndexMut};

use crate::lex::{Kind, Names, Token};

pub(super) struct Buffer<T> {
    /// Those past `len` are left over, and mean nothing.
    items: Box<[T]>,
    /// Lowering it drops items.
    pub len: usize,
}

impl<T> Default for Buffer<T> {
    fn default() -> Self {
        Buffer { items: Box::new([]), len: 0 }
    }
}

impl<T: Copy> Buffer<T> {
    #[inline(always)]
    pub fn push(&mut self, item: T) {
        if self.len == self.items.len() {
            self.grow(self.len + 1, item);
        }
        self.items[self.len] = item;
        self.len += 1;
    }

    pub fn extend(&mut self, items: &[T]) {
        let end = self.len + items.len();
        if end > self.items.len() {
            self.grow(end, items[0]);
        }
        self.items[self.len..end].copy_from_slice(items);
        self.len = end;
    }

    /// Holds just `items` from now on. Gives the number of bytes that it grew by.
    pub fn replace(&mut self, items: &[T]) -> usize {
        let growth = items.len().saturating_sub(self.items.len());
        if growth > 0 {
            self.items = items.into();
        } else {
            self.items[..items.len()].copy_from_slice(items);
        }
        self.len = items.len();
        growth * size_of::<T>()
    }

    #[cold]
    fn grow(&mut self, needed: usize, filler: T) {
        const FIRST_CAPACITY: usize = 32;
        if needed <= FIRST_CAPACITY && self.items.is_empty() {
            self.items = Box::new([filler; FIRST_CAPACITY]);
            return;
        }
        let mut items = std::mem::take(&mut self.items).into_vec();
        let capacity = needed.max(items.len() + items.len() / 2 + 8);
        items.reserve_exact(capacity - items.len());
        items.push(filler);
        while items.len() < capacity {
            items.extend_from_within(..items.len().min(capacity - items.len()));
        }
        self.items = items.into();
    }

    #[inline(always)]
    pub fn all(&self) -> &[T] {
        &self.items[..self.len]
    }

    #[inline(always)]
    pub fn slice(&self, range: Range) -> &[T] {
        &self.items[range.start as usize..range.end as usize]
    }

    /// The last item, which must exist.
    #[inline(always)]
    pub fn top(&mut self) -> &mut T {
        &mut self.items[self.len - 1]
    }

    /// Removes the last item, which must exist.
    #[inline(always)]
    pub fn pop(&mut self) -> T {
        self.len -= 1;
        self.items[self.len]
    }

    /// The bytes in use.
    pub fn size(&self) -> usize {
        self.len * size_of::<T>()
    }
}

impl<T> Index<usize> for Buffer<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        &self.items[index]
    }
}

impl<T> IndexMut<usize> for Buffer<T> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut self.items[index]
    }
}

/// A stretch of a [`Buffer`].
#[derive(Clone, Copy, Default)]
pub(super) struct Range {
    pub start: u32,
    pub end: u32,
}

impl Range {
    #[inline(always)]
    pub fn new(start: usize, end: usize) -> Self {
        Range { start: start as u32, end: end as u32 }
    }

    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

/// A set of token kinds.
#[derive(Clone, Copy, Default)]
pub(super) struct Kinds(u64);

impl Kinds {
    pub const fn of(mut kinds: &[Kind]) -> Self {
        let mut set = 0;
        while let [kind, rest @ ..] = kinds {
            set |= 1 << *kind as u8;
            kinds = rest;
        }
        Kinds(set)
    }

    /// `first` and every kind declared after it.
    pub const fn from(first: Kind) -> Self {
        Kinds(!0 << first as u8)
    }

    pub const fn or(self, other: Kinds) -> Self {
        Kinds(self.0 | other.0)
    }

    pub const fn complement(self) -> Self {
        Kinds(!self.0)
    }

    #[inline(always)]
    pub const fn has(self, kind: Kind) -> bool {
        self.0 >> kind as u8 & 1 != 0
    }

    #[inline(always)]
    pub fn meets(self, other: Kinds) -> bool {
        self.0 & other.0 != 0
    }

    #[inline(always)]
    pub fn add(&mut self, kind: Kind) {
        self.0 |= 1 << kind as u8;
    }
}

/// For each kind of token, the kinds that may lex differently when they follow it with no space between.
pub(super) static FUSES_WITH: [Kinds; 64] = {
    use Kind::*;
    const WORDS: Kinds = Kinds::of(&[Identifier, Integer, Float, Question, Here, ContextLocal, Variable, Directive]);
    const OPERATORS: Kinds = Kinds::of(&[
        Less,
        Greater,
        Equal,
        LessEqual,
        GreaterEqual,
        ShiftLeft,
        ShiftRight,
        Slash,
        Bang,
        Ampersand,
        Pipe,
        Caret,
    ]);
    let mut table = [Kinds(0); 64];
    let mut kind = 0;
    while kind < table.len() {
        if WORDS.0 >> kind & 1 != 0 {
            table[kind] = WORDS.or(Kinds::of(&[SectionStart, Tilde, Other]));
        } else if OPERATORS.0 >> kind & 1 != 0 {
            table[kind] = OPERATORS;
        }
        kind += 1;
    }
    table[Float as usize] = table[Float as usize].or(Kinds::of(&[Plus, Minus]));
    table
};

/// A line being built. It notes what it holds as it grows, so that most lines skip the later steps.
#[derive(Default)]
pub(super) struct Tokens {
    pub buffer: Buffer<Token>,
    /// White space follows the last token.
    pub space: bool,
    /// Every kind that was pushed.
    pub kinds: Kinds,
    /// Two tokens touch that may have to be pasted.
    pub has_seam: bool,
    /// What the last token fuses with.
    fuses_with: Kinds,
}

impl Tokens {
    #[inline(always)]
    pub fn clear(&mut self) {
        self.buffer.len = 0;
        self.space = false;
        self.kinds = Kinds(0);
        self.has_seam = false;
        self.fuses_with = Kinds(0);
    }

    #[inline(always)]
    pub fn push(&mut self, mut token: Token) {
        let bit = 1 << token.kind as u8;
        token.spaced |= self.space;
        self.space = false;
        self.has_seam |= !token.spaced & (self.fuses_with.0 & bit != 0);
        self.fuses_with = FUSES_WITH[token.kind as usize];
        self.kinds.0 |= bit;
        self.buffer.push(token);
    }

    pub fn extend(&mut self, mut tokens: &[Token]) {
        while let [token, rest @ ..] = tokens {
            self.push(*token);
            tokens = rest;
        }
    }

    /// Drops the tokens from `length` on.
    #[inline(always)]
    pub fn truncate(&mut self, length: usize) {
        self.buffer.len = length;
        self.fuses_with = if length == 0 { Kinds(0) } else { FUSES_WITH[self.buffer[length - 1].kind as usize] };
    }

    #[inline(always)]
    pub fn all(&self) -> &[Token] {
        self.buffer.all()
    }
}

/// Appends a token's spelling to `text`, after one space if it had any.
pub(super) fn spell(token: Token, names: &Names, text: &mut Vec<u8>) {
    if token.spaced {
        text.push(b' ');
    }
    match token.kind {
        Kind::Argument => text.extend_from_slice(format!("%{}", token.name.0 + 1).as_bytes()),
        _ => text.extend_from_slice(names.text(token.name)),
    }
}
