//! Mach-O objects for i386 and x86-64.

mod error;
mod records;
mod relocation;
mod section;
mod symbol;
mod version;
mod write;

use object::macho;

use self::error::MachoError;
use self::records::BuildVersionCommand;
use self::section::{SectionRequest, full_name, section_kind};
use super::table::SectionTable;
use crate::diagnostic::Problem;
use crate::format::error::show;
use crate::format::words::{split_word, words};
use crate::format::{Backend, Environment, FormatDirective, Macro, Output};
use crate::frames::Dialect;
use crate::isa::Bits;
use crate::module::{Module, Place, Section, SectionId};
use crate::options::TableFormat;
use crate::source::Origin;

pub(in crate::format) const MACROS: &[Macro] = &[
    Macro { name: "subsections_via_symbols", parameters: "0", body: "%pragma macho subsections_via_symbols" },
    Macro { name: "no_dead_strip", parameters: "1+", body: "%pragma macho no_dead_strip %1" },
];

const TEXT: &[u8] = b"__TEXT,__text";
const UNWIND_TABLE: &[u8] = b"__TEXT,__eh_frame";
const UNWIND_TABLE_FLAGS: u32 =
    macho::S_COALESCED | macho::S_ATTR_NO_TOC | macho::S_ATTR_STRIP_STATIC_SYMS | macho::S_ATTR_LIVE_SUPPORT;
const DATA_CONSTANTS: &[u8] = b"__DATA,__const";
const TEXT_CONSTANTS: &[u8] = b"__TEXT,__const";

/// What the module does not hold of a section, whose name there is `segment,section`.
struct SectionDetails {
    flags: u32,
    /// Debug information refers to code by its section, where x86-64 code must name a symbol.
    is_generated: bool,
}

pub(in crate::format) struct Macho {
    is_64: bool,
    header_flags: u32,
    table: SectionTable<SectionDetails>,
    /// What `sectalign` asked of `.text` before it existed.
    early_alignment: u64,
    /// Whether the source has spelled out `__DATA,__const`, rather than `.rodata`.
    constants_are_pinned: bool,
    /// The labels whose sections `no_dead_strip` protects.
    kept: Vec<(Vec<u8>, Origin)>,
    build_version: Option<BuildVersionCommand>,
}

impl Macho {
    pub fn new(bits: Bits) -> Self {
        let (table, kept) = Default::default();
        Macho {
            is_64: bits == Bits::B64,
            header_flags: 0,
            table,
            early_alignment: 1,
            constants_are_pinned: false,
            kept,
            build_version: None,
        }
    }

    fn add(&mut self, name: &[u8], flags: u32, sections: &mut Vec<Section>, origin: Origin) -> SectionId {
        let section = Section::new(name, section_kind(name, flags), 1, origin);
        self.table.add(name, section, SectionDetails { flags, is_generated: false }, sections)
    }

    /// The code section, which comes first even if the source never names it.
    fn text(&mut self, sections: &mut Vec<Section>, origin: Origin) -> SectionId {
        self.table.find(TEXT).unwrap_or_else(|| {
            let id = self.add(TEXT, section::CODE, sections, origin);
            sections[id.index()].alignment = self.early_alignment;
            id
        })
    }

    /// `.rodata` that needs no relocation can share the pages of the code.
    fn move_constants(&mut self, module: &mut Module) {
        if let (Some(id), None) = (self.table.find(DATA_CONSTANTS), self.table.find(TEXT_CONSTANTS))
            && !self.constants_are_pinned
            && module.sections[id.index()].relocations.is_empty()
        {
            module.sections[id.index()].name = TEXT_CONSTANTS.into();
        }
    }

    fn protect_sections(&mut self, module: &Module, environment: &mut dyn Environment) {
        for (name, origin) in &self.kept {
            match environment.symbol(name).map(|id| module.symbols[id.index()].place) {
                Some(Place::Section(id, _)) => self.table[id].flags |= macho::S_ATTR_NO_DEAD_STRIP,
                _ => environment.report(*origin, Problem::error(MachoError::NotALabel { name: show(name) })),
            }
        }
        if environment.options().keep_sections {
            for id in self.table.file_order().ids {
                self.table[id].flags |= macho::S_ATTR_NO_DEAD_STRIP;
            }
        }
    }

