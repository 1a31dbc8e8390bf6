//! The object formats, and what they share.
//!
//! Each has NASM's sections, relocations and symbols. File offsets and the order of tables are rasm's own, and nothing
//! depends on the time.

mod buffer;
pub(super) mod coff;
#[cfg(feature = "debug-info")]
mod debug;
pub(super) mod elf;
mod error;
pub(super) mod macho;
#[cfg(feature = "omf")]
pub(super) mod omf;
mod record;
mod symbols;
mod table;
mod unwind;

use super::Environment;
use super::words::split_before;
use crate::diagnostic::{Problem, WarningClass};
use crate::module::{Relocation, RelocationKind};

/// A field of a section that the source did not write. It still lacks its place and its target.
fn generated_field(width: u8, environment: &dyn Environment) -> Relocation {
    Relocation {
        offset: 0,
        width,
        kind: RelocationKind::Absolute,
        target: None,
        addend: 0,
        anchor: 0,
        wrt: None,
        frame: None,
        branch: None,
        origin: environment.origin(),
        path: environment.source_path().into(),
        line: 0,
    }
}

/// The width that a linker of 32-bit objects fills in. It takes a `dq` of an address as a `dd` and four zeros.
fn narrow(relocation: &Relocation, environment: &mut dyn Environment) -> Result<Relocation, Problem> {
    if relocation.width < 8 {
        return Ok(relocation.clone());
    }
    if relocation.kind != RelocationKind::Absolute {
        return Err(error::unsupported(relocation, environment));
    }
    environment.report(relocation.origin, Problem::warning(WarningClass::ZextReloc, error::ObjectError::ZeroExtended));
    Ok(Relocation { width: 4, ..relocation.clone() })
}

/// The number that `text` starts with, and the rest. A format's directives take no expressions.
fn leading_number<'a>(text: &'a [u8], environment: &mut dyn Environment) -> Option<(u64, &'a [u8])> {
    let (number, rest) = split_before(text, |byte| !byte.is_ascii_alphanumeric() && !b"_$".contains(&byte));
    number.strip_prefix(b"$").unwrap_or(number).first().filter(|first| first.is_ascii_digit())?;
    Some((environment.constant(number).ok()? as u64, rest))
}
