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

/// A package's macro: its name, and what [`standard`] would give for it.
pub(super) type BuiltinRow = (&'static str, &'static str, Builtin);

/// What would follow the name of a standard macro in a `%imacro` line, and its meaning.
fn standard(name: &[u8]) -> Option<(&'static str, Builtin)> {
    Some(match name {
        b"absolute" => ("1+", Builtin::Section("[absolute %1]")),
        b"align" => ("1-2+", Builtin::Align),
        b"alignb" => ("1-2+", Builtin::AlignReserving),
        b"at" => ("1-2+", Builtin::At),
        b"bits" => ("1+", Builtin::Line("[bits %1]")),
        b"common" => ("1-*", Builtin::ForEach("[common %1]")),
        b"cpu" => ("1+", Builtin::Line("[cpu %1]")),
        b"default" => ("1+", Builtin::Line("[default %1]")),
        b"endstruc" => ("0", Builtin::EndStruc),
        b"extern" => ("1-*", Builtin::ForEach("[extern %1]")),
        b"float" => ("1-*", Builtin::Float),
        b"global" => ("1-*", Builtin::ForEach("[global %1]")),
        b"iend" => ("0", Builtin::Iend),
        b"incbin" => ("1-2+", Builtin::Incbin),
        b"istruc" => ("1", Builtin::Istruc),
        b"required" => ("1-*", Builtin::ForEach("[required %1]")),
        b"sectalign" => ("1+", Builtin::SectAlign),
        b"section" => ("1+", Builtin::Section("[section %1]")),
        b"segment" => ("1+", Builtin::Section("[segment %1]")),
        b"static" => ("1-*", Builtin::ForEach("[static %1]")),
        b"struc" => ("1-2", Builtin::Struc),
        b"use16" => ("0", Builtin::Line("[bits 16]")),
        b"use32" => ("0", Builtin::Line("[bits 32]")),
        b"use64" => ("0", Builtin::Line("[bits 64]")),
        b"useabs" => ("0", Builtin::Line("[default abs]")),
        b"usebnd" => ("0", Builtin::Line("[default bnd]")),
        b"usenobnd" => ("0", Builtin::Line("[default nobnd]")),
        b"userel" => ("0", Builtin::Line("[default rel]")),
        _ => return None,
    })
}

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
        let of_format = || format.macro_named(name).map(|found| (found.parameters, Builtin::Line(found.body)));
        let (parameters, builtin) = standard(name).or_else(of_format)?;
        Some((Arity::from_digits(parameters), builtin))
    }

    /// Whether the word before the macro's name is an operand, and not a label.
    pub fn takes_label(self) -> bool {
        matches!(self, Builtin::MasmSegment | Builtin::MasmEnds | Builtin::MasmEndp)
    }
}
