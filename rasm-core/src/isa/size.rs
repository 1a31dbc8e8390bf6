//! The size keywords.

use super::vocabulary::words;

words! {
    /// A size keyword.
    enum Size {
        Byte = "byte", Word = "word", Dword = "dword", Qword = "qword",
        Tword = "tword", Oword = "oword", Yword = "yword", Zword = "zword",
    }
}

impl Size {
    #[inline(always)]
    pub fn bytes(self) -> u8 {
        const BYTES: &[u8] = &[1, 2, 4, 8, 10, 16, 32, 64];
        BYTES[self as usize]
    }

    /// The keyword for this many bytes, for a message.
    pub fn keyword(bytes: u8) -> &'static str {
        Size::ALL.iter().find(|size| size.bytes() == bytes).map_or("", |size| size.name())
    }
}
