//! The listing: each source line beside its offset and its bytes, in NASM's columns.
//!
//! The preprocessor adds the lines. Bytes come much later, once the layout has settled, so the assembler keeps the
//! [`RowId`] of each line that it reads. A listing is several times as long as its source, so its text is made last, as it
//! is written out.

mod contents;
mod tape;
mod text;

use std::ops::Range;

use self::contents::{Contents, Entry};
pub(crate) use self::tape::{Tape, TapeReader};
pub(crate) use self::text::Finished;
use crate::source::Pos;

/// Reserved space up to this size is shown byte by byte.
const LONGEST_SPELLED_RESERVATION: u64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RowId(pub u32);

/// Something more that a listing can show, by its letter in `-L`.
#[derive(Clone, Copy)]
#[allow(dead_code)]
pub(crate) enum Detail {
    DecimalCounts = b'd' as isize,
    /// Each line as the preprocessor hands it on.
    Expansions = b'e' as isize,
    /// What `.nolist` and `[list -]` would hide.
    Unlisted = b'f' as isize,
    /// The arguments of each call of a multi-line macro.
    Calls = b'm' as isize,
    /// Each definition of a single-line macro.
    Definitions = b's' as isize,
}

/// The set of letters that are on. As in NASM, those that mean nothing are taken too.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Details(u128);

impl Details {
    /// Applies the value of `-L`, where `+` stands for every letter.
    #[cfg(feature = "flags")]
    pub fn turn_on(&mut self, letters: &[u8]) {
        for &letter in letters {
            self.0 |= if letter == b'+' { u128::MAX } else { Self::bit(letter) };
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
    text: Text,
}

#[derive(Debug)]
enum Text {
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
    texts: Vec<u8>,
    contents: Contents,
    /// `[list -]` is in force.
    is_off: bool,
    details: Details,
}

impl Default for Listing {
    fn default() -> Self {
        Listing::new(Details::default())
    }
}

#[allow(dead_code)]
impl Listing {
    pub fn new(details: Details) -> Self {
        let rows = vec![Rows { line: 0, level: 0, text: Text::Own(0..0) }];
        Listing { rows, last_row: RowId(0), texts: Vec::new(), contents: Contents::default(), is_off: false, details }
    }

    pub fn wants(&self, detail: Detail) -> bool {
        self.details.0 & Details::bit(detail as u8) != 0
    }

    /// Applies the `+dm -s` of `%pragma list options`.
    pub fn set_details(&mut self, text: &[u8]) {
        let mut turns_on = true;
        for &byte in text {
            match byte {
                b'+' | b'-' => turns_on = byte == b'+',
                letter if turns_on => self.details.0 |= Details::bit(letter),
                letter => self.details.0 &= !Details::bit(letter),
            }
        }
    }

    /// Adds a row that is not in the source, and tells what was made of a line.
    pub fn add_note(&mut self, line: u32, level: u32, text: &[u8]) {
        self.add_line(line, level, [b" ;;; ", text].concat());
    }

    /// Drops the bytes and offsets. After an error they are not those of any program.
    pub fn forget_contents(&mut self) {
        self.contents = Contents::default();
    }

    /// Adds a line that is `level` macros, loops and includes deep.
    pub fn add_line(&mut self, line: u32, level: u32, text: Vec<u8>) {
        if !self.is_off {
            let start = self.texts.len();
            self.texts.extend(text);
            self.rows.push(Rows { line, level, text: Text::Own(start..self.texts.len()) });
            self.last_row.0 += 1;
        }
    }

    /// Adds a line as it stands in its file, from its `start` to that of the `next`.
    pub fn add_file_line(&mut self, line: u32, level: u32, start: Pos, next: Pos) {
        match self.rows.last_mut() {
            _ if self.is_off => return,
            Some(Rows { line: first, level: depth, text: Text::InFile { end, count, .. } })
                if (*end, *depth, first.checked_add(*count)) == (start, level, Some(line)) =>
            {
                (*end, *count) = (next, *count + 1);
            }
            _ => self.rows.push(Rows { line, level, text: Text::InFile { start, end: next, count: 1 } }),
        }
        self.last_row.0 += 1;
    }

    /// `[list +]` and `[list -]`
    pub fn set_on(&mut self, is_on: bool) {
        self.is_off = !is_on && !self.wants(Detail::Unlisted);
    }

    /// About how many bytes the rows take.
    pub fn size(&self) -> usize {
        size_of_val(&*self.rows) + self.texts.len() + self.contents.size()
    }

    /// The row that shows the contents of the line just read. For a macro that is not listed, that is its call.
    pub fn current_row(&self) -> Option<RowId> {
        (!self.is_off).then_some(self.last_row)
    }

    /// Adds contents that start at `offset` in their section. A row's contents must come in order.
    pub fn show(&mut self, row: RowId, offset: u64, shown: Shown<'_>) {
        let is_decimal = self.wants(Detail::DecimalCounts);
        let counted =
            |word, count: u64| if is_decimal { format!("<{word} {count}>") } else { format!("<{word} {count:X}h>") };
        let field = |open, bytes: &[u8], close| {
            [open].into_iter().chain(bytes.iter().copied().flat_map(text::hexadecimal)).chain([close]).collect()
        };
        let offset = offset as u32;
        let text: Vec<u8> = match shown {
            Shown::Bytes([]) | Shown::Reserved(0) => return,
            Shown::Bytes(bytes) => return self.contents.push(row, offset, Entry::Bytes(bytes)),
            Shown::Repeated(count) => {
                return self.contents.push(row, offset, Entry::Remark(counted("rep", count).as_bytes()));
            }
            Shown::Address(bytes) => field(b'[', bytes, b']'),
            Shown::Distance(bytes) => field(b'(', bytes, b')'),
            Shown::Segment => "[ssss]".into(),
            Shown::Reserved(size @ ..=LONGEST_SPELLED_RESERVATION) => b"??".repeat(size as usize),
            Shown::Reserved(size) => counted("res", size).into(),
            Shown::File(size) => counted("bin", size).into(),
        };
        self.contents.push(row, offset, Entry::Text(&text));
    }
}
