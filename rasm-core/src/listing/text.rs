//! Writes a listing out in NASM's columns, a row at a time.

use std::io::{self, BufWriter, Write};
use std::sync::OnceLock;

use super::contents::ColumnEntry;
use super::{Listing, RowId, RowText};
use crate::source::{FileTexts, LogicalLine};

/// The columns for bytes in one row.
const WIDTH: usize = 18;

/// A finished listing, with the files that its rows refer to.
#[derive(Debug)]
pub(crate) struct Finished {
    listing: Listing,
    files: FileTexts,
    text: OnceLock<Vec<u8>>,
}

impl Finished {
    pub fn new(listing: Listing, files: FileTexts) -> Self {
        Finished { listing, files, text: OnceLock::new() }
    }

    pub fn text(&self) -> &[u8] {
        self.text.get_or_init(|| {
            let mut text = Vec::new();
            self.write(&mut text).expect("writing to memory cannot fail");
            text
        })
    }

    pub fn write(&self, output: &mut dyn Write) -> io::Result<()> {
        let mut output = BufWriter::with_capacity(1 << 16, output);
        let mut contents = self.listing.contents.iter().peekable();
        let (mut id, mut cell) = (RowId(0), Vec::new());
        let mut later_messages = &*self.listing.messages;
        let mut write_row = |line, level, text: &[u8]| {
            let messages;
            (messages, later_messages) = later_messages.split_at(later_messages.partition_point(|it| it.0 == id));
            let (output, cell) = (&mut output, &mut cell);
            let mut row = RowWriter { output, line, level, text: Some(text), messages, offset: None, cell };
            while let Some((_, offset, entry)) = contents.next_if(|entry| entry.0 == id) {
                row.add(offset, entry)?;
            }
            let is_shown = id != RowId(0) || row.offset.is_some() || !messages.is_empty();
            id.0 += 1;
            if is_shown { row.end_line() } else { Ok(()) }
        };
        for rows in &self.listing.rows {
            match &rows.text {
                RowText::Own(range) => write_row(rows.line, rows.level, &self.listing.texts[range.clone()])?,
                RowText::InFile { start, count, .. } => {
                    let (file, mut next) = self.files.at(*start);
                    for index in 0..*count {
                        let line = LogicalLine::read(file, next);
                        write_row(rows.line + index, rows.level, &line.text)?;
                        file.note_progress(next, line.next);
                        next = line.next;
                    }
                }
            }
        }
        output.flush()
    }
}

/// A row on its way out. Its bytes may spill into further lines.
struct RowWriter<'a, 'w> {
    output: &'a mut BufWriter<&'w mut dyn Write>,
    line: u32,
    level: u32,
    /// Until the first line is written.
    text: Option<&'a [u8]>,
    /// They follow the first line.
    messages: &'a [(RowId, String)],
    /// The offset and the columns for bytes of the current line.
    offset: Option<u32>,
    cell: &'a mut Vec<u8>,
}

impl RowWriter<'_, '_> {
    fn add(&mut self, offset: u32, entry: ColumnEntry<'_>) -> io::Result<()> {
        match entry {
            ColumnEntry::Bytes(bytes) => {
                let mut offsets = bytes.iter().zip(0..).map(|(&byte, index)| (offset.wrapping_add(index), byte));
                offsets.try_for_each(|(offset, byte)| self.add_piece(offset, &hexadecimal(byte)))
            }
            ColumnEntry::Text(text) => self.add_piece(offset, text),
            ColumnEntry::Remark(text) => self.add_piece(self.offset.unwrap_or(offset), text),
        }
    }

    /// Adds a piece that is never split between lines.
    fn add_piece(&mut self, offset: u32, piece: &[u8]) -> io::Result<()> {
        if self.offset.is_some() && self.cell.len() + piece.len() > WIDTH {
            self.cell.push(b'-');
            self.end_line()?;
        }
        self.offset.get_or_insert(offset);
        self.cell.extend_from_slice(piece);
        Ok(())
    }

    fn end_line(&mut self) -> io::Result<()> {
        let cell = String::from_utf8_lossy(self.cell);
        match self.offset.take() {
            Some(offset) => write!(self.output, "{:6} {offset:08X} {cell:19}", self.line)?,
            None => write!(self.output, "{:6} {:28}", self.line, "")?,
        }
        self.cell.clear();
        let text = self.text.take();
        self.write_text(text)?;
        for (_, message) in std::mem::take(&mut self.messages) {
            write!(self.output, "{:6} {:8} {:*<WIDTH$} ", self.line, "", "")?;
            self.write_text(Some(format!(" {message}").as_bytes()))?;
        }
        Ok(())
    }

    /// Writes what follows the columns for bytes.
    fn write_text(&mut self, text: Option<&[u8]>) -> io::Result<()> {
        match (self.level, text) {
            (0, None) => {}
            (0, Some(_)) => self.output.write_all(b"    ")?,
            (level, _) => write!(self.output, "{:>4}", format!("<{level}>"))?,
        }
        if let Some(text) = text {
            self.output.write_all(b" ")?;
            self.output.write_all(text)?;
        }
        self.output.write_all(b"\n")
    }
}

pub(super) fn hexadecimal(byte: u8) -> [u8; 2] {
    [byte >> 4, byte & 15].map(|digit| b"0123456789ABCDEF"[usize::from(digit)])
}
