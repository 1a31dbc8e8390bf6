//! COFF objects: Microsoft's for i386 and x86-64, and the plain kind that DJGPP links.

mod error;
mod records;
mod relocation;
mod section;
mod symbol;
mod write;

use std::collections::HashMap;

use self::error::CoffError;
use self::section::{Comdat, SectionDetails, SectionRequest, SectionRole};
use super::table::{FileOrder, SectionTable};
use super::unwind;
use crate::diagnostic::Problem;
use crate::format::error::{show, warning};
use crate::format::words::{split_before, split_word};
use crate::format::{Backend, Environment, FormatDirective, Macro, Output};
use crate::isa::Bits;
use crate::module::{Binding, Module, Place, Section, SectionId, Symbol};
use crate::options::TableFormat;
use crate::source::Origin;

pub(in crate::format) const MACROS: &[Macro] = &[
    Macro { name: "export", parameters: "1+", body: "[export %1]" },
    Macro { name: "safeseh", parameters: "1", body: "[safeseh %1]" },
];

const LINKER_OPTIONS: &[u8] = b".drectve";
const HANDLER_TABLE: &[u8] = b".sxdata";
/// The `wrt` target that stands for a symbol's number in the table, by which `.gehcont$y` and its kin name it.
const SYMBOL_NUMBER: &str = "..symtab";
/// The longest name that fits a header or a symbol, without the string table.
const SHORT_NAME: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::format) enum Flavor {
    Plain,
    Win32,
    Win64,
}

pub(in crate::format) struct Coff {
    flavor: Flavor,
    table: SectionTable<SectionDetails>,
    /// What `sectalign` asked of `.text` before it existed. It counts once a directive names that section.
    early_alignment: Option<u64>,
    /// The first COMDAT section of each name that is not associative.
    leaders: HashMap<Vec<u8>, SectionId>,
    /// The operands of `export`.
    exports: Vec<Vec<u8>>,
    /// The names that `safeseh` has registered.
    handlers: Vec<(Vec<u8>, Origin)>,
}

impl Coff {
    pub fn new(flavor: Flavor) -> Self {
        let (table, leaders, exports, handlers) = Default::default();
        Coff { flavor, table, early_alignment: None, leaders, exports, handlers }
    }

    fn add(&mut self, name: &[u8], request: SectionRequest, sections: &mut Vec<Section>, origin: Origin) -> SectionId {
        let key = request.key(name);
        let details = SectionDetails::new(name, request, self.flavor);
        let section = Section::new(name, details.role.section_kind(), details.alignment().unwrap_or(1), origin);
        let id = self.table.add(&key, section, details, sections);
        if let Some(comdat) = self.table[id].comdat.as_ref().filter(|comdat| !comdat.is_associative()) {
            self.leaders.entry(comdat.name.clone()).or_insert(id);
        }
        id
    }

    /// Makes sure of the section that a directive writes to.
    fn require(&mut self, name: &[u8], role: SectionRole, sections: &mut Vec<Section>, origin: Origin) {
        if self.table.find(name).is_none() {
            self.add(name, SectionRequest { role: Some(role), ..SectionRequest::default() }, sections, origin);
        }
    }

    /// Applies a directive to a section that is there already. Tells whether they agree.
    fn redeclare(&mut self, id: SectionId, request: SectionRequest, section: &mut Section) -> bool {
        if self.table.name_implicit(id) && request.role != Some(SectionRole::Zeroed) {
            let least_alignment = self.table[id].least_alignment;
            self.table[id] = SectionDetails::new(&section.name, request, self.flavor);
            self.table[id].least_alignment = least_alignment;
            section.kind = self.table[id].role.section_kind();
            return true;
        }
        let details = &mut self.table[id];
        details.requested_alignment = details.requested_alignment.max(request.alignment);
        request.role.is_none_or(|role| role == details.role) && request.comdat == details.comdat
    }

    fn export(
        &mut self,
        arguments: &[u8],
        sections: &mut Vec<Section>,
        environment: &mut dyn Environment,
    ) -> Result<(), Problem> {
        let (operand @ [_, ..], []) = split_word(arguments) else { return Err(Problem::error(CoffError::Export)) };
        if exports_have_prefix(environment) {
            environment.keep_external(split_export(operand)[1]);
        }
        self.exports.push(operand.into());
        self.require(LINKER_OPTIONS, SectionRole::Information, sections, environment.origin());
        Ok(())
    }

