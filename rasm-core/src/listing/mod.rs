//! The listing: each source line beside its offset and its bytes, in NASM's columns.
//!
//! The preprocessor adds the lines. Bytes come much later, once the layout has settled, so the assembler keeps the
//! [`RowId`] of each line that it reads. A listing is several times as long as its source, so its text is made last, as it
//! is written out.

mod contents;
mod messages;
mod tape;
mod text;

use std::ops::Range;

use self::contents::{ByteColumns, ColumnEntry};
pub(crate) use self::messages::Message;
pub(crate) use self::tape::{Tape, TapeReader};
pub(crate) use self::text::Finished;
use crate::source::Pos;

/// Reserved space up to this size is shown byte by byte.
const LONGEST_SPELLED_RESERVATION: u64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RowId(pub u32);

/// Something more that a listing can show, by its letter in `-L`.
#[derive(Clone, Copy)]
pub(crate) enum Detail {
    /// The text of the packages of `%use`.
    Packages = b'b' as isize,
    DecimalCounts = b'd' as isize,
    /// Each line as the preprocessor hands it on.
    Expansions = b'e' as isize,
    /// The lines of `.nolist` macros and loops, and those that the standard macros write.
    Unlisted = b'f' as isize,
    /// The arguments of each call of a multi-line macro.
    Calls = b'm' as isize,
    /// Each definition of a single-line macro.
    Definitions = b's' as isize,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Verbosity {
    /// The set of those that are on. As in NASM, those that mean nothing are taken too.
    letters: u128,
    /// Only `-l` asks for them: whoever calls `Options::listing` has them as values.
    pub has_diagnostics: bool,
}

impl Verbosity {
    /// Applies the value of `-L`, where `+` stands for every letter. `p` and `w` keep NASM from losing its listing in a
    /// failed run, and need nothing here.
    #[cfg(feature = "flags")]
    pub fn turn_on(&mut self, letters: &[u8]) {
        for &letter in letters {
            self.letters |= if letter == b'+' { u128::MAX } else { Self::bit(letter) };
        }
    }

