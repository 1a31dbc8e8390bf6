//! The listing: each source line beside its offset and its bytes, in NASM's columns.
//!
//! The preprocessor adds the lines. Bytes come much later, once the layout has settled, so the assembler keeps the
//! [`RowId`] of each line that it reads.

use std::fmt::Write;

/// The columns for bytes in one row.
const WIDTH: usize = 18;
/// Reserved space up to this size is shown byte by byte.
const LONGEST_SPELLED_RESERVATION: u64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RowId(u32);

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

#[derive(Default)]
struct Row {
    line: u32,
    level: u32,
    text: Vec<u8>,
    /// The offset and the byte columns of the row, and of those that its bytes spill into.
    cells: Vec<(u64, String)>,
}

pub(crate) struct Listing {
    /// The first is line 0, which takes the bytes of `-P` and `--before`, and is shown only if there are any.
    rows: Vec<Row>,
    size: usize,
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
        Listing { rows: vec![Row::default()], size: 0, is_off: false, details }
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
        self.rows.iter_mut().for_each(|row| row.cells.clear());
    }

    /// Adds a line that is `level` macros, loops and includes deep.
    pub fn add_line(&mut self, line: u32, level: u32, text: Vec<u8>) {
        if !self.is_off {
            self.size += size_of::<Row>() + text.len();
            self.rows.push(Row { line, level, text, cells: Vec::new() });
        }
    }

    /// `[list +]` and `[list -]`
    pub fn set_on(&mut self, is_on: bool) {
        self.is_off = !is_on && !self.wants(Detail::Unlisted);
    }

    /// About how many bytes the rows take.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The row that shows the contents of the line just read. For a macro that is not listed, that is its call.
    pub fn current_row(&self) -> Option<RowId> {
        (!self.is_off).then_some(RowId(self.rows.len() as u32 - 1))
    }

    /// Adds contents that start at `offset` in their section. A row's contents must come in order.
    pub fn show(&mut self, row: RowId, offset: u64, shown: Shown<'_>) {
        let is_decimal = self.wants(Detail::DecimalCounts);
        let counted =
            |word, count: u64| if is_decimal { format!("<{word} {count}>") } else { format!("<{word} {count:X}h>") };
        let row = &mut self.rows[row.0 as usize];
        let cells = row.cells.len();
        let hexadecimal = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02X}")).collect::<String>();
        match shown {
            Shown::Bytes(bytes) => {
                for (byte, index) in bytes.iter().zip(0..) {
                    row.add(offset.wrapping_add(index), &hexadecimal(&[*byte]));
                }
            }
            Shown::Address(bytes) => row.add(offset, &format!("[{}]", hexadecimal(bytes))),
            Shown::Distance(bytes) => row.add(offset, &format!("({})", hexadecimal(bytes))),
            Shown::Segment => row.add(offset, "[ssss]"),
            Shown::Reserved(0) => {}
            Shown::Reserved(size @ ..=LONGEST_SPELLED_RESERVATION) => row.add(offset, &"??".repeat(size as usize)),
            Shown::Reserved(size) => row.add(offset, &counted("res", size)),
            Shown::File(size) => row.add(offset, &counted("bin", size)),
            Shown::Repeated(count) => {
                row.add(row.cells.last().map_or(offset, |cell| cell.0), &counted("rep", count));
            }
        }
        self.size += size_of::<Row>() * (row.cells.len() - cells + 1);
    }

    pub fn to_text(&self) -> Vec<u8> {
        let mut text = Vec::new();
        for row in self.rows.iter().skip(usize::from(self.rows[0].cells.is_empty())) {
            for index in 0..row.cells.len().max(1) {
                text.extend(row.columns(index).bytes());
                if index == 0 && !row.text.is_empty() {
                    text.push(b' ');
                    text.extend(&row.text);
                }
                text.push(b'\n');
            }
        }
        text
    }
}

impl Row {
    /// Adds a piece that is never split between rows.
    fn add(&mut self, offset: u64, piece: &str) {
        match self.cells.last_mut() {
            Some((_, cell)) if cell.len() + piece.len() <= WIDTH => cell.push_str(piece),
            last => {
                if let Some((_, cell)) = last {
                    cell.push('-');
                }
                self.cells.push((offset, piece.into()));
            }
        }
    }

    /// All that precedes the source text in the row with the given cell.
    fn columns(&self, index: usize) -> String {
        let cell = self.cells.get(index).map(|(offset, cell)| format!("{:08X} {cell}", *offset as u32));
        let mut columns = format!("{:6} {:28}", self.line, cell.unwrap_or_default());
        match self.level {
            0 if index > 0 => {}
            0 => columns.push_str(if self.text.is_empty() { "     " } else { "    " }),
            // Writing to a string cannot fail.
            level => drop(write!(
                columns,
                "{:>4}{}",
                format!("<{level}>"),
                if index == 0 && self.text.is_empty() { " " } else { "" }
            )),
        }
        columns
    }
}
