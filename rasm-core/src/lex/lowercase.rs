//! A spelling in lower case, for comparison with the words that rasm knows.

/// No such word is longer.
const LONGEST: usize = 32;

pub(crate) struct Lowercase {
    buffer: [u8; LONGEST],
    length: usize,
}

impl Lowercase {
    /// `None` if the spelling is too long to be one of them.
    #[inline]
    pub fn of(spelling: &[u8]) -> Option<Self> {
        if spelling.len() > LONGEST {
            return None;
        }
        let mut word = Lowercase { buffer: [0; LONGEST], length: 0 };
        while word.length < spelling.len() {
            let byte = spelling[word.length];
            word.buffer[word.length] = if let b'A'..=b'Z' = byte { byte + (b'a' - b'A') } else { byte };
            word.length += 1;
        }
        Some(word)
    }

    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.length]
    }
}
