//! The counts of `times`, `dup` and `resb`, and the size of the data that they repeat.

use crate::diagnostic::{ByteCount, Problem};
use crate::expr::{Programs, Value};
use crate::parse::{Count, Data, DataPiece, Repeater};

causes! {
    enum CountError {
        NotConstant { what: &'static str } => "the count of {what} must be a plain number, not an address or a register",
        Negative { what: &'static str, count: i64 } => "the count of {what} is negative: {count}",
        Overrun { what: &'static str, excess: ByteCount } =>
            "what comes before is {excess} too long, which makes the count of {what} negative",
        TooLarge { count: i64 } => "the count of `times` must be below 2^31, and {count} is not",
    }
}

/// How many copies `count` asks for, given the value of its expression.
pub(super) fn copies(count: Count, value: &Value, programs: &Programs) -> Result<u64, Problem> {
    let what = count.repeater.description();
    let refuse = |cause| Problem::error(cause).at(count.pos);
    let mut number = value.as_constant().ok_or_else(|| refuse(CountError::NotConstant { what }))?;
    if count.repeater == Repeater::Times && i32::try_from(number).is_err() {
        if !programs.reads_layout(count.expression) {
            return Err(refuse(CountError::TooLarge { count: number }));
        }
        // 32-bit count: NASM drops the upper half, and x86inc relies on it in `times ((a-$)>>31)+1 rep`.
        number = i64::from(number as i32);
    }
    u64::try_from(number).map_err(|_| match programs.reads_position(count.expression) {
        true => refuse(CountError::Overrun { what, excess: ByteCount(number.unsigned_abs()) }),
        false => refuse(CountError::Negative { what, count: number }),
    })
}

/// The size of a piece by itself, without what it may repeat.
pub(super) fn size_of_piece(piece: &DataPiece) -> u64 {
    match *piece {
        DataPiece::Bytes { start, end } => (end - start) as u64,
        DataPiece::Value { width, .. } | DataPiece::Reserve(width) => width.into(),
        DataPiece::Repeat { .. } | DataPiece::End => 0,
    }
}

/// The size of `data`, saturating.
pub(super) fn size_of(data: &Data, copies: &mut dyn FnMut(Count) -> u64) -> u64 {
    let mut size = 0u64;
    let mut outer = Vec::new();
    for piece in &data.pieces {
        size = match *piece {
            DataPiece::Bytes { .. } | DataPiece::Value { .. } | DataPiece::Reserve(_) => {
                size.saturating_add(size_of_piece(piece))
            }
            DataPiece::Repeat { count, .. } => {
                outer.push((size, copies(count)));
                0
            }
            DataPiece::End => {
                outer.pop().map_or(size, |(before, copies)| before.saturating_add(size.saturating_mul(copies)))
            }
        };
    }
    size
}