    #[cfg(feature = "debug-info")]
    fn add_debug_information(&mut self, module: &mut Module, environment: &dyn Environment) {
        use super::debug::dwarf;
        let target = dwarf::DwarfFlavor { is_wide: self.is_64, offsets: dwarf::Offsets::Fixed };
        for mut section in dwarf::sections(module, target, environment) {
            let name = [b"__DWARF,__", &section.name[1..]].concat();
            section.name.clone_from(&name);
            let details = SectionDetails { flags: macho::S_ATTR_DEBUG, is_generated: true };
            self.table.add(&name, section, details, &mut module.sections);
        }
    }
}

impl Backend for Macho {
    fn default_bits(&self) -> Bits {
        if self.is_64 { Bits::B64 } else { Bits::B32 }
    }

    fn unwind_tables(&self) -> Option<TableFormat> {
        Some(TableFormat::Dwarf)
    }

    fn wrt_targets(&self) -> &'static [&'static str] {
        if self.is_64 { &["..tlvp", "..gotpcrel"] } else { &["..tlvp"] }
    }

    fn section(
        &mut self,
        specification: &[u8],
        sections: &mut Vec<Section>,
        environment: &mut dyn Environment,
    ) -> Result<SectionId, Problem> {
        let text = self.text(sections, environment.origin());
        let (written, attributes) = split_word(specification);
        if written.is_empty() {
            return Ok(text);
        }
        let (name, request) = (full_name(written)?, SectionRequest::parse(attributes)?);
        self.constants_are_pinned |= written == DATA_CONSTANTS;
        let found = self.table.find(name);
        let id = found.unwrap_or_else(|| self.add(name, request.first_flags(name), sections, environment.origin()));
        if !request.agrees_with(self.table[id].flags) {
            return Err(Problem::error(MachoError::Redeclared { name: show(written) }));
        }
        self.table[id].flags |= request.flags;
        self.align_section(id, request.alignment, sections);
        Ok(id)
    }

    fn align_default_section(&mut self, alignment: u64) {
        self.early_alignment = self.early_alignment.max(alignment);
    }

    fn owns_pragma_namespace(&self, namespace: &str) -> bool {
        matches!((namespace, self.is_64), ("macho", _) | ("macho32", false) | ("macho64", true))
    }

    fn has_subsections(&self) -> bool {
        self.header_flags & macho::MH_SUBSECTIONS_VIA_SYMBOLS != 0
    }

    fn recent_directive(&mut self, directive: &FormatDirective<'_>) -> Option<Result<(), Problem>> {
        (directive.name == "build_version")
            .then(|| version::parse(directive.arguments).map(|it| self.build_version = Some(it)))
    }

    fn pragma(
        &mut self,
        pragma: &FormatDirective<'_>,
        environment: &mut dyn Environment,
    ) -> Option<Result<(), Problem>> {
        let mut names = pragma.arguments.split(|&byte| byte == b',').flat_map(words);
        match pragma.name {
            "subsections_via_symbols" if names.next().is_some() => {
                return Some(Err(Problem::error(MachoError::TakesNoArguments)));
            }
            "subsections_via_symbols" => self.header_flags |= macho::MH_SUBSECTIONS_VIA_SYMBOLS,
            "no_dead_strip" => self.kept.extend(names.map(|name| (name.into(), environment.origin()))),
            _ => return self.recent_directive(pragma),
        }
        Some(Ok(()))
    }

    fn finish(mut self: Box<Self>, module: &mut Module, environment: &mut dyn Environment) -> Output {
        self.text(&mut module.sections, environment.origin());
        let marked = environment.options().linker_marks.map(|marks| version::of_macos(marks.macos_version));
        self.build_version = self.build_version.or(marked);
        self.move_constants(module);
        self.protect_sections(module, environment);
        if let Some(section) = super::unwind::eh_frame(UNWIND_TABLE, Dialect::MachO, module, environment) {
            let details = SectionDetails { flags: UNWIND_TABLE_FLAGS, is_generated: true };
            self.table.add(UNWIND_TABLE, section, details, &mut module.sections);
        }
        #[cfg(feature = "debug-info")]
        if environment.options().debug_info {
            self.add_debug_information(module, environment);
        }
        Output { bytes: write::object(&self, module, environment), map: None }
    }
}
