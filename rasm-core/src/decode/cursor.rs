//! Reads bytes without asking whether they are there. The caller holds the final position against the input's length.

/// A power of two, and more than can be read after the most prefixes that an instruction has.
pub(super) const WINDOW: usize = 32;

/// The start of the input, padded with zeros, and room to read a whole qword at its last byte.
pub(super) type Window = [u8; WINDOW + 8];

#[derive(Clone, Copy)]
pub(super) struct ByteCursor<'a> {
    window: &'a Window,
    pub position: u8,
}

impl<'a> ByteCursor<'a> {
    #[inline]
    pub fn new(window: &'a Window) -> Self {
        ByteCursor { window, position: 0 }
    }

    #[inline]
    pub fn peek(&self) -> u8 {
        self.window[usize::from(self.position) % WINDOW]
    }

    #[inline]
    pub fn byte(&mut self) -> u8 {
        let byte = self.peek();
        self.position += 1;
        byte
    }

    /// A little-endian number of up to eight bytes.
    #[inline]
    pub fn number(&mut self, width: u8) -> u64 {
        let start = usize::from(self.position) % WINDOW;
        self.position += width;
        self.window[start..].first_chunk().map_or(0, |&bytes| truncate(u64::from_le_bytes(bytes), width))
    }
}

/// The low `width` bytes of `value`.
#[inline]
pub(super) fn truncate(value: u64, width: u8) -> u64 {
    value & !u64::MAX.unbounded_shl(8 * u32::from(width))
}

/// The low `width` bytes of `value` as a signed number.
#[inline]
pub(super) fn sign_extend(value: u64, width: u8) -> i64 {
    let unused = 64 - 8 * u32::from(width);
    value.cast_signed().unbounded_shl(unused).unbounded_shr(unused)
}
