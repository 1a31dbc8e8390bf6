//! The one interface between the assembler and an output format.

use std::path::{Path, PathBuf};

use super::error::FormatError;
use crate::diagnostic::Problem;
use crate::expr::{Graph, Number, needed_now};
use crate::isa::Bits;
use crate::limits::Limits;
use crate::module::{Base, Module, Section, SectionId, SymbolId};
use crate::options::{Options, TableFormat};
use crate::source::Origin;

/// A multi-line macro that a format adds to the standard ones. Like them it ignores case.
pub(crate) struct Macro {
    pub name: &'static str,
    /// What follows the name in a `%imacro` line.
    pub parameters: &'static str,
    /// The one line of a call, with the argument in place of `%1`.
    pub body: &'static str,
}

/// What a format may ask of the assembler.
pub(crate) trait Environment {
    #[cfg_attr(not(feature = "objects"), expect(dead_code))]
    fn options(&self) -> &Options;

    /// The options' limits, as `%pragma limit` has changed them.
    fn limits(&self) -> &Limits;

    /// The path of the main source file.
    fn source_path(&self) -> &Path;

    /// What an object calls the main source file.
    #[cfg(feature = "objects")]
    fn source_name(&self) -> Vec<u8> {
        self.options().recorded_path(self.source_path())
    }

    /// The current line.
    fn origin(&self) -> Origin;

    /// The late numbers so far.
    fn graph(&mut self) -> &mut Graph;

    /// The value of an expression, which must be a number whose symbols are defined by now.
    fn number(&mut self, expression: &[u8]) -> Result<Number, Problem>;

    /// The same for a number that cannot be late.
    fn constant(&mut self, expression: &[u8]) -> Result<i64, Problem> {
        self.number(expression)?.known().ok_or_else(needed_now)
    }

    /// While finishing: the value of an expression in a symbol's attributes, where local labels are that symbol's.
    fn number_for(&mut self, symbol: SymbolId, expression: &[u8]) -> Result<Number, Problem>;

    /// The same for a number that cannot be late.
    fn constant_for(&mut self, symbol: SymbolId, expression: &[u8]) -> Result<i64, Problem> {
        self.number_for(symbol, expression)?.known().ok_or_else(needed_now)
    }

    /// While finishing: the module's symbol that the source calls `name`.
    fn symbol(&mut self, name: &[u8]) -> Option<SymbolId>;

    /// Defines a label at the start of a section, such as `section..text.vstart`. It is not part of the module.
    fn define_section_label(&mut self, name: &[u8], section: SectionId);

    /// Declares a name as `extern` does, for the format to give it a value while finishing.
    fn declare_external(&mut self, name: &[u8]);

    /// Has an `extern` of this name reach the module even if no expression uses it.
    #[cfg(feature = "objects")]
    fn keep_external(&mut self, name: &[u8]);

    /// While finishing: what the unwind tables are to say, if there are to be any.
    #[cfg(feature = "objects")]
    fn frames(&self) -> Option<&crate::frames::Frames>;

    /// Makes `name` stand for a segment or group: for its `paragraph`, or else for the one that a linker gives it.
    #[cfg(feature = "omf")]
    fn define_segment(&mut self, name: &[u8], paragraph: Option<u16>);

    /// Has `seg` give the segment or group `name` for each address that is measured from `base`.
    #[cfg(feature = "omf")]
    fn prefer_segment(&mut self, base: Base, name: &[u8]);

    /// While finishing: what [`Environment::prefer_segment`] gave for an external symbol.
    #[cfg(feature = "omf")]
    fn preferred_segment(&self, symbol: SymbolId) -> Option<SymbolId>;

    /// While finishing: the bytes of each section, for the file. They leave the module if nobody will look at that.
    fn take_contents(&self, module: &mut Module) -> Vec<Vec<u8>>;

    fn report(&mut self, origin: Origin, problem: Problem);
}

/// A line such as `[org 0x100]`, or `%pragma macho no_dead_strip x` without its first two words.
pub(crate) struct FormatDirective<'a> {
    /// In lower case.
    pub name: &'a str,
    pub arguments: &'a [u8],
}

