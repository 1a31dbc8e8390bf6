//! What each row has put into its section, in the order of the rows.

use super::RowId;
use super::tape::Tape;

/// What stands in a row's columns for bytes.
#[derive(Clone, Copy)]
pub(super) enum ColumnEntry<'a> {
    /// Shown in hexadecimal, and split between rows as needed.
    Bytes(&'a [u8]),
    /// Never split.
    Text(&'a [u8]),
    /// Text that speaks of all that the row has so far, and so has no offset of its own.
    Remark(&'a [u8]),
}

#[derive(Debug, Default)]
pub(super) struct ByteColumns {
    /// For each entry: its length, and unless it is the next row's bytes at the next offset, its kind and how far its row
    /// and offset lie past the ends of those before. Then its bytes.
    tape: Tape,
    row: u32,
    offset: u32,
}

/// An entry's head is its step in rows times this, plus its kind.
const KINDS: u64 = 3;
/// The head and the gap of bytes, which are kind 0, in the next row and at the next offset.
const USUAL: (u64, u32) = (KINDS, 0);

impl ByteColumns {
    /// A listing shows only 32 bits of an offset.
    pub fn push(&mut self, RowId(row): RowId, offset: u32, entry: ColumnEntry<'_>) {
        debug_assert!(row >= self.row, "contents come in the order of their rows");
        let (kind, bytes) = match entry {
            ColumnEntry::Bytes(bytes) => (0, bytes),
            ColumnEntry::Text(text) => (1, text),
            ColumnEntry::Remark(text) => (2, text),
        };
        let (head, gap) = (u64::from(row.saturating_sub(self.row)) * KINDS + kind, offset.wrapping_sub(self.offset));
        let is_usual = (head, gap) == USUAL;
        self.tape.push((bytes.len() as u64) << 1 | u64::from(is_usual));
        if !is_usual {
            self.tape.push(head);
            self.tape.push(gap.into());
        }
        self.tape.push_bytes(bytes);
        (self.row, self.offset) = (row.max(self.row), offset.wrapping_add(bytes.len() as u32));
    }

    pub fn size(&self) -> usize {
        self.tape.size()
    }

    pub fn iter(&self) -> impl Iterator<Item = (RowId, u32, ColumnEntry<'_>)> {
        let (mut reader, mut row, mut end) = (self.tape.reader(), 0, 0_u32);
        std::iter::from_fn(move || {
            let (length, is_usual) = reader.number().map(|number| (number >> 1, number & 1 != 0))?;
            let (head, gap) = if is_usual { USUAL } else { (reader.number()?, reader.number()? as u32) };
            let offset = end.wrapping_add(gap);
            (row, end) = (row + (head / KINDS) as u32, offset.wrapping_add(length as u32));
            let entry = [ColumnEntry::Bytes, ColumnEntry::Text, ColumnEntry::Remark][(head % KINDS) as usize];
            Some((RowId(row), offset, entry(reader.bytes(length as usize)?)))
        })
    }
}