    /// The sections as the source named them, but for a leader, which comes before those associated with it.
    fn file_order(&self) -> FileOrder {
        let named = self.table.file_order().ids;
        let mut is_placed = vec![false; named.len()];
        let with_leaders = named.into_iter().flat_map(|id| self.leader(id).into_iter().chain([id]));
        FileOrder::new(with_leaders.filter(|id| !std::mem::replace(&mut is_placed[id.index()], true)).collect())
    }

    /// The section whose fate `id` shares.
    fn leader(&self, id: SectionId) -> Option<SectionId> {
        let comdat = self.table[id].comdat.as_ref().filter(|comdat| comdat.is_associative())?;
        self.leaders.get(&comdat.name).copied()
    }

    /// Each section of code gets tables of its own, which the linker drops if it drops that.
    fn add_unwind_tables(&mut self, module: &mut Module, environment: &dyn Environment) {
        for fragments in environment.frames().into_iter().flat_map(unwind::by_section) {
            let comdat = self.table[fragments[0].section].comdat.as_ref().map(Comdat::associate);
            for section in unwind::windows(fragments, SectionId(module.sections.len() as u32), environment) {
                let (role, alignment) = (Some(SectionRole::Constants), Some(section.alignment));
                let details =
                    SectionDetails::new(b"", SectionRequest { role, alignment, comdat: comdat.clone() }, self.flavor);
                self.table.add(b"", section, details, &mut module.sections);
            }
        }
    }

    fn add_exports(&self, module: &mut Module, environment: &mut dyn Environment) {
        for operand in &self.exports {
            let [before, name, after] = split_export(operand);
            let symbol = environment.symbol(name).filter(|_| exports_have_prefix(environment));
            let name = symbol.map_or(name, |id| &module.symbols[id.index()].name);
            self.extend(LINKER_OPTIONS, &[b"-export:", before, name, after, b" "].concat(), module);
        }
    }

    #[cfg(feature = "debug-info")]
    fn add_debug_information(&mut self, module: &mut Module, environment: &dyn Environment) {
        use super::debug::{codeview, dwarf};
        let is_wide = self.flavor == Flavor::Win64;
        let sections = match environment.options().debug_format() {
            Some("dwarf") => dwarf::sections(
                module,
                dwarf::DwarfFlavor { is_wide, offsets: dwarf::Offsets::SectionRelative },
                environment,
            ),
            Some(_) => vec![codeview::section(module, is_wide, environment)],
            None => Vec::new(),
        };
        for section in sections {
            // Padding between the parts that a linker joins would break DWARF's chain of lengths.
            let alignment = (section.name != b".debug$S").then_some(1);
            let details = SectionDetails::new(
                b"",
                SectionRequest { role: Some(SectionRole::Debug), alignment, comdat: None },
                self.flavor,
            );
            self.table.add(&section.name.clone(), section, details, &mut module.sections);
        }
    }

    /// Adds what directives have collected to the end of the section called `name`.
    fn extend(&self, name: &[u8], bytes: &[u8], module: &mut Module) {
        if let Some(id) = self.table.find(name) {
            let section = &mut module.sections[id.index()];
            section.size = section.size.saturating_add(bytes.len() as u64);
            section.bytes.extend(bytes.iter().filter(|_| self.table[id].role != SectionRole::Zeroed));
        }
    }
}

/// Microsoft's linker takes an export by its symbol's whole name, and MinGW's adds the underscore itself. NASM's own
/// `--prefix` leaves exports alone.
fn exports_have_prefix(environment: &dyn Environment) -> bool {
    environment.options().affixes.is_platform_prefix && !environment.options().mingw
}

/// Splits `exported=symbol,DATA` around the name of the symbol, which is the only part that must be there.
fn split_export(operand: &[u8]) -> [&[u8]; 3] {
    let (names, after) = split_before(operand, |byte| byte == b',');
    let (before, name) = names.split_at(names.iter().position(|&byte| byte == b'=').map_or(0, |at| at + 1));
    [before, name, after]
}

