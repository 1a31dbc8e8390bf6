//! Output formats. Each adds its own directives and `wrt` targets through [`Backend`], and writes the module out.

mod backend;
mod bin;
mod error;
mod field;
mod image;
mod linked;
#[cfg(feature = "objects")]
mod objects;
mod words;

#[cfg(feature = "objects")]
use self::objects::{coff, elf, macho};
use crate::isa::Bits;
pub(crate) use backend::{Backend, Environment, FormatDirective, Macro, Output};
pub(crate) use words::split_outside_parentheses;

/// What the formats of one kind have in common.
struct Family {
    macros: &'static [Macro],
    debug_format: Option<&'static str>,
}

const FLAT: Family = Family { macros: bin::MACROS, debug_format: None };
#[cfg(feature = "objects")]
const ELF: Family = Family { macros: elf::MACROS, debug_format: Some("dwarf") };
#[cfg(feature = "objects")]
const COFF: Family = Family { macros: coff::MACROS, debug_format: None };
#[cfg(feature = "objects")]
const WINDOWS: Family = Family { macros: coff::MACROS, debug_format: Some("cv8") };
#[cfg(feature = "objects")]
const MACHO: Family = Family { macros: macho::MACROS, debug_format: Some("dwarf") };
#[cfg(feature = "omf")]
const OMF: Family = Family { macros: objects::omf::MACROS, debug_format: Some("borland") };

/// Declares [`Format`] from one row for each format: its name, extension, description, family and backend.
macro_rules! formats {
    ($(
        $(#[$condition:meta])?
        $variant:ident = $name:literal, $extension:literal, $description:literal, $family:expr, $backend:expr;
    )*) => {
        /// An output format. The object formats need the `objects` feature.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Format {
            $( $(#[$condition])? #[doc = $description] $variant, )*
        }

        const ROWS: &[FormatRow] = &[$(
            $(#[$condition])?
            FormatRow {
                format: Format::$variant,
                name: $name,
                extension: $extension,
                description: $description,
                family: $family,
                backend: || Box::new($backend),
            },
        )*];
    };
}

struct FormatRow {
    format: Format,
    name: &'static str,
    extension: &'static str,
    description: &'static str,
    family: Family,
    backend: fn() -> Box<dyn Backend>,
}

formats! {
    Bin = "bin", "", "A flat binary", FLAT, bin::Bin::default();
    Image = "bin", "", "No file: a module to link or load in memory", FLAT, image::Image::default();
    Ith = "ith", "ith", "A flat binary as Intel HEX", FLAT, bin::Bin::as_text(bin::Records::Intel);
    Srec = "srec", "srec", "A flat binary as Motorola S-records", FLAT, bin::Bin::as_text(bin::Records::Motorola);
    #[cfg(feature = "objects")]
    Elf32 = "elf32", "o", "ELF for i386", ELF, elf::Elf::new(elf::Abi::I386);
    #[cfg(feature = "objects")]
    Elf64 = "elf64", "o", "ELF for x86-64", ELF, elf::Elf::new(elf::Abi::X86_64);
    #[cfg(feature = "objects")]
    Elfx32 = "elfx32", "o", "ELF for x86-64 with 32-bit pointers", ELF, elf::Elf::new(elf::Abi::X32);
    #[cfg(feature = "objects")]
    Coff = "coff", "o", "Plain COFF for i386, as DJGPP uses it", COFF, coff::Coff::new(coff::Flavor::Plain);
    #[cfg(feature = "objects")]
    Win32 = "win32", "obj", "Microsoft's COFF for i386", WINDOWS, coff::Coff::new(coff::Flavor::Win32);
    #[cfg(feature = "objects")]
    Win64 = "win64", "obj", "Microsoft's COFF for x86-64", WINDOWS, coff::Coff::new(coff::Flavor::Win64);
    #[cfg(feature = "objects")]
    Macho32 = "macho32", "o", "Mach-O for i386", MACHO, macho::Macho::new(Bits::B32);
    #[cfg(feature = "objects")]
    Macho64 = "macho64", "o", "Mach-O for x86-64", MACHO, macho::Macho::new(Bits::B64);
    // The older names are formats of their own, because a source sees the name that was asked for.
    #[cfg(feature = "objects")]
    Elf = "elf", "o", "The older name of `elf32`", ELF, elf::Elf::new(elf::Abi::I386);
    #[cfg(feature = "objects")]
    Win = "win", "obj", "The older name of `win32`", WINDOWS, coff::Coff::new(coff::Flavor::Win32);
    #[cfg(feature = "objects")]
    Macho = "macho", "o", "The older name of `macho32`", MACHO, macho::Macho::new(Bits::B32);
    #[cfg(feature = "omf")]
    Obj = "obj", "obj", "OMF, for DOS and OS/2. It needs the `omf` feature", OMF, objects::omf::Omf::default();
}

/// A fresh back end for an assembly with these options.
pub(crate) fn backend_for(options: &crate::Options) -> Box<dyn Backend> {
    match options.embedding.as_ref().and_then(|embedding| embedding.linker) {
        Some(linker) => Box::new(linked::Linked::new(linker)),
        None => options.format.backend(),
    }
}

impl Format {
    fn row(self) -> &'static FormatRow {
        &ROWS[self as usize]
    }

    /// The formats that make a file, which are those that `-f` takes.
    pub fn all() -> impl Iterator<Item = Format> {
        ROWS.iter().map(|row| row.format).filter(|&format| format != Format::Image)
    }

    /// The format that `-f` calls `name`, in either case.
    ///
    /// ```
    /// # use rasm_core::Format;
    /// assert_eq!(Format::from_name("bin"), Some(Format::Bin));
    /// ```
    pub fn from_name(name: &str) -> Option<Format> {
        Format::all().find(|format| format.name().eq_ignore_ascii_case(name))
    }

    /// The name that `-f` takes and `__?OUTPUT_FORMAT?__` gives.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// The usual extension of an output file, without the dot. It is empty for a flat binary.
    pub fn extension(self) -> &'static str {
        self.row().extension
    }

    /// A few words on the format, for help text.
    pub fn description(self) -> &'static str {
        self.row().description
    }

    /// The name that `-F` takes and `__?DEBUG_FORMAT?__` gives, if the format can hold debug information.
    pub(crate) fn debug_format(self) -> Option<&'static str> {
        self.row().family.debug_format
    }

    /// The format's own macro with this lower-case name, such as `org`.
    pub(crate) fn macro_named(self, name: &[u8]) -> Option<&'static Macro> {
        self.row().family.macros.iter().find(|found| found.name.as_bytes() == name)
    }

    /// The most bytes that the format's linkers fill in.
    pub(crate) fn widest_relocation(self) -> u8 {
        let backend = self.backend();
        if backend.default_bits() == Bits::B32 || backend.has_segments() { 4 } else { 8 }
    }

    pub(crate) fn backend(self) -> Box<dyn Backend> {
        (self.row().backend)()
    }
}
