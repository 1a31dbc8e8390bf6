//! Writes ndisasm's lines: an address, the bytes and the text.

use std::borrow::Cow;
use std::io::Write;

use rasm_core::Mode;

use crate::error::Error;
use crate::walk::Piece;

const BYTES_PER_LINE: usize = 8;
/// The address, the bytes, and a gap after each.
const MARGIN: usize = 8 + 2 + 2 * BYTES_PER_LINE + 2;

pub struct Listing<W> {
    output: W,
    mode: Mode,
    /// The lines of one buffer of input.
    text: Vec<u8>,
}

impl<W: Write> Listing<W> {
    pub fn new(output: W, mode: Mode) -> Self {
        Listing { output, mode, text: Vec::new() }
    }

    pub fn add(&mut self, address: u64, piece: Piece<'_>) -> Result<(), Error> {
        match piece {
            Piece::Instruction(instruction, bytes) => {
                let (first, rest) = bytes.split_at(bytes.len().min(BYTES_PER_LINE));
                self.start_line(address, first);
                instruction.append_to(&mut self.text);
                self.text.push(b'\n');
                if !rest.is_empty() {
                    let mut digits = [0; 2 * BYTES_PER_LINE];
                    spell(rest, &mut digits);
                    self.text.extend(b"         -".iter().chain(&digits[..2 * rest.len()]).chain(b"\n"));
                }
            }
            Piece::Stray(byte) => {
                self.start_line(address, &[byte]);
                _ = writeln!(self.text, "{}", stray(byte, self.mode));
            }
            Piece::Skipped(count) => _ = writeln!(self.text, "{address:08X}  skipping 0x{count:X} bytes"),
            Piece::Pause => self.flush()?,
        }
        Ok(())
    }

    pub fn flush(&mut self) -> Result<(), Error> {
        let written = self.output.write_all(&self.text).and_then(|()| self.output.flush());
        self.text.clear();
        written.map_err(Error::Write)
    }

    #[inline]
    fn start_line(&mut self, address: u64, bytes: &[u8]) {
        if address >> 32 != 0 {
            _ = write!(self.text, "{:X}", address >> 32);
        }
        let start = self.text.len();
        self.text.extend_from_slice(&[b' '; MARGIN]);
        spell(&(address as u32).to_be_bytes(), &mut self.text[start..]);
        spell(bytes, &mut self.text[start + 10..]);
    }
}

/// Writes two hexadecimal digits for each byte.
#[inline]
fn spell(bytes: &[u8], digits: &mut [u8]) {
    static PAIRS: [[u8; 2]; 256] = {
        let (mut pairs, mut byte) = ([[0; 2]; 256], 0);
        while byte < pairs.len() {
            pairs[byte] = [b"0123456789ABCDEF"[byte / 16], b"0123456789ABCDEF"[byte % 16]];
            byte += 1;
        }
        pairs
    };
    for (&byte, pair) in bytes.iter().zip(digits.as_chunks_mut().0) {
        *pair = PAIRS[usize::from(byte)];
    }
}

/// A prefix that stands alone goes by its name.
fn stray(byte: u8, mode: Mode) -> Cow<'static, str> {
    Cow::Borrowed(match (byte, mode) {
        (0xF0, _) => "lock",
        (0xF2, _) => "repne",
        (0xF3, _) => "rep",
        (0x26 | 0x2E | 0x36 | 0x3E, _) => ["es", "cs", "ss", "ds"][usize::from(byte >> 3 & 3)],
        (0x64, _) => "fs",
        (0x65, _) => "gs",
        (0x66, Mode::Bits16) => "o32",
        (0x66, _) => "o16",
        (0x67, Mode::Bits32) => "a16",
        (0x67, _) => "a32",
        (0x40, Mode::Bits64) => "rex",
        (0x41..0x50, Mode::Bits64) => {
            let bits = "wrxb".chars().zip([8, 4, 2, 1]).filter(|(_, bit)| byte & bit != 0);
            return "rex.".chars().chain(bits.map(|(letter, _)| letter)).collect();
        }
        _ => return format!("db {byte:#04x}").into(),
    })
}
