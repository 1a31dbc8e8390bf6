//! Checks the value of a `const` operand and puts it into the bytes.

use super::Message;
use crate::relocation::{Field, RelocationKind};

#[diagnostic::on_unimplemented(
    message = "a `const` operand must be an integer, not `{Self}`",
    label = "not an integer"
)]
pub trait Integer {
    const IS_UNSIGNED: bool;
}

macro_rules! integers {
    ($($type:ty)*) => {
        $(#[diagnostic::do_not_recommend] impl Integer for $type { const IS_UNSIGNED: bool = <$type>::MIN == 0; })*
    };
}

integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

/// Takes an integer and its cast, and saturates where the cast of a `u128` wrapped.
pub const fn widen<T: Integer>(_: &T, cast: i128) -> i128 {
    if T::IS_UNSIGNED && cast < 0 { i128::MAX } else { cast }
}

/// `value + addend`, if it fits `field`. `operand` is how the source spells the value.
#[track_caller]
pub const fn checked(value: i128, addend: i64, field: Field, operand: &str) -> i64 {
    let sum = value.saturating_add(addend as i128);
    // The processor extends such a field to 64 bits, where `!15_u64` and -16 are the same.
    let is_extended = !matches!(field.kind, RelocationKind::Absolute) && 0 <= sum && sum <= u64::MAX as i128;
    let number = if is_extended { sum as i64 as i128 } else { sum };
    let (least, greatest) = field.range();
    if least <= number && number <= greatest {
        return number as i64;
    }
    let message = Message::new("`").text(operand).text("` is ").number(value);
    let message = if addend == 0 { message } else { message.text(", which makes ").number(sum) };
    message
        .text(", but its ")
        .number(8 * field.width as i128)
        .text("-bit field holds ")
        .number(least)
        .text(" to ")
        .number(greatest)
        .fail()
}

/// Writes each value at its offset.
pub const fn patch<const N: usize>(mut bytes: [u8; N], mut values: &[(usize, Field, i64)]) -> [u8; N] {
    while let [(offset, field, value), others @ ..] = values {
        field.write(&mut bytes, *offset, *value as u64);
        values = others;
    }
    bytes
}
