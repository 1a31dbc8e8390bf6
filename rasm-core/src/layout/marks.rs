//! Which row of the listing each part of the record belongs to. An item for each would double the record.

use crate::listing::{RowId, Tape, TapeReader};

/// How the listing shows a statement's bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Listed {
    OneByOne,
    /// By their number, since they come from a file.
    AsFile,
}

/// Where the listing shows a statement, and how. `None` while it is turned off.
pub(super) type ListedRow = Option<(RowId, Listed)>;

/// The start of each line, by its position in the record: each plain byte counts one, and so does each other item.
#[derive(Default)]
pub(super) struct RowMarks {
    /// For each mark, how far it lies past the one before, and then its row.
    tape: Tape,
    position: u64,
    row: u32,
}

impl RowMarks {
    pub fn push(&mut self, position: u64, row: ListedRow) {
        self.tape.push(position - std::mem::replace(&mut self.position, position));
        self.tape.push(row.map_or(0, |(RowId(row), listed)| {
            1 + (u64::from(row - std::mem::replace(&mut self.row, row)) << 1 | listed as u64)
        }));
    }

    pub fn size(&self) -> usize {
        self.tape.size()
    }

    pub fn cursor(&self) -> RowCursor<'_> {
        let mut tape = self.tape.reader();
        RowCursor { to_next_mark: tape.number(), tape, latest: None }
    }
}

pub(super) struct RowCursor<'a> {
    tape: TapeReader<'a>,
    to_next_mark: Option<u64>,
    latest: Option<RowId>,
}

impl RowCursor<'_> {
    /// Sets `row` to that of the next position, and moves over at most `most` positions that share it.
    #[inline(always)]
    pub fn advance(&mut self, most: usize, row: &mut ListedRow) -> usize {
        while let Some(0) = self.to_next_mark {
            *row = self.next_row();
            self.to_next_mark = self.tape.number();
        }
        let Some(distance) = &mut self.to_next_mark else { return most };
        let step = (most as u64).min(*distance);
        *distance -= step;
        step as usize
    }

    /// The row of the current position, or the latest before it if that is not listed.
    pub fn latest(&self) -> Option<RowId> {
        self.latest
    }

    /// Moves past the end of the record, where no row is current.
    pub fn leave(&mut self) {
        self.latest = None;
    }

    fn next_row(&mut self) -> ListedRow {
        let number = self.tape.number()?.checked_sub(1)?;
        let row = self.latest.get_or_insert(RowId(0));
        row.0 += (number >> 1) as u32;
        Some((*row, if number & 1 == 0 { Listed::OneByOne } else { Listed::AsFile }))
    }
}
