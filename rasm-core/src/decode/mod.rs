//! Turns machine code back into instructions.
//!
//! `prefixes` reads up to the opcode, `index` finds the row, and `read` takes the address and the immediates that the
//! row calls for. `text` spells the result as ndisasm does, and `source` so that it assembles to the same bytes.
//!
//! What is public and hidden serves `rdisasm` and `Code::disassemble`, whose crates pin this one's version.

mod address;
mod cursor;
mod faults;
mod index;
mod instruction;
mod prefixes;
mod read;
mod source;
#[cfg(test)]
mod tests;
mod text;

use std::fmt;

use index::sign;
pub use instruction::Instruction;
pub use source::to_source;

/// The processor mode that bytes are read in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// As under `bits 16`.
    Bits16,
    /// As under `bits 32`.
    Bits32,
    /// As under `bits 64`.
    Bits64,
}

impl Mode {
    /// The bytes in an address that has no prefix.
    #[inline]
    fn address_size(self) -> u8 {
        2 << self as u8
    }

    /// The bytes in an operand that has no prefix.
    #[inline]
    fn operand_size(self) -> u8 {
        if self == Mode::Bits16 { 2 } else { 4 }
    }
}

/// Whose instruction is meant where two makers used one opcode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(hidden)]
#[non_exhaustive]
pub enum Vendor {
    /// Intel's, which AMD and VIA follow.
    Intel,
    /// Cyrix's.
    Cyrix,
}

/// Why bytes did not decode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DecodeError {
    /// The bytes end before the instruction does. More of them may make a whole one.
    Truncated,
    /// No instruction starts with these bytes in this mode.
    Invalid,
    /// Prefixes make the instruction longer than the 15 bytes that a processor takes.
    TooLong,
}

impl fmt::Display for DecodeError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            DecodeError::Truncated => "the bytes end inside an instruction",
            DecodeError::Invalid => "the bytes are not an instruction",
            DecodeError::TooLong => "the instruction is longer than 15 bytes",
        })
    }
}

impl std::error::Error for DecodeError {}

/// Decodes the instruction at the start of `bytes`. `address` is where it lies, which gives branches their targets.
///
/// What a processor refuses in this mode is [`DecodeError::Invalid`], such as `lock nop`. No bytes make it panic.
///
/// ```
/// use rasm_core::{DecodeError, Mode, decode};
///
/// let instruction = decode(&[0x48, 0x8D, 0x04, 0x37], Mode::Bits64, 0x1000)?;
/// assert_eq!((instruction.length(), instruction.to_string().as_str()), (4, "lea rax,[rdi+rsi]"));
/// assert_eq!(decode(&[0x48, 0x8D], Mode::Bits64, 0), Err(DecodeError::Truncated));
/// # Ok::<(), DecodeError>(())
/// ```
#[inline]
pub fn decode(bytes: &[u8], mode: Mode, address: u64) -> Result<Instruction, DecodeError> {
    let mut instruction = Instruction::blank(mode, address);
    instruction.read(bytes, sign::STRICT | sign::NOT_CYRIX).map(|()| instruction)
}

/// Like [`decode`], but also takes what a source can say and a processor refuses, such as `lock nop` and `mov cs,ax`.
/// As in ndisasm, a `wait` before any x87 instruction counts as its prefix.
///
/// ```
/// use rasm_core::{Mode, Vendor, decode, decode_leniently};
///
/// assert!(decode(&[0xF0, 0x90], Mode::Bits32, 0).is_err());
/// assert_eq!(decode_leniently(&[0xF0, 0x90], Mode::Bits32, 0, Vendor::Intel).unwrap().to_string(), "lock nop");
/// ```
#[doc(hidden)]
#[inline]
pub fn decode_leniently(bytes: &[u8], mode: Mode, address: u64, vendor: Vendor) -> Result<Instruction, DecodeError> {
    let mut instruction = Instruction::blank(mode, address);
    instruction.read(bytes, if vendor == Vendor::Cyrix { 0 } else { sign::NOT_CYRIX }).map(|()| instruction)
}
