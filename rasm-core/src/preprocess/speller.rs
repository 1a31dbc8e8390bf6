//! Spells the tokens that are in no file: numbers, local names, and what two tokens make when they are pasted.
//!
//! Interning a spelling costs more than the rest of most lines, so the recent results are kept. They depend on
//! nothing that can change.

use super::buffer::Buffer;
use super::serial::Serial;
use super::token::Lexeme;
use crate::lex::{self, Kind, Name, Names};

/// Longer spellings are left to whoever can hold them against the limits.
const LONGEST_JOINED: usize = 256;

#[derive(Default)]
pub(super) struct Speller {
    numbers: Recent<1024>,
    locals: Recent<256>,
    joined: Recent<16384>,
    keeps_nothing: bool,
    text: Vec<u8>,
}

impl Speller {
    pub fn set_fast_paths(&mut self, wanted: bool) {
        *self = Speller { keeps_nothing: !wanted, ..Speller::default() };
    }

    #[inline(always)]
    pub fn number(&mut self, value: u64, names: &mut Names) -> Lexeme {
        match self.numbers.get(value) {
            Some(known) => known,
            None => self.spell_number(value, names),
        }
    }

    fn spell_number(&mut self, value: u64, names: &mut Names) -> Lexeme {
        self.text.clear();
        push_decimal(value, &mut self.text);
        let lexeme = Lexeme { kind: Kind::Integer, name: names.intern(&self.text) };
        if !self.keeps_nothing {
            self.numbers.insert(value, lexeme);
        }
        lexeme
    }

    /// The name that `%%name` or `%$name` has in a call or a context.
    #[inline(always)]
    pub fn local(&mut self, serial: Serial, written: Name, names: &mut Names) -> Lexeme {
        let key = serial.number() << 32 | written.0 as u64;
        match self.locals.get(key) {
            Some(known) if serial.number() <= u32::MAX as u64 => known,
            _ => self.spell_local(serial, written, key, names),
        }
    }

    fn spell_local(&mut self, serial: Serial, written: Name, key: u64, names: &mut Names) -> Lexeme {
        let stem = match names.text(written) {
            [b'%', b'%', stem @ ..] => stem,
            text => &text[1 + context_depth(text)..],
        };
        self.text.clear();
        self.text.extend_from_slice(b"..@");
        push_decimal(serial.number(), &mut self.text);
        self.text.push(b'.');
        self.text.extend_from_slice(stem);
        let lexeme = Lexeme::identifier(names.intern(&self.text));
        if !self.keeps_nothing && serial.number() <= u32::MAX as u64 {
            self.locals.insert(key, lexeme);
        }
        lexeme
    }

    /// What two spellings make together, if that is one short token.
    #[inline(always)]
    pub fn join(&mut self, left: Name, right: Name, names: &mut Names) -> Option<Lexeme> {
        let key = (left.0 as u64) << 32 | right.0 as u64;
        match self.joined.get(key) {
            None => self.spell_joined(left, right, key, names),
            known => known,
        }
    }

    fn spell_joined(&mut self, left: Name, right: Name, key: u64, names: &mut Names) -> Option<Lexeme> {
        let (left, right) = (names.text(left), names.text(right));
        // The lexer drops the braces of `%{…}`.
        if self.keeps_nothing || left.len() + right.len() > LONGEST_JOINED || left.starts_with(b"%{") {
            return None;
        }
        self.text.clear();
        self.text.extend_from_slice(left);
        self.text.extend_from_slice(right);
        let (kind, end) = lex::scan(&self.text, 0);
        let lexeme = (end == self.text.len()).then(|| Lexeme { kind, name: names.intern(&self.text) })?;
        self.joined.insert(key, lexeme);
        Some(lexeme)
    }
}

/// How many contexts out a `%$name` reaches: 1 is the innermost.
#[inline(always)]
pub(super) fn context_depth(name: &[u8]) -> usize {
    let mut depth = 0;
    while depth + 1 < name.len() && name[depth + 1] == b'$' {
        depth += 1;
    }
    depth
}

fn push_decimal(mut value: u64, text: &mut Vec<u8>) {
    let (mut digits, mut start) = ([0; 20], 20);
    while start == digits.len() || value > 0 {
        start -= 1;
        digits[start] = b'0' + (value % 10) as u8;
        value /= 10;
    }
    text.extend_from_slice(&digits[start..]);
}

/// A direct-mapped table. It starts with nothing, and grows to at most `MOST` slots while it keeps missing.
#[derive(Default)]
struct Recent<const MOST: usize> {
    /// Their number is a power of two. A slot that is not in use yet holds a copy of some other.
    slots: Buffer<(u64, Lexeme)>,
    misses: usize,
}

impl<const MOST: usize> Recent<MOST> {
    #[inline(always)]
    fn index(&self, key: u64) -> usize {
        (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 44) as usize & (self.slots.len() - 1)
    }

    #[inline(always)]
    fn get(&self, key: u64) -> Option<Lexeme> {
        if self.slots.is_empty() {
            return None;
        }
        let (known, lexeme) = self.slots[self.index(key)];
        if known == key { Some(lexeme) } else { None }
    }

    fn insert(&mut self, key: u64, lexeme: Lexeme) {
        self.misses += 1;
        if self.misses > self.slots.len() / 2 && self.slots.len() < MOST {
            // A key's slot in the larger table is its old one in one of the copies.
            let larger = if self.slots.is_empty() { vec![(key, lexeme); 64] } else { self.slots.all().repeat(2) };
            self.slots.replace(&larger);
            self.misses = 0;
        }
        let index = self.index(key);
        self.slots[index] = (key, lexeme);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_kept_is_what_is_spelled() {
        let (mut speller, mut names) = (Speller::default(), Names::default());
        let (stem, local) = (names.intern(b"m"), names.intern(b"%$$x"));
        for value in (0..40_000).chain(0..40_000).chain([u64::MAX, 1 << 32]) {
            let number = speller.number(value, &mut names).name;
            let joined = speller.join(stem, number, &mut names).unwrap().name;
            let serial = Serial::of(format!("..@{value}").as_bytes()).unwrap();
            let local = speller.local(serial, local, &mut names).name;
            assert_eq!((names.show(joined), names.show(local)), (format!("m{value}"), format!("..@{value}.x")));
            assert_eq!(Serial::of(names.text(local)), Some(serial));
        }
        assert!(speller.numbers.get(u64::MAX).is_some() && speller.joined.slots.len() == 16384);
    }

    #[test]
    fn without_fast_paths_nothing_is_kept() {
        let (mut speller, mut names) = (Speller::default(), Names::default());
        speller.set_fast_paths(false);
        let seven = speller.number(7, &mut names).name;
        assert_eq!((speller.numbers.get(7), speller.join(seven, seven, &mut names)), (None, None));
    }

    #[test]
    fn two_tokens_are_not_joined() {
        let (mut speller, mut names) = (Speller::default(), Names::default());
        let (left, right) = (names.intern(b"a"), names.intern(b"+"));
        assert_eq!(speller.join(left, right, &mut names), None);
    }
}
