//! An assembled program in no particular file format: sections, symbols and relocations.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use crate::embed::Template;
use crate::isa::Bits;
use crate::source::Origin;

/// The index of a section in [`Module::sections`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SectionId(pub(crate) u32);

impl SectionId {
    /// The index as a number.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The index of a symbol in [`Module::symbols`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct SymbolId(pub(crate) u32);

impl SymbolId {
    /// The index as a number.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An address that only a linker knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Base {
    /// The start of a section.
    Section(SectionId),
    /// An `extern` or `common` symbol.
    External(SymbolId),
    /// In OMF, the paragraph of the segment or group of this name, or of the one that this external symbol is in.
    Segment(SymbolId),
}

/// What a section holds, which decides how its pages are protected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SectionKind {
    /// Executable code.
    Code,
    /// Read-only data.
    Constants,
    /// Writable data.
    Variables,
    /// Writable data that starts as zeros and takes no room in a file.
    Zeroed,
}

/// A named run of code or data.
#[derive(Clone, Debug)]
pub struct Section {
    pub(crate) name: Vec<u8>,
    pub(crate) kind: SectionKind,
    pub(crate) alignment: u64,
    pub(crate) size: u64,
    /// Empty for [`SectionKind::Zeroed`].
    pub(crate) bytes: Vec<u8>,
    /// In a format that can leave reserved space out of its file: where that is. What comes last is not in `bytes`.
    pub(crate) gaps: Option<Vec<Range<u64>>>,
    /// In the order of their offsets.
    pub(crate) relocations: Vec<Relocation>,
    /// Set by the formats that place sections themselves.
    pub(crate) address: Option<u64>,
    pub(crate) load_address: Option<u64>,
    /// Filled only when debug information is wanted.
    pub(crate) lines: Vec<LineRow>,
    /// The line that first named the section.
    pub(crate) origin: Origin,
}

impl Section {
    pub(crate) fn new(name: &[u8], kind: SectionKind, alignment: u64, origin: Origin) -> Self {
        let (bytes, relocations, lines, address, load_address) = Default::default();
        Section {
            name: name.into(),
            kind,
            alignment,
            size: 0,
            bytes,
            gaps: None,
            relocations,
            address,
            load_address,
            lines,
            origin,
        }
    }

    /// The name, such as `.text`.
    pub fn name(&self) -> &[u8] {
        &self.name
    }

    /// What the section holds.
    pub fn kind(&self) -> SectionKind {
        self.kind
    }

    /// The power of two that its address must be a multiple of.
    pub fn alignment(&self) -> u64 {
        self.alignment
    }

    /// The size in memory.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The contents, with zeros where a relocation applies. Empty for [`SectionKind::Zeroed`]. In OMF it ends before
    /// any reserved space that comes last.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The fields that a linker must fill in.
    pub fn relocations(&self) -> &[Relocation] {
        &self.relocations
    }

    /// The address that the code runs at, in a format that fixes it.
    pub fn address(&self) -> Option<u64> {
        self.address
    }

    /// The address that the contents are loaded at, in a format that fixes it. Only `vstart` makes it differ.
    pub fn load_address(&self) -> Option<u64> {
        self.load_address
    }
}

/// Adds `bytes` to the end of `whole`. A large block is not copied but takes `whole` in, to spare the memory.
pub(crate) fn append_owned(whole: &mut Vec<u8>, mut bytes: Vec<u8>) {
    const MANY: usize = 1 << 20;
    if bytes.len() < MANY.max(whole.len()) {
        return whole.extend_from_slice(&bytes);
    }
    let (start, length) = (whole.len(), bytes.len());
    bytes.reserve_exact(whole.capacity().saturating_sub(length).max(start));
    bytes.resize(start + length, 0);
    bytes.copy_within(..length, start);
    bytes[..start].copy_from_slice(whole);
    *whole = bytes;
}

/// The source line that made the bytes from `offset` on.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "debug-info"), expect(dead_code))]
pub(crate) struct LineRow {
    pub offset: u64,
    pub path: Arc<Path>,
    pub line: u32,
}

/// How a relocation's value is worked out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RelocationKind {
    /// `target + addend`, which may be taken as signed or unsigned.
    Absolute,
    /// `target + addend`, which the processor extends by its sign.
    Signed,
    /// `target + addend - address of the field`.
    Relative,
}

