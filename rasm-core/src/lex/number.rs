//! The value of an integer literal.

use super::LexError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Integer {
    /// The low 64 bits.
    pub value: u64,
    pub overflowed: bool,
}

/// Reads any of NASM's spellings: `200`, `0c8h`, `$0c8`, `0xc8`, `310q`, `0b1100_1000` and so on.
pub(crate) fn integer(text: &[u8]) -> Result<Integer, LexError> {
    let (radix, digits) = split_radix(text);
    let mut number = Integer { value: 0, overflowed: false };
    for &byte in digits {
        if byte == b'_' {
            continue;
        }
        let Some(digit) = char::from(byte).to_digit(radix) else {
            return Err(LexError::BadDigit { number: String::from_utf8_lossy(text).into(), digit: byte.into(), radix });
        };
        let wide = number.value as u128 * radix as u128 + digit as u128;
        number.value = wide as u64;
        number.overflowed |= wide > u64::MAX as u128;
    }
    Ok(number)
}

/// Where both ends look like a radix letter, as in `0b800h` and `0x1b`, the larger radix wins.
fn split_radix(text: &[u8]) -> (u32, &[u8]) {
    let prefixed = match text {
        [b'0', letter, digits @ ..] if !digits.is_empty() => (radix_of(*letter), digits),
        [b'$', digits @ ..] => (16, digits),
        _ => (0, text),
    };
    let suffixed = match text {
        [digits @ .., letter] if !digits.is_empty() => (radix_of(*letter), digits),
        _ => (0, text),
    };
    match prefixed.0.cmp(&suffixed.0) {
        std::cmp::Ordering::Greater => prefixed,
        std::cmp::Ordering::Less => suffixed,
        std::cmp::Ordering::Equal => (10, text),
    }
}

/// The radix that a letter stands for, or 0.
fn radix_of(letter: u8) -> u32 {
    match letter.to_ascii_lowercase() {
        b'b' | b'y' => 2,
        b'o' | b'q' => 8,
        b'd' | b't' => 10,
        b'h' | b'x' => 16,
        _ => 0,
    }
}
