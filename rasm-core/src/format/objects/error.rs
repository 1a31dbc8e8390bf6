//! The errors and warnings that the object formats share.

use crate::diagnostic::Problem;
use crate::format::Environment;
use crate::module::{Relocation, RelocationKind};

causes! {
    pub(super) enum ObjectError {
        Unsupported { format: &'static str, bits: u8, kind: &'static str, wrt: String } =>
            "{format} has no relocation for {kind} address in {bits} bits{wrt}",
        ZeroExtended => "this format's addresses have 32 bits, so the upper half of the field is zero",
        SectionTooLarge { name: String } => "section `{name}` goes past the 4 GiB that this format can describe",
        FileTooLarge => "the object goes past the 4 GiB that this format can describe",
        TooManySections { most: usize } => "this format holds at most {most} sections",
        TooManySymbols { most: usize } => "the relocations of this format can name at most {most} symbols",
        ExportedAlias { name: String } => "`{name}` is defined from an external symbol, so other objects cannot use it",
        SymbolCut { name: String } => "the value or size of `{name}` is cut to the 32 bits of this format",
        NotAnAlignment { text: String } => "`{text}` is not a number that can be an alignment",
    }
}

/// The error for a field that the format has no relocation for.
pub(super) fn unsupported(relocation: &Relocation, environment: &dyn Environment) -> Problem {
    let kind = match relocation.kind {
        RelocationKind::Relative => "a relative",
        RelocationKind::Signed => "a signed absolute",
        RelocationKind::Absolute => "an absolute",
    };
    let wrt = relocation.wrt.map(|target| format!(" with `wrt {target}`")).unwrap_or_default();
    let format = environment.options().format.name();
    Problem::error(ObjectError::Unsupported { format, bits: relocation.width * 8, kind, wrt })
}
