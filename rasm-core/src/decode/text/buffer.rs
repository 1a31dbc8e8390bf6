//! The text of one instruction. It needs no allocation, and knows where its numbers stand.

use std::ops::Range;
use std::sync::LazyLock;

use crate::isa::{Bank, Register, Size};

/// More than every prefix, the longest name and the longest operands together, with the padding of the last.
const CAPACITY: usize = 192;

/// The names of registers by bank and number, and of sizes by their bytes, for [`Text::push_padded`].
static REGISTERS: LazyLock<[[Padded; 32]; Bank::Tile as usize + 1]> = LazyLock::new(|| {
    let mut names = [[Padded::default(); 32]; Bank::Tile as usize + 1];
    for register in Register::all() {
        names[register.bank as usize][usize::from(register.number)] = padded(register.name());
    }
    names
});
static SIZES: LazyLock<[Padded; 65]> =
    LazyLock::new(|| std::array::from_fn(|bytes| padded(Size::keyword(bytes as u8))));

type Padded = [u8; 8];

fn padded(word: &str) -> Padded {
    let mut bytes = [word.len() as u8; size_of::<Padded>()];
    bytes[..word.len()].copy_from_slice(word.as_bytes());
    bytes
}

/// A number in the text, and the field that it came from.
#[derive(Clone, Default)]
struct PrintedNumber {
    text: Range<u8>,
    offset: u8,
    target: Option<u64>,
}

pub(in crate::decode) struct Text {
    bytes: [u8; CAPACITY],
    length: usize,
    /// An instruction has a displacement and an immediate, or two immediates.
    fields: [PrintedNumber; 2],
    field_count: usize,
}

impl Text {
    #[inline]
    pub fn new() -> Self {
        Text { bytes: [0; CAPACITY], length: 0, fields: Default::default(), field_count: 0 }
    }

    #[inline]
    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.bytes[..self.length]).expect("names and numbers are ASCII")
    }

    #[inline]
    pub fn append_to(&self, text: &mut Vec<u8>) {
        text.extend_from_slice(&self.bytes[..self.length]);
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
    pub(super) fn push_bytes(&mut self, bytes: &[u8]) {
        self.bytes[self.length..][..bytes.len()].copy_from_slice(bytes);
        self.length += bytes.len();
    }

    #[inline(always)]
    pub(super) fn push(&mut self, text: &str) {
        self.push_bytes(text.as_bytes());
    }

    /// Appends as many of the bytes as the last one says. To copy them all takes a move or two, and no call.
    #[inline(always)]
    pub(super) fn push_padded<const N: usize>(&mut self, padded: &[u8; N]) {
        self.bytes[self.length..][..N].copy_from_slice(padded);
        self.length += usize::from(padded[N - 1]);
    }

    #[inline(always)]
    pub(super) fn register(&mut self, register: Register) {
        self.push_padded(&REGISTERS[register.bank as usize][usize::from(register.number)]);
    }

    /// Appends a word and a space.
    #[inline(always)]
    pub(super) fn word(&mut self, word: &str) {
        self.push(word);
        self.push(" ");
    }

    /// Appends the keyword for so many bytes, unless they are 0.
    #[inline(always)]
    pub(super) fn size(&mut self, bytes: u8) {
        if bytes != 0 {
            self.push_padded(&SIZES[usize::from(bytes)]);
            self.push(" ");
        }
    }

    #[inline]
    pub(super) fn hex(&mut self, mut value: u64) {
        self.push("0x");
        let count = (value | 1).ilog2() as usize / 4 + 1;
        for digit in self.bytes[self.length..][..count].iter_mut().rev() {
            *digit = b"0123456789abcdef"[value as usize % 16];
            value /= 16;
        }
        self.length += count;
    }

    #[inline]
    pub(super) fn signed(&mut self, value: i64) {
        self.push_bytes(&[if value < 0 { b'-' } else { b'+' }]);
        self.hex(value.unsigned_abs());
    }

    /// Notes that what `write` appends is the value of the field at `offset`.
    #[inline]
    pub(super) fn field(&mut self, offset: u8, target: Option<u64>, write: impl FnOnce(&mut Text)) {
        let start = self.length as u8;
        write(self);
        self.fields[self.field_count] = PrintedNumber { text: start..self.length as u8, offset, target };
        self.field_count += 1;
    }
}
