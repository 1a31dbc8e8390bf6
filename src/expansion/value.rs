//! NASM's arithmetic on Rust constants, and the checks of its results.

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

/// A number, or why there is none. That is an error only once a check meets it, since its line may be left out.
///
/// An operand keeps its Rust value, so that a high address is no small negative number. Operators wrap at 64 bits.
#[derive(Clone, Copy)]
pub struct Value(Result<i128, &'static str>);

/// Takes an integer and its cast, and saturates where the cast of a `u128` wrapped.
pub const fn operand<T: Integer>(_: &T, cast: i128) -> Value {
    Value(Ok(if T::IS_UNSIGNED && cast < 0 { i128::MAX } else { cast }))
}

pub const fn number(number: i64) -> Value {
    Value(Ok(number as i128))
}

const fn has_64_bits(number: i128) -> bool {
    i64::MIN as i128 <= number && number <= u64::MAX as i128
}

/// The 64 bits of a [`Value`], or an early return with the reason that it has none.
macro_rules! bits {
    ($value:expr) => {
        match $value.0 {
            Ok(number) if has_64_bits(number) => number as i64,
            Ok(_) => return Value(Err("a Rust value in this expression does not fit in 64 bits")),
            Err(reason) => return Value(Err(reason)),
        }
    };
}

macro_rules! operators {
    ($($name:ident($left:ident, $right:ident) $(unless $refused:expr)? => $result:expr;)*) => {$(
        pub const fn $name(self, other: Value) -> Value {
            let ($left, $right) = (bits!(self), bits!(other));
            $(if $refused {
                return Value(Err("division by zero"));
            })?
            number(($result) as i64)
        }
    )*};
}

impl Value {
    operators! {
        sum(a, b) => a.wrapping_add(b);
        difference(a, b) => a.wrapping_sub(b);
        product(a, b) => a.wrapping_mul(b);
        quotient(a, b) unless b == 0 => a as u64 / b as u64;
        remainder(a, b) unless b == 0 => a as u64 % b as u64;
        signed_quotient(a, b) unless b == 0 => a.wrapping_div(b);
        signed_remainder(a, b) unless b == 0 => a.wrapping_rem(b);
        and(a, b) => a & b;
        or(a, b) => a | b;
        xor(a, b) => a ^ b;
        shifted_left(a, b) => a << (b & 63);
        shifted_right(a, b) => a as u64 >> (b & 63);
        signed_shifted_right(a, b) => a >> (b & 63);
        either(a, b) => a != 0 || b != 0;
        just_one(a, b) => (a != 0) != (b != 0);
        equal(a, b) => a == b;
        not_equal(a, b) => a != b;
        less(a, b) => a.wrapping_sub(b) < 0;
        less_or_equal(a, b) => a.wrapping_sub(b) <= 0;
        greater(a, b) => a.wrapping_sub(b) > 0;
        greater_or_equal(a, b) => a.wrapping_sub(b) >= 0;
        order(a, b) => a.wrapping_sub(b).signum();
    }

    /// A false left side spares the right, as an outer block that is left out spares those inside it.
    pub const fn both(self, other: Value) -> Value {
        number((bits!(self) != 0 && bits!(other) != 0) as i64)
    }

    pub const fn select(self, yes: Value, no: Value) -> Value {
        number(if bits!(self) != 0 { bits!(yes) } else { bits!(no) })
    }

    pub const fn floor_log2(self) -> Value {
        match (bits!(self) as u64).checked_ilog2() {
            Some(logarithm) => number(logarithm as i64),
            None => number(0),
        }
    }

    pub const fn ceiling_log2(self) -> Value {
        match bits!(self) {
            0 | 1 => number(0),
            value => number(value.wrapping_sub(1)).floor_log2().plus(1),
        }
    }

    pub const fn exact_log2(self) -> Value {
        match (bits!(self) as u64).is_power_of_two() {
            true => self.floor_log2(),
            false => Value(Err("this is not a power of two, so it has no exact logarithm")),
        }
    }

    /// The sum, which wraps only where it leaves 64 bits.
    pub const fn plus(self, addend: i64) -> Value {
        let Ok(value) = self.0 else { return self };
        let sum = value.saturating_add(addend as i128);
        Value(Ok(if has_64_bits(value) && !has_64_bits(sum) { sum as i64 as i128 } else { sum }))
    }

    /// The value, once the checks have passed. What has none lies in a block that is left out.
    pub const fn get(self) -> i64 {
        match self.0 {
            Ok(number) => number as i64,
            Err(_) => 0,
        }
    }

    pub const fn holds(self) -> bool {
        self.get() != 0
    }

    /// `note` ends each message.
    #[track_caller]
    pub const fn check(self, note: &str) -> i64 {
        match self.sum(number(0)).0 {
            Ok(number) => number as i64,
            Err(reason) => Message::new(reason).text(note).fail(),
        }
    }

    #[track_caller]
    pub const fn check_holds(self, message: &str, note: &str) {
        if self.check(note) == 0 {
            Message::new(message).text(note).fail()
        }
    }

    #[track_caller]
    pub const fn check_count(self, what: &str, note: &str) {
        let count = self.check(note);
        if count < 0 {
            Message::new("the count of ").text(what).text(" is negative: ").number(count as i128).text(note).fail()
        }
    }

    #[track_caller]
    pub const fn check_padding(self, what: &str, note: &str) {
        let count = self.check(note);
        if count < 0 {
            let message = Message::new("what comes before is ").number(-(count as i128));
            let unit = if count == -1 { " byte" } else { " bytes" };
            message
                .text(unit)
                .text(" too long, which makes the count of ")
                .text(what)
                .text(" negative")
                .text(note)
                .fail()
        }
    }

    #[track_caller]
    pub const fn check_alignment(self, note: &str) {
        let alignment = self.check(note);
        if alignment > u32::MAX as i64 || alignment <= 0 || alignment.count_ones() != 1 {
            let message = Message::new("an alignment must be a power of two below 2^32, and ");
            message.number(alignment as i128).text(" is not").text(note).fail()
        }
    }

    /// Checks an operand that stands alone or plus `addend`. `spelling` is how the source gives it.
    #[track_caller]
    pub const fn check_operand_fits(self, addend: i64, field: Field, spelling: &str, note: &str) {
        let (Ok(value), Ok(sum)) = (self.0, self.plus(addend).0) else { return };
        // The processor extends such a field to 64 bits, where `!15_u64` and -16 are the same.
        let number = match field.kind {
            RelocationKind::Signed | RelocationKind::Relative if has_64_bits(sum) => sum as i64 as i128,
            RelocationKind::Absolute | RelocationKind::Signed | RelocationKind::Relative => sum,
        };
        let (least, greatest) = field.range();
        if number < least || greatest < number {
            let message = Message::new("`").text(spelling).text("` is ").number(value);
            let message = if addend == 0 { message } else { message.text(", which makes ").number(sum) };
            out_of_range(message, field, least, note)
        }
    }

    /// Checks the result of an expression, in NASM's range.
    #[track_caller]
    pub const fn check_fits(self, field: Field, note: &str) {
        let (value, (least, greatest)) = (self.check(note) as i128, field.range());
        let (least, subject) = match field.kind {
            // Lenient range: NASM takes down to -2^bits, so that `db ~0x80` passes.
            RelocationKind::Absolute => (2 * least, "this is "),
            RelocationKind::Signed => (least, "this is "),
            RelocationKind::Relative => (least, "the distance is "),
        };
        if value < least || greatest < value {
            out_of_range(Message::new(subject).number(value), field, least, note)
        }
    }
}

#[track_caller]
const fn out_of_range(subject: Message, field: Field, least: i128, note: &str) -> ! {
    let message = subject.text(", but its ").number(8 * field.width as i128).text("-bit field holds ");
    message.number(least).text(" to ").number(field.range().1).text(note).fail()
}