    fn bit(letter: u8) -> u128 {
        1_u128.checked_shl(letter.into()).unwrap_or(0)
    }
}

/// Something that a line put into a section.
#[derive(Clone, Copy)]
pub(crate) enum Shown<'a> {
    Bytes(&'a [u8]),
    /// The bytes of a field that the linker fills with an address.
    Address(&'a [u8]),
    /// The bytes of a field that the linker fills with a distance.
    Distance(&'a [u8]),
    /// A word that the linker fills with the paragraph of a segment.
    Segment,
    Reserved(u64),
    /// The bytes of an `incbin`, by their number.
    File(u64),
    /// All of the line's contents so far are there this many times.
    Repeated(u64),
}

/// One row, or several for lines that follow each other in a file.
#[derive(Debug)]
struct Rows {
    line: u32,
    level: u32,
    text: RowText,
}

impl Rows {
    fn count(&self) -> u32 {
        if let RowText::InFile { count, .. } = self.text { count } else { 1 }
    }
}

#[derive(Debug)]
enum RowText {
    /// A range of [`Listing::texts`].
    Own(Range<usize>),
    InFile {
        start: Pos,
        end: Pos,
        count: u32,
    },
}

#[derive(Debug)]
pub(crate) struct Listing {
    /// The first is line 0, which takes the bytes of `-P` and `--before`, and is shown only if there are any.
    rows: Vec<Rows>,
    last_row: RowId,
    /// The row of the line being read, or the latest before it if that is not listed. `None` after the last line.
    latest_row: Option<RowId>,
    texts: Vec<u8>,
    contents: ByteColumns,
    /// In the order of their rows.
    messages: Vec<(RowId, String)>,
    /// `[list -]` is in force.
    is_off: bool,
    details: Verbosity,
    /// The rows after which counts change between hexadecimal and decimal. Contents come after the last pragma.
    radix_changes: Vec<RowId>,
}

impl Listing {
    pub fn new(details: Verbosity) -> Self {
        let rows = vec![Rows { line: 0, level: 0, text: RowText::Own(0..0) }];
        let (texts, contents, messages, radix_changes) = Default::default();
        let (last_row, latest_row) = (RowId(0), Some(RowId(0)));
        Listing { rows, last_row, latest_row, texts, contents, messages, is_off: false, details, radix_changes }
    }

    pub fn wants(&self, detail: Detail) -> bool {
        self.details.letters & Verbosity::bit(detail as u8) != 0
    }

    /// Applies the `+dm -s` of `%pragma list options`.
    pub fn set_details(&mut self, text: &[u8]) {
        let (was_decimal, mut turns_on) = (self.wants(Detail::DecimalCounts), true);
        for &byte in text {
            match byte {
                b'+' | b'-' => turns_on = byte == b'+',
                letter if turns_on => self.details.letters |= Verbosity::bit(letter),
                letter => self.details.letters &= !Verbosity::bit(letter),
            }
        }
        if was_decimal != self.wants(Detail::DecimalCounts) {
            self.radix_changes.push(self.last_row);
        }
    }

    fn count_text(&self, RowId(row): RowId, word: &str, count: u64) -> String {
        let later_changes = self.radix_changes.len() - self.radix_changes.partition_point(|change| change.0 < row);
        match self.wants(Detail::DecimalCounts) == later_changes.is_multiple_of(2) {
            true => format!("<{word} {count}>"),
            false => format!("<{word} {count:X}h>"),
        }
    }

    /// The line number and the level of the last row.
    pub fn last_line(&self) -> (u32, u32) {
        self.rows.last().map_or((0, 0), |rows| (rows.line + (rows.count() - 1), rows.level))
    }

    /// Adds a row that tells what was made of the latest line, and shows that line's contents in its place.
    pub fn add_note(&mut self, text: &[u8]) {
        if !self.is_off {
            self.add_aside(text);
            self.latest_row = Some(self.last_row);
        }
    }

    /// Adds a note that takes no contents, even while the listing is turned off.
    pub fn add_aside(&mut self, text: &[u8]) {
        let (line, level) = self.last_line();
        self.push_row(line, level, &[b" ;;; ", text].concat());
    }

    fn push_row(&mut self, line: u32, level: u32, text: &[u8]) {
        let start = self.texts.len();
        self.texts.extend_from_slice(text);
        self.rows.push(Rows { line, level, text: RowText::Own(start..self.texts.len()) });
        self.last_row.0 += 1;
    }

    /// Drops the bytes and offsets. After an error they are not those of any program.
    pub fn forget_contents(&mut self) {
        self.contents = ByteColumns::default();
    }

    /// Adds a line that is `level` macros, loops and includes deep.
    pub fn add_line(&mut self, line: u32, level: u32, text: &[u8]) {
        if !self.is_off {
            self.push_row(line, level, text);
            self.latest_row = Some(self.last_row);
        }
    }

    /// Adds a line as it stands in its file, from its `start` to that of the `next`.
    pub fn add_file_line(&mut self, line: u32, level: u32, start: Pos, next: Pos) {
        match self.rows.last_mut() {
            _ if self.is_off => return,
            Some(Rows { line: first, level: depth, text: RowText::InFile { end, count, .. } })
                if (*end, *depth, first.checked_add(*count)) == (start, level, Some(line)) =>
            {
                (*end, *count) = (next, *count + 1);
            }
            _ => self.rows.push(Rows { line, level, text: RowText::InFile { start, end: next, count: 1 } }),
        }
        self.last_row.0 += 1;
        self.latest_row = Some(self.last_row);
    }

    /// `[list +]` and `[list -]`
    pub fn set_on(&mut self, is_on: bool) {
        self.is_off = !is_on;
    }

    /// About how many bytes the rows take.
    pub fn size(&self) -> usize {
        size_of_val(&*self.rows) + self.texts.len() + self.contents.size()
    }

    /// The row that shows the contents of the line just read. For a macro that is not listed, that is its call.
    pub fn current_row(&self) -> Option<RowId> {
        self.latest_row.filter(|_| !self.is_off)
    }

    /// The row under which a message about the line just read goes.
    pub fn latest_row(&self) -> Option<RowId> {
        self.latest_row
    }

    pub fn end_reading(&mut self) {
        self.latest_row = None;
    }

    /// Adds contents that start at `offset` in their section. A row's contents must come in order.
    pub fn show(&mut self, row: RowId, offset: u64, shown: Shown<'_>) {
        let field = |open, bytes: &[u8], close| {
            [open].into_iter().chain(bytes.iter().copied().flat_map(text::hexadecimal)).chain([close]).collect()
        };
        let offset = offset as u32;
        let text: Vec<u8> = match shown {
            Shown::Bytes([]) | Shown::Reserved(0) => return,
            Shown::Bytes(bytes) => return self.contents.push(row, offset, ColumnEntry::Bytes(bytes)),
            Shown::Repeated(count) => {
                let text = self.count_text(row, "rep", count);
                return self.contents.push(row, offset, ColumnEntry::Remark(text.as_bytes()));
            }
            Shown::Address(bytes) => field(b'[', bytes, b']'),
            Shown::Distance(bytes) => field(b'(', bytes, b')'),
            Shown::Segment => "[ssss]".into(),
            Shown::Reserved(size @ ..=LONGEST_SPELLED_RESERVATION) => b"??".repeat(size as usize),
            Shown::Reserved(size) => self.count_text(row, "res", size).into(),
            Shown::File(size) => self.count_text(row, "bin", size).into(),
        };
        self.contents.push(row, offset, ColumnEntry::Text(&text));
    }
}