/// A field whose value depends on an address that the assembler does not know.
#[derive(Clone, Debug)]
pub struct Relocation {
    pub(crate) offset: u64,
    pub(crate) width: u8,
    pub(crate) kind: RelocationKind,
    pub(crate) target: Option<Base>,
    pub(crate) addend: i64,
    /// For a relative field, the distance from its start to the address that the source measured from: the end of
    /// the instruction, or the section's start in `dd x - $`. It has been taken off `addend`.
    pub(crate) anchor: i64,
    /// One of the format's `wrt` targets, such as `..plt`.
    pub(crate) wrt: Option<&'static str>,
    /// The segment or group after `wrt`, as in [`Base::Segment`].
    pub(crate) frame: Option<SymbolId>,
    /// The mode of the jump or call that the field is the target of.
    pub(crate) branch: Option<Bits>,
    pub(crate) origin: Origin,
    pub(crate) path: Arc<Path>,
    pub(crate) line: u32,
}

impl Relocation {
    /// Where the field starts in its section.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// The field's size in bytes: 1, 2, 4 or 8.
    pub fn width(&self) -> u8 {
        self.width
    }

    /// How the value is worked out.
    pub fn kind(&self) -> RelocationKind {
        self.kind
    }

    /// What the field refers to. `None` is address zero, as in `call 0x1000`.
    pub fn target(&self) -> Option<Base> {
        self.target
    }

    /// The constant added to the target's address.
    pub fn addend(&self) -> i64 {
        self.addend
    }

    /// If the field is the target of a jump or call, the mode of that instruction: 16, 32 or 64.
    pub fn branch_bits(&self) -> Option<u32> {
        self.branch.map(|bits| bits as u32)
    }

    /// The source file that made the field.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The source line that made the field, counted from 1.
    pub fn line(&self) -> u32 {
        self.line
    }
}

/// Who can see a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Binding {
    /// This module alone.
    Local,
    /// Every module: the symbol is `global`, `extern` or `common`.
    Global,
}

/// What a symbol stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// A number, from `equ`, `struc` or `absolute`.
    Constant(i64),
    /// An offset into a section.
    Section(SectionId, i64),
    /// An offset from an external symbol, from `equ`.
    Alias(SymbolId, i64),
    /// An address in another module.
    External,
    /// A block of this many bytes, which the linker allocates.
    Common(u64),
    /// In OMF, the paragraph of a segment or group.
    Segment,
}

/// A label, a constant or an external name.
#[derive(Clone, Debug)]
pub struct Symbol {
    pub(crate) name: Vec<u8>,
    pub(crate) binding: Binding,
    pub(crate) place: Place,
    /// What follows the colon in `global name:function hidden` or `common name 4:16`, for the format to interpret.
    pub(crate) attributes: Option<Box<SymbolAttributes>>,
    /// With debug information: the size of an element of the first data after it.
    #[cfg_attr(not(feature = "objects"), expect(dead_code))]
    pub(crate) element_size: Option<u8>,
    /// With unwind tables: the size of the function that starts at it.
    #[cfg_attr(not(feature = "objects"), allow(dead_code))]
    pub(crate) function_size: Option<u64>,
    pub(crate) origin: Origin,
}

/// Format-specific text of a symbol's declaration.
#[derive(Clone, Debug)]
pub(crate) struct SymbolAttributes {
    pub text: Vec<u8>,
    pub origin: Origin,
}

impl Symbol {
    /// The full name, as in `main.loop`, with any prefix and suffix.
    pub fn name(&self) -> &[u8] {
        &self.name
    }

    /// Who can see the symbol.
    pub fn binding(&self) -> Binding {
        self.binding
    }

    /// What the symbol stands for.
    pub fn place(&self) -> Place {
        self.place
    }
}

/// An assembled program.
#[derive(Clone, Debug, Default)]
pub struct Module {
    pub(crate) sections: Vec<Section>,
    pub(crate) symbols: Vec<Symbol>,
    pub(crate) origin: Option<u64>,
    pub(crate) modes: Vec<u32>,
    pub(crate) template: Option<Box<Template>>,
}

impl Module {
    /// The sections, in the order that the source named them.
    pub fn sections(&self) -> &[Section] {
        &self.sections
    }

    /// The symbols, in the order that the source defined them. An `extern` that nothing uses is left out.
    pub fn symbols(&self) -> &[Symbol] {
        &self.symbols
    }

    /// The address that `org` gave.
    pub fn origin(&self) -> Option<u64> {
        self.origin
    }

    /// Each of 16, 32 and 64 in which an instruction was assembled.
    pub fn modes(&self) -> &[u32] {
        &self.modes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_are_appended_however_many_they_are() {
        for (first, second) in [(0, 3), (5, 0), (0, 1 << 20), (300, 3 << 20), (2 << 20, 1 << 20)] {
            let [mut whole, bytes] =
                [first, second].map(|count| (0..count).map(|at| (at % 251) as u8).collect::<Vec<_>>());
            let expected = [&whole[..], &bytes].concat();
            append_owned(&mut whole, bytes);
            assert!(whole == expected, "{first} and {second}");
        }
    }
}
