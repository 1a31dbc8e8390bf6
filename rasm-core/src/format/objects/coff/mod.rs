//! COFF objects: Microsoft's for i386 and x86-64, and the plain kind that DJGPP links.

mod error;
mod relocation;
mod section;
mod symbol;
mod write;

use std::collections::HashMap;

use self::error::CoffError;
use self::section::{Details, Request, Role};
use super::table::{FileOrder, SectionTable};
use crate::diagnostic::Problem;
use crate::format::error::{refuse_symbol_attributes, show, warning};
use crate::format::words::split_word;
use crate::format::{Backend, Directive, Environment, Macro, Output};
use crate::isa::Bits;
use crate::module::{Module, Section, SectionId};
use crate::source::Origin;

pub(in crate::format) const MACROS: &[Macro] = &[
    Macro { name: "export", parameters: "1+", body: "[export %1]" },
    Macro { name: "safeseh", parameters: "1", body: "[safeseh %1]" },
];

const LINKER_OPTIONS: &[u8] = b".drectve";
const HANDLER_TABLE: &[u8] = b".sxdata";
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
    table: SectionTable<Details>,
    /// What `sectalign` asked of `.text` before it existed. It counts once a directive names that section.
    early_alignment: Option<u64>,
    /// The first COMDAT section of each name that is not associative.
    leaders: HashMap<Vec<u8>, SectionId>,
    /// The linker options that `export` has made.
    exports: Vec<u8>,
    /// The names that `safeseh` has registered.
    handlers: Vec<(Vec<u8>, Origin)>,
}

impl Coff {
    pub fn new(flavor: Flavor) -> Self {
        let (table, leaders, exports, handlers) = Default::default();
        Coff { flavor, table, early_alignment: None, leaders, exports, handlers }
    }

    fn add(&mut self, name: &[u8], request: Request, sections: &mut Vec<Section>, origin: Origin) -> SectionId {
        let key = request.key(name);
        let details = Details::new(name, request, self.flavor);
        let section = Section::new(name, details.role.section_kind(), details.alignment().unwrap_or(1), origin);
        let id = self.table.add(&key, section, details, sections);
        if let Some(comdat) = self.table[id].comdat.as_ref().filter(|comdat| !comdat.is_associative()) {
            self.leaders.entry(comdat.name.clone()).or_insert(id);
        }
        id
    }

    /// Makes sure of the section that a directive writes to.
    fn require(&mut self, name: &[u8], role: Role, sections: &mut Vec<Section>, origin: Origin) {
        if self.table.find(name).is_none() {
            self.add(name, Request { role: Some(role), ..Request::default() }, sections, origin);
        }
    }

    /// Applies a directive to a section that is there already. Tells whether they agree.
    fn redeclare(&mut self, id: SectionId, request: Request, section: &mut Section) -> bool {
        if self.table.name_implicit(id) && request.role != Some(Role::Zeroed) {
            let least_alignment = self.table[id].least_alignment;
            self.table[id] = Details::new(&section.name, request, self.flavor);
            self.table[id].least_alignment = least_alignment;
            section.kind = self.table[id].role.section_kind();
            return true;
        }
        let details = &mut self.table[id];
        details.requested_alignment = details.requested_alignment.max(request.alignment);
        request.role.is_none_or(|role| role == details.role) && request.comdat == details.comdat
    }

    fn export(&mut self, arguments: &[u8], sections: &mut Vec<Section>, origin: Origin) -> Result<(), Problem> {
        let (name @ [_, ..], []) = split_word(arguments) else { return Err(Problem::error(CoffError::Export)) };
        self.exports.extend([b"-export:", name, b" "].concat());
        self.require(LINKER_OPTIONS, Role::Information, sections, origin);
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

    /// Adds the exports, and what the options ask for.
    #[cfg_attr(not(feature = "debug-info"), expect(unused_variables))]
    fn add_extras(&mut self, module: &mut Module, environment: &dyn Environment) {
        self.extend(LINKER_OPTIONS, &self.exports, module);
        #[cfg(feature = "debug-info")]
        if environment.options().debug_info && self.flavor != Flavor::Plain {
            let section = super::debug::codeview::section(module, self.flavor == Flavor::Win64, environment);
            let details = Details::new(b"", Request { role: Some(Role::Debug), ..Request::default() }, self.flavor);
            self.table.add(&section.name.clone(), section, details, &mut module.sections);
        }
    }

    /// Adds what directives have collected to the end of the section called `name`.
    fn extend(&self, name: &[u8], bytes: &[u8], module: &mut Module) {
        if let Some(id) = self.table.find(name) {
            let section = &mut module.sections[id.index()];
            section.size = section.size.saturating_add(bytes.len() as u64);
            section.bytes.extend(bytes.iter().filter(|_| self.table[id].role != Role::Zeroed));
        }
    }
}

impl Backend for Coff {
    fn default_bits(&self) -> Bits {
        if self.flavor == Flavor::Win64 { Bits::B64 } else { Bits::B32 }
    }

    fn wrt_targets(&self) -> &'static [&'static str] {
        if self.flavor == Flavor::Win64 { &["..imagebase"] } else { &[] }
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
                let id = self.add(b".text", Request::default(), sections, origin);
                self.table.make_last_implicit();
                id
            }));
        }
        if self.flavor == Flavor::Plain && name.len() > SHORT_NAME {
            environment.report(origin, warning(CoffError::NameCut { name: show(name) }));
            name = &name[..SHORT_NAME];
        }

        let request = Request::parse(attributes, self.flavor)?;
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
        directive: &Directive<'_>,
        sections: &mut Vec<Section>,
        environment: &mut dyn Environment,
    ) -> Option<Result<(), Problem>> {
        let origin = environment.origin();
        match directive.name {
            "export" => Some(self.export(directive.arguments, sections, origin)),
            "safeseh" if self.flavor == Flavor::Win32 => {
                self.handlers.push((directive.arguments.trim_ascii().into(), origin));
                self.require(HANDLER_TABLE, Role::Handlers, sections, origin);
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
        refuse_symbol_attributes(&module.symbols, environment);

        self.add_extras(module, environment);
        let order = self.file_order();
        let symbols = symbol::SymbolTable::new(&self, module, &order, environment);
        self.extend(HANDLER_TABLE, &symbols.handlers.bytes, module);
        Output { bytes: write::object(&self, module, &order, &symbols, environment), map: None }
    }
}
