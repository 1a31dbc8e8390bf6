//! The string functions `__?utf16?__` and `__?utf32?__`.

causes! {
    pub(super) enum UnicodeError {
        NotUtf8 => "the string is not valid UTF-8, so it cannot be converted",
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
            Encoding::Utf16Big => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Encoding::Utf32Little => text.chars().map(u32::from).flat_map(u32::to_le_bytes).collect(),
            Encoding::Utf32Big => text.chars().map(u32::from).flat_map(u32::to_be_bytes).collect(),
        })
    }
}
