//! Errors and warnings, each under the row that caused it.

use super::{Listing, RowId, RowText};
use crate::sort::SortRarely;
use crate::source::{Origin, Pos, Sources};

#[derive(Debug)]
pub(crate) struct Message {
    /// Only the stages that go through the source in its order know the row.
    pub row: Option<RowId>,
    pub origin: Option<Origin>,
    pub text: String,
}

impl Listing {
    /// One that has no row goes under the line of a file that led to it, or else under the last row.
    pub fn set_messages(&mut self, mut messages: Vec<Message>, sources: &Sources) {
        let in_file = |origin| sources.outermost_call(origin).map_or(origin, |call| call.1).pos;
        let mut waiting: Vec<(Pos, &mut Option<RowId>)> = Vec::new();
        for message in &mut messages {
            if let (None, Some(origin)) = (message.row, message.origin) {
                waiting.push((in_file(origin), &mut message.row));
            }
        }
        waiting.sort_rarely(|entry| entry.0);

        let mut first_row = 0;
        for rows in &self.rows {
            if let RowText::InFile { start, end, count } = rows.text {
                let from = waiting.partition_point(|entry| entry.0 < start);
                for (pos, row) in waiting[from..].iter_mut().take_while(|entry| entry.0 < end) {
                    let index = sources.line_at(*pos).1.saturating_sub(rows.line);
                    row.get_or_insert(RowId(first_row + index.min(count - 1)));
                }
            }
            first_row += rows.count();
        }

        self.messages = messages.into_iter().map(|it| (it.row.unwrap_or(self.last_row), it.text)).collect();
        self.messages.sort_rarely(|message| message.0.0);
        // A `times` can make the same mistake in each copy.
        self.messages.dedup();
    }
}
