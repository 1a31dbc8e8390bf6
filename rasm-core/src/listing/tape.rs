//! A list of small numbers in about a byte each. A listing keeps a few for each of millions of lines.

/// Numbers in LEB128, and runs of bytes between them.
#[derive(Debug, Default)]
pub(crate) struct Tape(Vec<u8>);

const MORE: u8 = 0x80;

impl Tape {
    pub fn push(&mut self, mut number: u64) {
        while number >= MORE as u64 {
            self.0.push(number as u8 | MORE);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    pub fn push_bytes(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    pub fn reader(&self) -> TapeReader<'_> {
        TapeReader(&self.0)
    }
}

pub(crate) struct TapeReader<'a>(&'a [u8]);

impl<'a> TapeReader<'a> {
    pub fn number(&mut self) -> Option<u64> {
        let digits = self.0.split_off(..=self.0.iter().position(|byte| byte & MORE == 0)?)?;
        Some(digits.iter().rfold(0, |number, digit| number << 7 | u64::from(digit & !MORE)))
    }

    pub fn bytes(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tape_gives_back_what_it_got() {
        let (mut tape, numbers) = (Tape::default(), [0, 127, 128, 1 << 14, u64::MAX]);
        numbers.iter().for_each(|&number| tape.push(number));
        tape.push_bytes(&[0xFF; 200]);
        let mut reader = tape.reader();
        assert_eq!(numbers.map(|_| reader.number().unwrap()), numbers);
        assert_eq!((reader.bytes(200), reader.number()), (Some(&[0xFF; 200][..]), None));
    }
}
