//! The text of one instruction. It needs no allocation, and knows where its numbers stand.

use std::ops::Range;

use crate::isa::Size;

/// More than every prefix, the longest name and the longest operands together.
const CAPACITY: usize = 192;

/// A number in the text, and the field that it came from.
#[derive(Clone, Default)]
struct Field {
    text: Range<u8>,
    offset: u8,
    target: Option<u64>,
}

pub(in crate::decode) struct Text {
    bytes: [u8; CAPACITY],
    length: usize,
    /// An instruction has a displacement and an immediate, or two immediates.
    fields: [Field; 2],
    field_count: usize,
}

impl Text {
    pub(super) fn new() -> Self {
        Text { bytes: [0; CAPACITY], length: 0, fields: Default::default(), field_count: 0 }
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.bytes[..self.length]).expect("names and numbers are ASCII")
    }

    /// The text with each number replaced for which `name` has a name, given its field's offset and target.
    pub fn with_names(&self, mut name: impl FnMut(usize, Option<u64>) -> Option<String>) -> String {
        let mut text = self.as_str().to_owned();
        for field in self.fields[..self.field_count].iter().rev() {
            if let Some(name) = name(field.offset.into(), field.target) {
                let range = usize::from(field.text.start)..usize::from(field.text.end);
                let is_term = text[..range.start].ends_with(|last: char| last.is_ascii_alphanumeric());
                text.replace_range(range, &if is_term { format!("+{name}") } else { name });
            }
        }
        text
    }

    #[inline(always)]
    fn push_byte(&mut self, byte: u8) {
        self.bytes[self.length] = byte;
        self.length += 1;
    }

    /// The pieces are a few bytes long, for which a loop beats a call of `memcpy`.
    #[inline(always)]
    pub(super) fn push_bytes(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.push_byte(byte));
    }

    #[inline(always)]
    pub(super) fn push(&mut self, text: &str) {
        self.push_bytes(text.as_bytes());
    }

    /// Appends a word and a space.
    #[inline]
    pub(super) fn word(&mut self, word: &str) {
        self.push(word);
        self.push_byte(b' ');
    }

    /// Appends the keyword for so many bytes, unless they are 0.
    #[inline]
    pub(super) fn size(&mut self, bytes: u8) {
        if bytes != 0 {
            self.word(Size::keyword(bytes));
        }
    }

    pub(super) fn hex(&mut self, value: u64) {
        self.push("0x");
        for digit in (0..=(value | 1).ilog2() / 4).rev() {
            self.push_byte(b"0123456789abcdef"[(value >> (4 * digit) & 0xF) as usize]);
        }
    }

    pub(super) fn signed(&mut self, value: i64) {
        self.push_byte(if value < 0 { b'-' } else { b'+' });
        self.hex(value.unsigned_abs());
    }

    /// Notes that what `write` appends is the value of the field at `offset`.
    #[inline]
    pub(super) fn field(&mut self, offset: u8, target: Option<u64>, write: impl FnOnce(&mut Text)) {
        let start = self.length as u8;
        write(self);
        self.fields[self.field_count] = Field { text: start..self.length as u8, offset, target };
        self.field_count += 1;
    }
}
