//! Writes ndisasm's lines: an address, the bytes and the text.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::Write;

use rasm_core::Mode;

use crate::error::Error;
use crate::walk::Piece;

const BYTES_PER_LINE: usize = 8;
/// The room for the bytes of a line, with the gap after them.
const BLANKS: &str = "                  ";

pub struct Listing<W> {
    output: W,
    mode: Mode,
    /// The lines of one buffer of input.
    text: String,
}

impl<W: Write> Listing<W> {
    pub fn new(output: W, mode: Mode) -> Self {
        Listing { output, mode, text: String::new() }
    }

    pub fn add(&mut self, address: u64, piece: Piece<'_>) -> Result<(), Error> {
        match piece {
            Piece::Instruction(instruction, bytes) => {
                let (first, rest) = bytes.split_at(bytes.len().min(BYTES_PER_LINE));
                self.start_line(address, first);
                _ = writeln!(self.text, "{instruction}");
                if !rest.is_empty() {
                    self.text.push_str("         -");
                    self.push_bytes(rest);
                    self.text.push('\n');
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
        let written = self.output.write_all(self.text.as_bytes()).and_then(|()| self.output.flush());
        self.text.clear();
        written.map_err(Error::Write)
    }

    fn start_line(&mut self, address: u64, bytes: &[u8]) {
        match u32::try_from(address) {
            Ok(address) => self.push_bytes(&address.to_be_bytes()),
            Err(_) => _ = write!(self.text, "{address:X}"),
        }
        self.text.push_str("  ");
        self.push_bytes(bytes);
        self.text.push_str(&BLANKS[2 * bytes.len()..]);
    }

    fn push_bytes(&mut self, bytes: &[u8]) {
        for byte in bytes {
            for digit in [byte >> 4, byte & 0xF] {
                self.text.push(char::from(b"0123456789ABCDEF"[usize::from(digit)] & 0x7F));
            }
        }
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
