//! Writes a value into the field that a relocation names.

use super::Environment;
use super::error::FormatError;
use crate::diagnostic::{Problem, WarningClass};
use crate::module::{Relocation, RelocationKind};

/// Stores `value` in a section's `bytes`, with a warning if it has to be cut.
pub(super) fn store(bytes: &mut [u8], relocation: &Relocation, value: i64, environment: &mut dyn Environment) {
    let (start, width) = (relocation.offset as usize, usize::from(relocation.width));
    bytes[start..start + width].copy_from_slice(&value.to_le_bytes()[..width]);
    if !fits(relocation, value) {
        let value = format!("{}{:#x}", if value < 0 { "-" } else { "" }, value.unsigned_abs());
        let cause = FormatError::FieldOverflow { value, bits: relocation.width * 8 };
        environment.report(relocation.origin, Problem::warning(WarningClass::NumberOverflow, cause));
    }
}

fn fits(relocation: &Relocation, value: i64) -> bool {
    // A 16-bit or 32-bit distance may wrap around the address space, as a short jump cannot.
    let bits = match (relocation.kind, relocation.width) {
        (_, 8) => return true,
        (RelocationKind::Relative, 1) | (RelocationKind::Signed, _) => relocation.width * 8 - 1,
        _ => relocation.width * 8,
    };
    matches!(value >> bits, 0 | -1)
}