impl Backend for Coff {
    fn default_bits(&self) -> Bits {
        if self.flavor == Flavor::Win64 { Bits::B64 } else { Bits::B32 }
    }

    fn unwind_tables(&self) -> Option<TableFormat> {
        (self.flavor == Flavor::Win64).then_some(TableFormat::Windows)
    }

    fn is_for_windows(&self) -> bool {
        self.flavor != Flavor::Plain
    }

    fn wrt_targets(&self) -> &'static [&'static str] {
        match self.flavor {
            Flavor::Plain => &[],
            Flavor::Win32 => &[SYMBOL_NUMBER],
            Flavor::Win64 => &["..imagebase", SYMBOL_NUMBER],
        }
    }

    fn section(
        &mut self,
        specification: &[u8],
        sections: &mut Vec<Section>,
        environment: &mut dyn Environment,
    ) -> Result<SectionId, Problem> {
        let origin = environment.origin();
        let (mut name, attributes) = split_word(specification);
        if name.is_empty() {
            return Ok(self.table.find(b".text").unwrap_or_else(|| {
                let id = self.add(b".text", SectionRequest::default(), sections, origin);
                self.table.make_last_implicit();
                id
            }));
        }
        if self.flavor == Flavor::Plain && name.len() > SHORT_NAME {
            environment.report(origin, warning(CoffError::NameCut { name: show(name) }));
            name = &name[..SHORT_NAME];
        }

        let request = SectionRequest::parse(attributes, self.flavor)?;
        let id = match self.table.find(&request.key(name)) {
            None => self.add(name, request, sections, origin),
            Some(id) => {
                let section = &mut sections[id.index()];
                if !self.redeclare(id, request, section) {
                    let problem = warning(CoffError::Redeclared { name: show(name) });
                    environment.report(origin, problem.related(section.origin, "first declared here"));
                }
                id
            }
        };
        if let Some(alignment) = self.early_alignment.take_if(|_| name == b".text") {
            self.align_section(id, alignment, sections);
        }
        sections[id.index()].alignment = self.table[id].alignment().unwrap_or(1);
        Ok(id)
    }

    fn align_section(&mut self, id: SectionId, alignment: u64, sections: &mut [Section]) {
        let details = &mut self.table[id];
        details.least_alignment = details.least_alignment.max(Some(alignment));
        sections[id.index()].alignment = details.alignment().unwrap_or(1);
    }

    fn align_default_section(&mut self, alignment: u64) {
        self.early_alignment = self.early_alignment.max(Some(alignment));
    }

    fn directive(
        &mut self,
        directive: &FormatDirective<'_>,
        sections: &mut Vec<Section>,
        environment: &mut dyn Environment,
    ) -> Option<Result<(), Problem>> {
        let origin = environment.origin();
        match directive.name {
            "export" => Some(self.export(directive.arguments, sections, environment)),
            "safeseh" if self.flavor == Flavor::Win32 => {
                environment.keep_external(directive.arguments.trim_ascii());
                self.handlers.push((directive.arguments.trim_ascii().into(), origin));
                self.require(HANDLER_TABLE, SectionRole::Handlers, sections, origin);
                Some(Ok(()))
            }
            _ => None,
        }
    }

    fn owns_pragma_namespace(&self, namespace: &str) -> bool {
        use Flavor::{Win32, Win64};
        matches!((namespace, self.flavor), ("coff", _) | ("win", Win32 | Win64) | ("win32", Win32) | ("win64", Win64))
    }

    fn finish(mut self: Box<Self>, module: &mut Module, environment: &mut dyn Environment) -> Output {
        self.add_exports(module, environment);
        self.add_unwind_tables(module, environment);
        #[cfg(feature = "debug-info")]
        self.add_debug_information(module, environment);
        let order = self.file_order();
        let symbols = symbol::SymbolTable::new(&self, module, &order, environment);
        self.extend(HANDLER_TABLE, &symbols.handlers.bytes, module);
        let bytes = write::object(&self, module, &order, &symbols, environment);
        for (id, name) in symbols.comdat_names {
            let origin = module.sections[id.index()].origin;
            module.symbols.push(Symbol::new(name, Binding::Global, Place::Section(id, 0), origin));
        }
        Output { bytes, map: None }
    }
}
