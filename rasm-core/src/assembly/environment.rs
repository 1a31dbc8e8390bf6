//! Answers an output format's questions.

use std::path::Path;

use super::unit::TranslationUnit;
use crate::context::{Context, Leftovers};
use crate::diagnostic::Problem;
use crate::expr::{Declaration, Graph, Meaning, Number};
use crate::format::{Backend, Environment};
use crate::frames::Frames;
use crate::layout::Item;
use crate::lex::lex_at;
use crate::limits::Limits;
use crate::module::{Base, Module, Section, SectionId, SymbolId};
use crate::options::Options;
use crate::source::Origin;

pub(super) struct FormatEnvironment<'e, 'c> {
    cx: &'e mut Context<'c>,
    unit: &'e mut TranslationUnit,
    origin: Origin,
    /// For each symbol of the module, its entry in the symbol table.
    table_ids: Vec<SymbolId>,
    /// The reverse, by entry.
    module_ids: Vec<Option<SymbolId>>,
    #[cfg_attr(not(feature = "objects"), allow(dead_code))]
    pub frames: Option<&'e Frames>,
}

impl<'e, 'c> FormatEnvironment<'e, 'c> {
    pub fn new(cx: &'e mut Context<'c>, unit: &'e mut TranslationUnit, origin: Origin) -> Self {
        FormatEnvironment { cx, unit, origin, table_ids: Vec::new(), module_ids: Vec::new(), frames: None }
    }

    pub fn with_symbols(self, table_ids: Vec<SymbolId>) -> Self {
        let mut module_ids = vec![None; self.unit.scope.symbols.all().len()];
        for (index, id) in table_ids.iter().enumerate() {
            module_ids[id.index()] = Some(SymbolId(index as u32));
        }
        FormatEnvironment { table_ids, module_ids, ..self }
    }

    fn table_id(&mut self, name: &[u8]) -> SymbolId {
        let name = self.cx.names.intern(name);
        self.unit.scope.symbols.resolve(name, &mut self.cx.names)
    }
}

impl TranslationUnit {
    pub fn call_format<T>(
        &mut self,
        cx: &mut Context<'_>,
        origin: Origin,
        call: impl FnOnce(&mut dyn Backend, &mut Vec<Section>, &mut dyn Environment) -> T,
    ) -> Option<T> {
        let mut backend = self.reading.backend.take()?;
        let mut sections = std::mem::take(&mut self.reading.sections);
        let result = call(&mut *backend, &mut sections, &mut FormatEnvironment::new(cx, self, origin));
        (self.reading.backend, self.reading.sections) = (Some(backend), sections);
        Some(result)
    }

    /// Enters the section that a directive specifies, or else the default one.
    pub fn enter_section(
        &mut self,
        cx: &mut Context<'_>,
        origin: Origin,
        specification: Option<&[u8]>,
    ) -> Result<(), Problem> {
        let id = self.call_format(cx, origin, |backend, sections, environment| match specification {
            Some([]) => backend.nameless_section(sections, environment),
            _ => backend.section(specification.unwrap_or_default(), sections, environment),
        });
        if let Some(id) = id.transpose()? {
            self.scope.fixed_position = None;
            self.push(Item::Section(id));
            let bits = specification.and(self.reading.backend.as_ref()).and_then(|backend| backend.section_bits(id));
            self.reading.mode.bits = bits.unwrap_or(self.reading.mode.bits);
        }
        Ok(())
    }
}

impl Environment for FormatEnvironment<'_, '_> {
    fn options(&self) -> &Options {
        self.cx.options
    }

    fn limits(&self) -> &Limits {
        &self.cx.limits
    }

    fn source_path(&self) -> &Path {
        &self.cx.sources.file(self.unit.main).path
    }

    fn take_contents(&self, module: &mut Module) -> Vec<Vec<u8>> {
        let contents = |section: &mut Section| match self.cx.leftovers {
            Leftovers::Tidied => section.bytes.clone(),
            Leftovers::Abandoned => std::mem::take(&mut section.bytes),
        };
        module.sections.iter_mut().map(contents).collect()
    }

    fn origin(&self) -> Origin {
        self.origin
    }

    fn graph(&mut self) -> &mut Graph {
        &mut self.unit.layout.evaluator().graph
    }

    fn number(&mut self, expression: &[u8]) -> Result<Number, Problem> {
        let tokens = lex_at(expression, self.origin.pos, &mut self.cx.names);
        let mut parser = self.unit.parser(&tokens, &mut self.cx.names);
        let expression = parser.expression()?;
        parser.expect_end()?;
        self.unit.number_now(expression, &self.cx.names)
    }

    fn number_for(&mut self, symbol: SymbolId, expression: &[u8]) -> Result<Number, Problem> {
        let symbol = self.unit.scope.symbols.get(self.table_ids[symbol.index()]);
        self.origin = symbol.attributes.as_ref().map_or(symbol.origin, |attributes| attributes.origin);
        self.unit.scope.symbols.parent = Some(symbol.name);
        self.number(expression)
    }

    fn symbol(&mut self, name: &[u8]) -> Option<SymbolId> {
        let id = self.table_id(name);
        *self.module_ids.get(id.index())?
    }

    fn declare_external(&mut self, name: &[u8]) {
        let id = self.table_id(name);
        if self.unit.scope.symbols.get(id).declaration.is_none() {
            self.unit.declare(id, Declaration::Extern, self.origin);
        }
    }

    #[cfg(feature = "objects")]
    fn keep_external(&mut self, name: &[u8]) {
        let id = self.table_id(name);
        self.unit.scope.symbols.get_mut(id).is_used = true;
    }

    #[cfg(feature = "omf")]
    fn define_segment(&mut self, name: &[u8], paragraph: Option<u16>) {
        use crate::{expr::Expr, layout::EquItem};
        let (symbol, origin) = (self.table_id(name), self.origin);
        self.unit.push(match paragraph {
            Some(paragraph) => {
                Item::Equ(Box::new(EquItem { symbol, expression: Expr::Constant(paragraph.into()), origin }))
            }
            None => Item::Segment { symbol, origin },
        });
    }

    #[cfg(feature = "omf")]
    fn prefer_segment(&mut self, base: Base, name: &[u8]) {
        let id = self.table_id(name);
        self.unit.scope.symbols.preferred_segments.insert(base, id);
    }

    #[cfg(feature = "omf")]
    fn preferred_segment(&self, symbol: SymbolId) -> Option<SymbolId> {
        let base = Base::External(self.table_ids[symbol.index()]);
        *self.module_ids.get(self.unit.scope.symbols.preferred_segments.get(&base)?.index())?
    }

    fn define_section_label(&mut self, name: &[u8], section: SectionId) {
        let id = self.table_id(name);
        self.unit.scope.symbols.get_mut(id).meaning =
            Some(Meaning { base: Some(Base::Section(section)), offset: 0, late: None });
    }

    #[cfg(feature = "objects")]
    fn frames(&self) -> Option<&Frames> {
        self.frames
    }

    fn report(&mut self, origin: Origin, problem: Problem) {
        self.cx.report(origin, problem);
    }
}
