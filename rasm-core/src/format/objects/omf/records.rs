//! The records that an OMF file is a run of. Each has a kind, a length, its fields and a checksum.

use super::error::OmfError;
use crate::diagnostic::Problem;
use crate::format::error::show;

/// Old linkers read a record into a buffer of this size.
pub(super) const LONGEST_RECORD: usize = 1024;
/// What the kind, the length and the checksum take.
const OVERHEAD: usize = 4;
const LONGEST_NAME: usize = u8::MAX as usize;
const LARGEST_INDEX: usize = 0x7FFF;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RecordKind {
    Header = 0x80,
    Comment = 0x88,
    End = 0x8A,
    Externals = 0x8C,
    Publics = 0x90,
    LineNumbers = 0x94,
    Names = 0x96,
    Segment = 0x98,
    Group = 0x9A,
    Fixups = 0x9C,
    Data = 0xA0,
    Commons = 0xB0,
}

/// What a comment record is about.
#[derive(Clone, Copy)]
pub(super) enum Comment {
    Translator = 0x00,
    ImportOrExport = 0xA0,
    HasDebugInformation = 0xA1,
    /// The linker's first pass may stop reading here.
    EndOfDefinitions = 0xA2,
    SourceFile = 0xE8,
    Language = 0xEA,
}

/// The size of the offsets in a record. The wide form of a record has the next kind's number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum OffsetSize {
    Narrow = 0,
    Wide = 1,
}

impl OffsetSize {
    pub fn of(offset: u64) -> OffsetSize {
        if offset > u16::MAX.into() { OffsetSize::Wide } else { OffsetSize::Narrow }
    }
}

/// Refuses more `things` than an index can number.
pub(super) fn check_count(count: usize, things: &'static str) -> Result<(), Problem> {
    if count > LARGEST_INDEX { Err(Problem::error(OmfError::TooMany { things, most: LARGEST_INDEX })) } else { Ok(()) }
}

/// Writes the fields of records.
#[derive(Default)]
pub(super) struct RecordBody {
    bytes: Vec<u8>,
    is_uppercase: bool,
    /// The starts of the names that were too long.
    cut_names: Vec<String>,
}

impl RecordBody {
    pub fn put(&mut self, bytes: &[u8]) -> &mut Self {
        self.bytes.extend_from_slice(bytes);
        self
    }

    pub fn u8(&mut self, value: u8) -> &mut Self {
        self.put(&[value])
    }

    pub fn u16(&mut self, value: u16) -> &mut Self {
        self.put(&value.to_le_bytes())
    }

    pub fn offset(&mut self, value: u64, width: OffsetSize) -> &mut Self {
        self.put(&value.to_le_bytes()[..if width == OffsetSize::Wide { 4 } else { 2 }])
    }

    /// The number of a name, segment, group or external, counted from 1. Zero is none.
    pub fn index(&mut self, index: usize) -> &mut Self {
        if index < 0x80 { self.u8(index as u8) } else { self.put(&(index as u16 | 0x8000).to_be_bytes()) }
    }

    /// Text after its length. As in NASM, `uppercase` reaches even the names of source files.
    pub fn text(&mut self, text: &[u8]) -> &mut Self {
        let text = &text[..text.len().min(LONGEST_NAME)];
        self.u8(text.len() as u8);
        if self.is_uppercase { self.put(&text.to_ascii_uppercase()) } else { self.put(text) }
    }

    /// Text that the linker tells things by.
    pub fn name(&mut self, name: &[u8]) -> &mut Self {
        if name.len() > LONGEST_NAME {
            self.cut_names.push(show(&name[..32]));
        }
        self.text(name)
    }

    /// The size of a common symbol, in the fewest bytes that hold it.
    pub fn length(&mut self, length: u64) -> &mut Self {
        let bytes = length.to_le_bytes();
        match length {
            ..=0x80 => self.u8(length as u8),
            0x81..=0xFFFF => self.u8(0x81).put(&bytes[..2]),
            0x1_0000..=0xFF_FFFF => self.u8(0x84).put(&bytes[..3]),
            _ => self.u8(0x88).put(&bytes[..4]),
        }
    }
}

/// The file as far as it has been written.
pub(super) struct RecordFile {
    bytes: Vec<u8>,
    fields: RecordBody,
}

impl RecordFile {
    pub fn new(is_uppercase: bool) -> Self {
        RecordFile { bytes: Vec::new(), fields: RecordBody { is_uppercase, ..RecordBody::default() } }
    }

    /// Adds a record. `None`: it is longer than its length can say.
    pub fn try_record(
        &mut self,
        kind: RecordKind,
        width: OffsetSize,
        write: impl FnOnce(&mut RecordBody),
    ) -> Option<()> {
        write(&mut self.fields);
        let fits = self.fields.bytes.len() < u16::MAX.into();
        self.flush(kind, width);
        fits.then_some(())
    }

    pub fn record(&mut self, kind: RecordKind, width: OffsetSize, write: impl FnOnce(&mut RecordBody)) {
        let fits = self.try_record(kind, width, write);
        debug_assert!(fits.is_some());
    }

    pub fn comment(&mut self, comment: Comment, write: impl FnOnce(&mut RecordBody)) {
        const KEPT: u8 = 0x80;
        const UNLISTED: u8 = 0x40;
        let flags = match comment {
            Comment::Translator => 0,
            Comment::EndOfDefinitions => UNLISTED,
            _ => KEPT | UNLISTED,
        };
        self.record(RecordKind::Comment, OffsetSize::Narrow, |fields| write(fields.u8(flags).u8(comment as u8)));
    }

    /// Adds `items` in as many records as they need. Each record starts with what `head` writes.
    pub fn list<T>(
        &mut self,
        (kind, width): (RecordKind, OffsetSize),
        head: impl Fn(&mut RecordBody),
        items: impl IntoIterator<Item = T>,
        write: impl Fn(&mut RecordBody, T),
    ) {
        for item in items {
            if self.fields.bytes.is_empty() {
                head(&mut self.fields);
            }
            let start = self.fields.bytes.len();
            write(&mut self.fields, item);
            if self.fields.bytes.len() + OVERHEAD > LONGEST_RECORD {
                let last = self.fields.bytes.split_off(start);
                self.flush(kind, width);
                head(&mut self.fields);
                self.fields.put(&last);
            }
        }
        if !self.fields.bytes.is_empty() {
            self.flush(kind, width);
        }
    }

    fn flush(&mut self, kind: RecordKind, width: OffsetSize) {
        let start = self.bytes.len();
        self.bytes.push(kind as u8 | width as u8);
        self.bytes.extend((self.fields.bytes.len() as u16).wrapping_add(1).to_le_bytes());
        self.bytes.append(&mut self.fields.bytes);
        self.bytes.push(self.bytes[start..].iter().fold(0_u8, |checksum, &byte| checksum.wrapping_sub(byte)));
    }

    /// The file, and the starts of the names that were cut.
    pub fn finish(self) -> (Vec<u8>, Vec<String>) {
        (self.bytes, self.fields.cut_names)
    }
}
