//! The index that `cargo xtask table` derives from the instruction table's rows and from `rules.txt`.
//!
//! Each opcode has a list of patterns. The first that refuses none of an instruction's signs names its entry.

mod vocabulary;

pub(super) use vocabulary::entry::{WIDTH_OF_ADDRESS, WIDTH_OF_MODE};
pub(super) use vocabulary::{Flag, MAPS, OperandSource, opcode_number, sign};
use vocabulary::{NAME_LENGTH, OPCODES, PATTERN_LENGTH, entry, operand};

use crate::isa::{Class, words};

static STARTS: &[[u8; 2]] = {
    let starts = include_bytes!("starts.bin").as_chunks().0;
    assert!(starts.len() == OPCODES + 1);
    starts
};
static PATTERNS: &[[u8; PATTERN_LENGTH]] = include_bytes!("patterns.bin").as_chunks().0;
static ENTRIES: &[[u8; entry::LENGTH]] = include_bytes!("entries.bin").as_chunks().0;
static NAMES: &[[u8; NAME_LENGTH]] = include_bytes!("names.bin").as_chunks().0;

/// The patterns of one opcode, in their order of priority.
#[derive(Clone, Copy)]
pub(super) struct Patterns(&'static [[u8; PATTERN_LENGTH]]);

impl Patterns {
    #[inline]
    pub fn of(opcode_number: usize) -> Self {
        let start = |number: usize| usize::from(u16::from_le_bytes(STARTS[number]));
        Patterns(&PATTERNS[start(opcode_number)..start(opcode_number + 1)])
    }

    #[inline]
    pub fn matching(self, signs: u64) -> impl Iterator<Item = IndexEntry> {
        let matches = self.0.iter().filter(move |&&[refused @ .., _, _]| u64::from_le_bytes(refused) & signs == 0);
        matches.map(|&[.., low, high]| IndexEntry(&ENTRIES[usize::from(u16::from_le_bytes([low, high]))]))
    }
}

/// How to read and write the instructions of one row.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct IndexEntry(&'static [u8; entry::LENGTH]);

/// Declares accessors that each read one byte.
macro_rules! bytes {
    ($($name:ident = $offset:expr;)*) => {
        $(#[inline] pub fn $name(self) -> u8 { self.0[$offset] })*
    };
}

impl IndexEntry {
    pub const BLANK: IndexEntry = IndexEntry(&[0; entry::LENGTH]);

    bytes! {
        first_width = entry::FIRST_WIDTH;
        second_width = entry::SECOND_WIDTH;
        selector = entry::SELECTOR;
        broadcast_element = entry::ELEMENT;
        broadcast_count = entry::ELEMENTS;
    }

    #[inline]
    pub fn has(self, flag: Flag) -> bool {
        self.0[entry::FLAGS + flag as usize / 8] >> (flag as u8 % 8) & 1 != 0
    }

    #[inline]
    pub fn name(self) -> &'static [u8; NAME_LENGTH] {
        &NAMES[usize::from(u16::from_le_bytes([self.0[entry::NAME], self.0[entry::NAME + 1]]))]
    }

    /// Whether the mnemonic or the operands tell that the operand size is this many bytes.
    #[inline]
    pub fn implies_operand_size(self, bytes: u8) -> bool {
        self.0[entry::OPERAND_SIZES] & bytes != 0
    }

    /// What a one-byte displacement counts in, given EVEX's bit b.
    #[inline]
    pub fn displacement_unit(self, b: bool) -> u8 {
        self.0[if b && self.broadcast_element() != 0 { entry::ELEMENT } else { entry::DISPLACEMENT_SCALE }]
    }

    /// The class of the index register, if it is a vector.
    #[inline]
    pub fn vector_index(self) -> Option<Class> {
        (self.0[entry::INDEX] != 0).then(|| Class::ALL[usize::from(self.0[entry::INDEX])])
    }

    #[inline]
    pub fn slots(self) -> impl Iterator<Item = EntrySlot> {
        let all: &[[u8; operand::LENGTH]] = self.0[entry::OPERANDS..].as_chunks().0;
        all.iter().take(usize::from(self.0[entry::OPERAND_COUNT])).map(|&bytes| EntrySlot(bytes))
    }
}

/// One operand of an entry.
#[derive(Clone, Copy)]
pub(super) struct EntrySlot([u8; operand::LENGTH]);

impl EntrySlot {
    bytes! {
        keyword = operand::KEYWORD;
        marks = operand::MARKS;
    }

    #[inline]
    pub fn source(self) -> OperandSource {
        OperandSource::ALL[usize::from(self.0[operand::SOURCE])]
    }

    #[inline]
    pub fn registers(self) -> Class {
        Class::ALL[usize::from(self.0[operand::REGISTERS])]
    }
}
