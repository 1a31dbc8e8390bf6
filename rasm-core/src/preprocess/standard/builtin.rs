//! The multi-line macros that are built in, such as `section`, `struc` and `align`, by name.
//!
//! Each is chosen, overridden and removed like a macro of the user's. The interpreter writes the lines of each call.

use crate::format::Format;
use crate::preprocess::table::Arity;

#[derive(Clone, Copy)]
pub(in crate::preprocess) enum Builtin {
    /// One line, with the argument in place of `%1`.
    Line(&'static str),
    /// That line for each argument.
    ForEach(&'static str),
    /// A line that `__?SECT?__` stands for from then on.
    Section(&'static str),
    Float,
    Incbin,
    Struc,
    EndStruc,
    Istruc,
    At,
    Iend,
    Align,
    AlignReserving,
    SectAlign,
    SmartAlign,
    AlignMode,
    MasmSegment,
    MasmEnds,
    MasmProc,
    MasmEndp,
    MasmEnd,
}

/// A macro's name, what would follow the name in a `%imacro` line, and its meaning.
pub(super) type BuiltinRow = (&'static str, &'static str, Builtin);

const STANDARD: &[BuiltinRow] = &[
    ("absolute", "1+", Builtin::Section("[absolute %1]")),
    ("align", "1-2+", Builtin::Align),
    ("alignb", "1-2+", Builtin::AlignReserving),
    ("at", "1-2+", Builtin::At),
    ("bits", "1+", Builtin::Line("[bits %1]")),
    ("common", "1-*", Builtin::ForEach("[common %1]")),
    ("cpu", "1+", Builtin::Line("[cpu %1]")),
    ("default", "1+", Builtin::Line("[default %1]")),
    ("endstruc", "0", Builtin::EndStruc),
    ("extern", "1-*", Builtin::ForEach("[extern %1]")),
    ("float", "1-*", Builtin::Float),
    ("global", "1-*", Builtin::ForEach("[global %1]")),
    ("iend", "0", Builtin::Iend),
    ("incbin", "1-2+", Builtin::Incbin),
    ("istruc", "1", Builtin::Istruc),
    ("required", "1-*", Builtin::ForEach("[required %1]")),
    ("sectalign", "1+", Builtin::SectAlign),
    ("section", "1+", Builtin::Section("[section %1]")),
    ("segment", "1+", Builtin::Section("[segment %1]")),
    ("static", "1-*", Builtin::ForEach("[static %1]")),
    ("struc", "1-2", Builtin::Struc),
    ("use16", "0", Builtin::Line("[bits 16]")),
    ("use32", "0", Builtin::Line("[bits 32]")),
    ("use64", "0", Builtin::Line("[bits 64]")),
    ("useabs", "0", Builtin::Line("[default abs]")),
    ("usebnd", "0", Builtin::Line("[default bnd]")),
    ("usenobnd", "0", Builtin::Line("[default nobnd]")),
    ("userel", "0", Builtin::Line("[default rel]")),
];

pub(super) const OF_SMARTALIGN: &[BuiltinRow] =
    &[("align", "1-2+", Builtin::SmartAlign), ("alignmode", "1-2", Builtin::AlignMode)];

pub(super) const OF_MASM: &[BuiltinRow] = &[
    ("end", "0+", Builtin::MasmEnd),
    ("endp", "0", Builtin::MasmEndp),
    ("ends", "0+", Builtin::MasmEnds),
    ("proc", "0-*", Builtin::MasmProc),
    ("segment", "0-1+", Builtin::MasmSegment),
];

impl Builtin {
    /// The parameters and the meaning of the standard macro with this lower-case name.
    pub fn named(name: &[u8], format: Format) -> Option<(Arity, Builtin)> {
        // Each new name is looked for, and for most the first letters decide.
        let order =
            |row: &BuiltinRow| row.0.as_bytes().first().cmp(&name.first()).then_with(|| row.0.as_bytes().cmp(name));
        let (parameters, builtin) = match STANDARD.binary_search_by(order) {
            Ok(index) => (STANDARD[index].1, STANDARD[index].2),
            Err(_) => format.macro_named(name).map(|found| (found.parameters, Builtin::Line(found.body)))?,
        };
        Some((Arity::from_digits(parameters), builtin))
    }

    /// Whether the word before the macro's name is an operand, and not a label.
    pub fn takes_label(self) -> bool {
        matches!(self, Builtin::MasmSegment | Builtin::MasmEnds | Builtin::MasmEndp)
    }
}