/// What a format writes.
#[derive(Default)]
pub(crate) struct Output {
    pub bytes: Vec<u8>,
    /// What `[map]` asked for, and where it is to go: a file, `stdout` or `stderr`.
    pub map: Option<(PathBuf, Vec<u8>)>,
}

/// An output format. A fresh one sees the source's directives in order, and is then given the module.
pub(crate) trait Backend {
    fn default_bits(&self) -> Bits;

    /// Whether a source starts as `default rel`.
    fn default_rel(&self) -> bool {
        false
    }

    /// Whether a pragma has let the linker split sections at their labels.
    fn has_subsections(&self) -> bool {
        false
    }

    /// The kind of unwind tables that the format's systems read.
    fn unwind_tables(&self) -> Option<TableFormat> {
        None
    }

    fn is_for_windows(&self) -> bool {
        false
    }

    /// The special symbols that may follow `wrt`, such as `..got`.
    fn wrt_targets(&self) -> &'static [&'static str] {
        &[]
    }

    /// Whether an address has a segment, which `seg` gives and `wrt` replaces.
    fn has_segments(&self) -> bool {
        false
    }

    /// The labels with two dots in front that a source may define, such as `..start`.
    fn special_labels(&self) -> &'static [&'static str] {
        &[]
    }

    /// The mode that a `section` directive switches to.
    fn section_bits(&self, _id: SectionId) -> Option<Bits> {
        None
    }

    /// In a format with segments, sees a symbol's first declaration and each with attributes.
    fn declare(&mut self, _symbol: Base, _attributes: &[u8], _environment: &mut dyn Environment) {}

    /// Handles `[section specification]`: finds the section in `sections` or adds it. The specification is empty
    /// for the default section, which the assembler asks for when a label or a byte comes before any `section`.
    fn section(
        &mut self,
        specification: &[u8],
        sections: &mut Vec<Section>,
        environment: &mut dyn Environment,
    ) -> Result<SectionId, Problem>;

    /// Handles a bare `[section]`, which in NASM opens a section whose name is empty.
    fn nameless_section(
        &mut self,
        _sections: &mut Vec<Section>,
        _environment: &mut dyn Environment,
    ) -> Result<SectionId, Problem> {
        Err(Problem::error(FormatError::NamelessSection))
    }

    /// Handles `[sectalign alignment]`, where `alignment` is a power of two.
    fn align_section(&mut self, id: SectionId, alignment: u64, sections: &mut [Section]) {
        let section = &mut sections[id.index()];
        section.alignment = section.alignment.max(alignment);
    }

    /// Handles a `[sectalign alignment]` that comes before any section has been asked for.
    fn align_default_section(&mut self, alignment: u64);

    /// Handles a directive that the assembler does not know. `None`: nor does the format.
    fn directive(
        &mut self,
        _directive: &FormatDirective<'_>,
        _sections: &mut Vec<Section>,
        _environment: &mut dyn Environment,
    ) -> Option<Result<(), Problem>> {
        None
    }

    /// Handles a line that is no statement, if it starts with a directive that only NASM 3 has. It is not a macro as
    /// the others are, because older sources may have a label of its name.
    fn recent_directive(&mut self, _directive: &FormatDirective<'_>) -> Option<Result<(), Problem>> {
        None
    }

    /// Whether `%pragma namespace …` is meant for this format, as `elf` and `elf64` are for ELF64.
    fn owns_pragma_namespace(&self, namespace: &str) -> bool;

    /// Handles a pragma in this format's namespace or in `output`. `None`: the format does not know it.
    fn pragma(
        &mut self,
        _pragma: &FormatDirective<'_>,
        _environment: &mut dyn Environment,
    ) -> Option<Result<(), Problem>> {
        None
    }

    /// Writes the module out, and reports what the format cannot express. A format that places sections itself
    /// sets their addresses and applies the relocations that it can.
    fn finish(self: Box<Self>, module: &mut Module, environment: &mut dyn Environment) -> Output;
}
