//! The symbols' side of the last sweep: their final values, what is wrong with them, and the module's table.

use super::{Emitted, Emitter};
use crate::diagnostic::{Problem, WarningClass};
use crate::expr::{Certainty, Declaration, Definition, Expr, Meaning, Number, Value};
use crate::module::{Base, Binding, Module, Place, Symbol, SymbolId};
use crate::parse;
use crate::source::Pos;

causes! {
    enum LabelError {
        Conflict { name: String } => "`{name}` is defined twice, with different values",
        Repeated { name: String } => "`{name}` is defined twice, with the same value",
        Moved { name: String } => "`{name}` changes its value while the output is written",
        NotStorable => "a symbol can stand for a number or an address, and this is neither",
        BareCommon { name: String } => "`{name}` is `common`, so it does not get the prefix or suffix of global names",
    }
}

const ONE_LABEL_FOR_EACH_BRANCH: &str =
    "all branches on a Rust value are assembled, so each needs its own label; or put one before the `%if`";

impl Emitter<'_, '_> {
    /// The final value of an expression. `None`: it has none, and that has been reported.
    pub(super) fn evaluate(&mut self, expression: Expr, pos: Option<Pos>) -> Option<Value> {
        let result = self.sweep.evaluate(expression, self.scope);
        self.check(result, expression, pos)
    }

    fn check(&mut self, result: Result<Value, Problem>, expression: Expr, pos: Option<Pos>) -> Option<Value> {
        for warning in std::mem::take(&mut self.sweep.evaluator.warnings) {
            self.report(warning);
        }
        if self.sweep.has_late_numbers() {
            self.check_labels_exist(expression);
        }
        if let Ok(value) = result
            && value.address.certainty == Certainty::Known
        {
            return Some(value);
        }
        let undefined: Vec<Problem> = (self.scope.programs.symbols(expression))
            .filter(|(id, _)| self.scope.symbols.get(*id).meaning.is_none())
            .map(|(id, pos)| parse::undefined_symbol(id, &self.scope.symbols, &self.cx.names).at(pos))
            .collect();
        let pos = pos.or_else(|| self.scope.programs.symbols(expression).next().map(|(_, pos)| pos));
        let other = result.err().filter(|_| undefined.is_empty());
        for problem in undefined.into_iter().chain(other) {
            self.report(if let Some(pos) = pos { problem.at(pos) } else { problem });
        }
        None
    }

    pub(super) fn equ(&mut self, symbol: SymbolId, expression: Expr) {
        let result = self.sweep.evaluate_equ(expression, self.scope);
        let Value { address, registers, .. } = self.check(result, expression, None).unwrap_or_default();
        if registers[0].is_some() {
            self.report(Problem::error(LabelError::NotStorable).help("to name a register, use `%define`"));
        } else if address.wrt.is_some() {
            self.report(Problem::error(LabelError::NotStorable));
        }
        if address.late.is_some() {
            self.check_late_symbol(address.late.into());
        }
        self.define(symbol, Meaning::of(address));
    }

    pub(super) fn define(&mut self, id: SymbolId, meaning: Meaning) {
        let definition = self.scope.symbols.define(id, meaning);
        let symbol = self.scope.symbols.get_mut(id);
        let name = || self.cx.names.show(symbol.name);
        let problem = match definition {
            Definition::Conflict if self.sweep.blocks.guard() != Number::TRUE => {
                Problem::error(LabelError::Conflict { name: name() }).help(ONE_LABEL_FOR_EACH_BRANCH)
            }
            Definition::Conflict => Problem::error(LabelError::Conflict { name: name() }),
            Definition::Repeated => Problem::warning(WarningClass::LabelRedef, LabelError::Repeated { name: name() }),
            Definition::Changed if !self.cx.reporter.has_errors() => Problem::error(LabelError::Moved { name: name() }),
            Definition::Changed | Definition::Unchanged => {
                symbol.origin = self.origin;
                self.check_common_name(id);
                return self.definitions.push(id);
            }
        };
        let first = symbol.origin;
        self.report(if definition == Definition::Changed {
            problem
        } else {
            problem.related(first, "first defined here")
        });
    }

    /// Under another name than C's, a common variable still links, and is no longer shared.
    fn check_common_name(&mut self, id: SymbolId) {
        let symbol = self.scope.symbols.get(id);
        let Some(Declaration::Common(_)) = symbol.declaration else { return };
        let affixes = &self.cx.affixes;
        if !affixes.global.is_around(&affixes.common().around(self.cx.names.text(symbol.name))) {
            let cause = LabelError::BareCommon { name: self.cx.names.show(symbol.name) };
            self.report(Problem::warning(WarningClass::Suspect, cause).help("write it as part of the name"));
        }
    }

    pub(super) fn external(&mut self, id: SymbolId) {
        let symbol = self.scope.symbols.get(id);
        let is_wanted = symbol.is_used || symbol.declaration == Some(Declaration::Required);
        if is_wanted && symbol.meaning == Some(Meaning::external(id)) {
            self.definitions.push(id);
        }
    }

    pub(super) fn into_module(mut self) -> Emitted {
        let mut module_ids = vec![None; self.scope.symbols.all().len()];
        self.definitions.retain({
            let (module_ids, mut count) = (&mut module_ids, 0);
            move |id| {
                let is_new = module_ids[id.index()].is_none();
                module_ids[id.index()].get_or_insert(SymbolId(count));
                count += is_new as u32;
                is_new
            }
        });
        let renumber = |id: SymbolId| module_ids[id.index()].unwrap_or(id);

        for relocation in self.sections.iter_mut().flat_map(|section| &mut section.relocations) {
            if let Some(Base::External(id) | Base::Segment(id)) = &mut relocation.target {
                *id = renumber(*id);
            }
            relocation.frame = relocation.frame.map(renumber);
        }
        let template = self.cx.options.embedding.as_ref().map(|_| self.take_template(renumber));
        let describe = |&id: &SymbolId| {
            let symbol = self.scope.symbols.get(id);
            let Meaning { base, offset, .. } = symbol.meaning.unwrap_or(Meaning::external(id));
            let place = match (base, symbol.declaration) {
                (None, _) => Place::Constant(offset),
                (Some(Base::Section(section)), _) => Place::Section(section, offset),
                (Some(Base::Segment(_)), _) => Place::Segment,
                (Some(Base::External(other)), _) if other != id => Place::Alias(renumber(other), offset),
                (_, Some(Declaration::Common(size))) => Place::Common(size),
                _ => Place::External,
            };
            let (binding, affix) = match symbol.declaration {
                None => (Binding::Local, &self.cx.affixes.local),
                Some(Declaration::Static) => (Binding::Local, &self.cx.affixes.global),
                Some(Declaration::Common(_)) => (Binding::Global, self.cx.affixes.common()),
                Some(_) => (Binding::Global, &self.cx.affixes.global),
            };
            let name = affix.around(self.cx.names.text(symbol.name));
            let attributes = symbol.attributes.clone();
            let (element_size, origin) = (symbol.element_size, symbol.origin);
            Symbol { name, binding, place, attributes, element_size, function_size: None, origin }
        };
        let symbols = self.definitions.iter().map(describe).collect();
        Emitted {
            module: Module { sections: self.sections, symbols, template, ..Module::default() },
            table_ids: self.definitions,
            trail: self.tracker.map(|tracker| tracker.trail),
        }
    }
}
