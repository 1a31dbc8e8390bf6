//! Answers an output format's questions.

use std::path::Path;

use super::draft::Draft;
use crate::context::Context;
use crate::diagnostic::Problem;
use crate::expr::{Declaration, Meaning};
use crate::format::Environment;
use crate::frames::Frames;
use crate::lex;
use crate::limits::Limits;
use crate::module::{Base, SectionId, SymbolId};
use crate::options::Options;
use crate::source::Origin;

pub(super) struct FormatEnvironment<'e, 'c> {
    cx: &'e mut Context<'c>,
    draft: &'e mut Draft,
    origin: Origin,
    /// For each symbol of the module, its entry in the symbol table.
    #[cfg_attr(not(feature = "objects"), allow(dead_code))]
    table_ids: Vec<SymbolId>,
    /// The reverse, by entry.
    module_ids: Vec<Option<SymbolId>>,
    #[cfg_attr(not(feature = "objects"), allow(dead_code))]
    pub frames: Option<&'e Frames>,
}

impl<'e, 'c> FormatEnvironment<'e, 'c> {
    pub fn new(cx: &'e mut Context<'c>, draft: &'e mut Draft, origin: Origin) -> Self {
        FormatEnvironment { cx, draft, origin, table_ids: Vec::new(), module_ids: Vec::new(), frames: None }
    }

    pub fn with_symbols(self, table_ids: Vec<SymbolId>) -> Self {
        let mut module_ids = vec![None; self.draft.scope.symbols.all().len()];
        for (index, id) in table_ids.iter().enumerate() {
            module_ids[id.index()] = Some(SymbolId(index as u32));
        }
        FormatEnvironment { table_ids, module_ids, ..self }
    }

    fn table_id(&mut self, name: &[u8]) -> SymbolId {
        let name = self.cx.names.intern(name);
        self.draft.scope.symbols.resolve(name, &mut self.cx.names)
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
        &self.cx.sources.file(self.draft.main).path
    }

    fn origin(&self) -> Origin {
        self.origin
    }

    fn constant(&mut self, expression: &[u8]) -> Result<i64, Problem> {
        let mut tokens = Vec::new();
        lex::tokenize(expression, self.origin.pos, &mut self.cx.names, &mut tokens);
        for token in &mut tokens {
            token.pos = self.origin.pos;
        }
        let mut parser = self.draft.parser(&tokens, &mut self.cx.names);
        let expression = parser.expression()?;
        parser.expect_end()?;
        self.draft.constant_now(expression, &self.cx.names)
    }

    fn constant_for(&mut self, symbol: SymbolId, expression: &[u8]) -> Result<i64, Problem> {
        let symbol = self.draft.scope.symbols.get(self.table_ids[symbol.index()]);
        self.origin = symbol.attributes.as_ref().map_or(symbol.origin, |attributes| attributes.origin);
        self.draft.scope.symbols.parent = Some(symbol.name);
        self.constant(expression)
    }

    fn symbol(&mut self, name: &[u8]) -> Option<SymbolId> {
        let id = self.table_id(name);
        *self.module_ids.get(id.index())?
    }

    fn declare_external(&mut self, name: &[u8]) {
        let id = self.table_id(name);
        if self.draft.scope.symbols.get(id).declaration.is_none() {
            self.draft.declare(id, Declaration::Extern, self.origin);
        }
    }

    #[cfg(feature = "objects")]
    fn keep_external(&mut self, name: &[u8]) {
        let id = self.table_id(name);
        self.draft.scope.symbols.get_mut(id).is_used = true;
    }

    #[cfg(feature = "omf")]
    fn define_segment(&mut self, name: &[u8], paragraph: Option<u16>) {
        use crate::{expr::Expr, layout::Item};
        let (symbol, origin) = (self.table_id(name), self.origin);
        self.draft.push(match paragraph {
            Some(paragraph) => Item::Equ { symbol, expression: Expr::Constant(paragraph.into()), origin },
            None => Item::Segment { symbol, origin },
        });
    }

    #[cfg(feature = "omf")]
    fn prefer_segment(&mut self, base: Base, name: &[u8]) {
        let id = self.table_id(name);
        self.draft.scope.symbols.preferred_segments.insert(base, id);
    }

    #[cfg(feature = "omf")]
    fn preferred_segment(&self, symbol: SymbolId) -> Option<SymbolId> {
        let base = Base::External(self.table_ids[symbol.index()]);
        *self.module_ids.get(self.draft.scope.symbols.preferred_segments.get(&base)?.index())?
    }

    fn define_section_label(&mut self, name: &[u8], section: SectionId) {
        let id = self.table_id(name);
        self.draft.scope.symbols.get_mut(id).meaning = Some(Meaning { base: Some(Base::Section(section)), offset: 0 });
    }

    #[cfg(feature = "objects")]
    fn frames(&self) -> Option<&Frames> {
        self.frames
    }

    fn report(&mut self, origin: Origin, problem: Problem) {
        self.cx.reporter.report(origin, problem);
    }
}
