//! What a linker is told about sections and symbols, in terms that serve ELF, COFF and Mach-O alike.

use super::Number;

/// A family of object formats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Container {
    Elf,
    Coff,
    MachO,
}

/// What the source is the text of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceKind {
    /// A function's body. A section with an unknown name holds variables, as in an image.
    Function,
    /// A whole module. A section has the defaults that NASM gives it.
    Module,
}

/// The linker that a source is assembled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Linker {
    /// The format of its objects.
    pub container: Container,
    /// Whether its machine is x86-64.
    pub is_64_bit: bool,
    /// The size of a pointer.
    pub pointer_size: u8,
    /// What the source is the text of.
    pub scope: SourceKind,
}

/// What a program may do with a section.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Permissions {
    pub is_loaded: bool,
    pub is_writable: bool,
    pub is_executable: bool,
    pub is_thread_local: bool,
}

/// ELF's types of section.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum SectionType {
    #[default]
    Bytes,
    Zeros,
    Note,
    PreinitArray,
    InitArray,
    FiniArray,
}

/// A section's attributes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Linkage {
    /// What a program may do with it.
    pub access: Permissions,
    /// Its type.
    pub section_type: SectionType,
    /// The source asks that it be kept even if nothing refers to it.
    pub is_retained: bool,
}

/// What a symbol names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum SymbolType {
    #[default]
    Unstated,
    Function,
    Data,
}

/// Who can see a global symbol, outside the program or shared library that it is linked into.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Visibility {
    #[default]
    Default,
    Protected,
    Hidden,
    Internal,
}

/// The attributes of a `global`, `extern` or `common` symbol.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Export {
    /// What it names.
    pub symbol_type: SymbolType,
    /// Who can see it.
    pub visibility: Visibility,
    /// Another definition may replace it, or for an `extern`, there may be none.
    pub is_weak: bool,
    /// Its size in bytes.
    pub size: Option<Number>,
    /// For a `common` symbol, which has a size too: its alignment.
    pub common_alignment: Option<u64>,
}

/// What may follow `wrt`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum WrtTarget {
    Plt,
    Got,
    GotPc,
    GotOffset,
    Symbol,
    ThreadOffset,
    ImageBase,
}

impl WrtTarget {
    pub(crate) fn named(name: &str) -> Option<WrtTarget> {
        Some(match name {
            "..plt" => WrtTarget::Plt,
            "..got" | "..gotpcrel" => WrtTarget::Got,
            "..gotpc" => WrtTarget::GotPc,
            "..gotoff" => WrtTarget::GotOffset,
            "..sym" => WrtTarget::Symbol,
            "..gottpoff" | "..tlsie" => WrtTarget::ThreadOffset,
            "..imagebase" => WrtTarget::ImageBase,
            _ => return None,
        })
    }
}
