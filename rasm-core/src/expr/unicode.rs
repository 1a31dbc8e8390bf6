//! The string functions `__?utf16?__` and `__?utf32?__`.

causes! {
    pub(super) enum UnicodeError {
        NotUtf8 => "the string is not valid UTF-8, so it cannot be converted",
        SwappedPair => "a character above U+FFFF gets its two halves in the wrong order, as it does in NASM 2.16.03",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Utf16Little,
    Utf16Big,
    Utf32Little,
    Utf32Big,
}

impl Encoding {
    pub(super) fn encode(self, utf8: &[u8]) -> Result<Vec<u8>, UnicodeError> {
        let text = std::str::from_utf8(utf8).map_err(|_| UnicodeError::NotUtf8)?;
        Ok(match self {
            Encoding::Utf16Little => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Big => text.chars().flat_map(reversed_utf16).collect(),
            Encoding::Utf32Little => text.chars().map(u32::from).flat_map(u32::to_le_bytes).collect(),
            Encoding::Utf32Big => text.chars().map(u32::from).flat_map(u32::to_be_bytes).collect(),
        })
    }

    /// What is wrong with the result of encoding `utf8`, if anything.
    pub(super) fn flaw(self, utf8: &[u8]) -> Option<UnicodeError> {
        (self == Encoding::Utf16Big && utf8.iter().any(|&byte| byte >= 0xF0)).then_some(UnicodeError::SwappedPair)
    }
}

/// Swapped pair: NASM reverses all of a character's little-endian bytes, so a low surrogate comes first.
fn reversed_utf16(character: char) -> Vec<u8> {
    character.encode_utf16(&mut [0; 2]).iter().rev().flat_map(|unit| unit.to_be_bytes()).collect()
}
