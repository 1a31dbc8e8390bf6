//! A flat binary as lines of hexadecimal text, for ROM programmers.

use super::error::BinError;
use super::place::Placement;
use crate::diagnostic::Problem;
use crate::format::error::show;
use crate::module::Module;
use crate::source::Origin;

/// Records end on multiples of this address.
const RECORD_SIZE: u64 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::format) enum Records {
    Intel,
    Motorola,
}

impl Records {
    pub(super) fn write(self, module: &Module, placement: &Placement) -> Result<Vec<u8>, (Origin, Problem)> {
        let mut pieces = Vec::new();
        for &index in &placement.order {
            let (section, mut address) = (&module.sections[index], placement.starts[index]);
            if section.size > 0 && address.saturating_add(section.size) > 1 << 32 {
                return Err((section.origin, Problem::error(BinError::PastRecords { name: show(&section.name) })));
            }
            let mut bytes = &section.bytes[..];
            while !bytes.is_empty() {
                let piece;
                (piece, bytes) = bytes.split_at(bytes.len().min((RECORD_SIZE - address % RECORD_SIZE) as usize));
                pieces.push((address as u32, piece));
                address += piece.len() as u64;
            }
        }
        Ok(if self == Records::Intel { intel(&pieces) } else { motorola(&pieces) })
    }
}

/// Adds a line of `fields`, and what `checksum` makes of their sum.
fn line(text: &mut Vec<u8>, mark: &[u8], fields: &[&[u8]], checksum: fn(u8) -> u8) {
    let bytes = fields.concat();
    let sum = bytes.iter().fold(0_u8, |sum, &byte| sum.wrapping_add(byte));
    text.extend(mark);
    for byte in bytes.into_iter().chain([checksum(sum)]) {
        text.extend([byte >> 4, byte & 15].map(|digit| b"0123456789ABCDEF"[usize::from(digit)]));
    }
    text.push(b'\n');
}

fn intel(pieces: &[(u32, &[u8])]) -> Vec<u8> {
    const DATA: u8 = 0;
    const END: u8 = 1;
    const UPPER_ADDRESS: u8 = 4;
    let mut text = Vec::new();
    let mut record = |kind, address: u16, data: &[u8]| {
        line(&mut text, b":", &[&[data.len() as u8], &address.to_be_bytes(), &[kind], data], u8::wrapping_neg);
    };
    let mut current = 0;
    for &(address, data) in pieces {
        let upper = (address >> 16) as u16;
        if std::mem::replace(&mut current, upper) != upper {
            record(UPPER_ADDRESS, 0, &upper.to_be_bytes());
        }
        record(DATA, address as u16, data);
    }
    record(END, 0, &[]);
    text
}

fn motorola(pieces: &[(u32, &[u8])]) -> Vec<u8> {
    let mut text = Vec::new();
    let mut record = |mark: &[u8], address: &[u8], data: &[u8]| {
        line(&mut text, mark, &[&[(address.len() + data.len() + 1) as u8], address, data], |sum| !sum);
    };
    // The highest address decides the width of all, and with it the types of the records.
    let (width, data_mark, end_mark) = match pieces.last().map_or(0, |piece| piece.0) {
        ..0x1_0000 => (2, b"S1", b"S9"),
        0x1_0000..0x100_0000 => (3, b"S2", b"S8"),
        _ => (4, b"S3", b"S7"),
    };
    record(b"S0", &[0; 2], &[]);
    for &(address, data) in pieces {
        record(data_mark, &address.to_be_bytes()[4 - width..], data);
    }
    record(end_mark, &[0; 4][..width], &[]);
    text
}
