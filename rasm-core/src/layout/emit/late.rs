//! Fills the module's template: the blocks, fields and checks that wait for late numbers.

use std::path::Path;
use std::sync::Arc;

use super::Emitter;
use crate::diagnostic::Problem;
use crate::embed::{Block, Check, Field, Role, Rule, SectionTemplate, SymbolTemplate, Template};
use crate::expr::{Address, Binary, Declaration, Expr, NodeId, Number};
use crate::layout::blocks::Copies;
use crate::layout::field::{FieldSite, Filling};
use crate::layout::{LateAction, LateItem};
use crate::limits::Limit;
use crate::module::{Base, Relocation, RelocationKind, SectionId, SectionKind, SymbolId};
use crate::parse::{Count, Repeater};
use crate::sort::SortRarely;

causes! {
    enum LateError {
        NotANumber => "a plain number is needed here, not an address or a register",
        Uneven => "this is not the same step further in each copy of a `%rep` whose count is a Rust value",
        UnevenSize => "in a `%rep` whose count is a Rust value, no size or condition can depend on the position",
        OutsideRepeat => "this uses a label of a `%rep` whose count is a Rust value, from outside it",
        ExportedFromRepeat { name: String } => "`{name}` is in a `%rep` whose count is a Rust value, so it cannot be `global`",
        Circular => "the size of this depends on itself",
        SmartAlign => "smartalign's `align` cannot follow a size that depends on a Rust value",
    }
}

/// More than any address space in use. It keeps sizes from wrapping around.
const LARGEST_RESERVATION: i64 = 1 << 56;

impl Emitter<'_, '_> {
    fn check_late(&mut self, rule: Rule, value: Number) {
        let (path, line) = self.cx.sources.line_of(self.origin);
        self.template.checks.push(Check { rule, value, guard: self.sweep.blocks.guard(), path, line });
        self.check_origins.push(self.origin);
    }

    fn section_template(&mut self, id: SectionId) -> &mut SectionTemplate {
        self.template.sections.resize_with(self.sections.len().max(id.index() + 1), Default::default);
        &mut self.template.sections[id.index()]
    }

    /// The position, which must be in a section.
    fn position(&self, offset: i64) -> Number {
        Number { constant: offset, late: self.sweep.cursor.here.late }
    }

    pub(super) fn note_late_line(&mut self, section: SectionId, offset: u64, path: Arc<Path>, line: u32) {
        let position = self.position(offset as i64);
        if let Some(drifting) = self.sweep.evaluator.graph.split_drift(position) {
            self.section_template(section).lines.push((drifting.first, path, line));
        }
    }

    /// A label in a `%if` is there only if its block is.
    pub(super) fn check_labels_exist(&mut self, expression: Expr) {
        let symbols: Vec<SymbolId> = self.scope.programs.symbols(expression).map(|(id, _)| id).collect();
        for id in symbols {
            let exists = self.sweep.blocks.guard_of(id);
            if exists != Number::TRUE && exists != self.sweep.blocks.guard() {
                let name = self.cx.names.show(self.scope.symbols.get(id).name);
                self.check_late(Rule::Holds(format!("`{name}` is not defined, since its block is left out")), exists);
            }
        }
    }

    /// Checks the value of an `equ`.
    pub(super) fn check_late_symbol(&mut self, value: Number) {
        match self.sweep.evaluator.graph.drifts(value) {
            true => self.report(Problem::error(LateError::OutsideRepeat)),
            false => self.check_late(Rule::Exists, value),
        }
    }

    pub(super) fn refuse_late_padding(&mut self) {
        let help = "write `align 16, nop`, which pads with the instruction that it is given";
        self.report(Problem::error(LateError::SmartAlign).help(help));
    }

    /// The value of an expression that decides a size.
    fn steady_number(&mut self, expression: Expr, rule: Rule) -> Number {
        let Some(value) = self.evaluate(expression, None) else { return Number::default() };
        match value.as_number() {
            None => self.report(Problem::error(LateError::NotANumber)),
            Some(number) if self.sweep.evaluator.graph.drifts(number) => {
                let help = "pad each copy to a fixed size instead, as in `times 16 - ($ - .start) nop`";
                self.report(Problem::error(LateError::UnevenSize).help(help));
            }
            Some(number) => {
                self.check_late(rule, number);
                return number;
            }
        }
        Number::default()
    }

    /// The value of a count, which is checked now if it is known and otherwise later.
    pub(super) fn checked_count(&mut self, count: Count) -> Number {
        if count.repeater != Repeater::Rep && self.sweep.late_count(count, self.scope).is_none() {
            return Number::from(self.copies(count) as i64);
        }
        let what = count.repeater.description();
        let pads = self.scope.programs.reads_position(count.expression);
        self.steady_number(count.expression, if pads { Rule::Pads(what) } else { Rule::Counts(what) })
    }

    pub(super) fn late(&mut self, item: &LateItem) {
        self.origin = item.origin;
        match &item.action {
            &LateAction::If(expression) | &LateAction::IfNot(expression) => {
                let value = self.steady_number(expression, Rule::Exists);
                let copies = self.sweep.copies_for(&item.action, value);
                self.sweep.open_block(copies);
            }
            &LateAction::Repeat(count) => {
                let count = self.checked_count(count);
                self.sweep.open_block(Copies::Any(count));
            }
            LateAction::Else => {
                let block = self.sweep.switch_block();
                self.keep_block(block);
            }
            LateAction::Close => self.close_block(),
            LateAction::Error(message) => self.check_late(Rule::Holds(message.clone()), 0.into()),
            &LateAction::AlignSection(expression) => {
                let asked = self.steady_number(expression, Rule::Aligns);
                let Some(section) = self.sweep.cursor.section else { return };
                let (guard, before) = (self.sweep.blocks.guard(), self.section_template(section).alignment);
                let graph = &mut self.sweep.evaluator.graph;
                let asked = graph.select(guard, asked, 0.into());
                self.section_template(section).alignment = self.sweep.evaluator.graph.max(before, asked);
            }
        }
    }

    /// Closes a block, and checks that all its copies together are not too large.
    pub(super) fn close_block(&mut self) {
        let block = self.sweep.close_block();
        if let Some(Block { count, stride, .. }) = block {
            let most = if self.keeps_bytes() { self.cx.limits.get(Limit::Bytes) as i64 } else { LARGEST_RESERVATION };
            let graph = &mut self.sweep.evaluator.graph;
            let divisor = graph.max(stride, 1.into());
            let room = graph.binary(Binary::Divide, most.into(), divisor);
            let fits = graph.binary(Binary::LessEqual, count, room);
            // With no copies, their size need not exist.
            let fits = if stride.late.is_some() { graph.select(count, fits, Number::TRUE) } else { fits };
            self.check_late(Rule::Holds(format!("this takes more than {most} bytes")), fits);
        }
        self.keep_block(block);
    }

    fn keeps_bytes(&self) -> bool {
        let section = self.sweep.cursor.section.and_then(|id| self.sections.get(id.index()));
        section.is_some_and(|section| section.kind != SectionKind::Zeroed)
    }

    fn keep_block(&mut self, block: Option<Block>) {
        let (Some(block), Some(section)) = (block, self.sweep.cursor.section) else { return };
        let (late, keeps_bytes) = (self.sweep.cursor.here.late, self.keeps_bytes());
        let template = self.section_template(section);
        template.size.late = late;
        if keeps_bytes && block.start < block.end {
            template.blocks.push(block);
        }
    }

    /// The late part of a field's number or addend.
    pub(super) fn late_part(&mut self, site: &FieldSite, address: &Address, filling: &Filling) -> Option<NodeId> {
        let (target, here) = (Number::from(address.late), Number::from(self.sweep.cursor.here.late));
        let graph = &mut self.sweep.evaluator.graph;
        match (filling, site.kind) {
            _ if graph.is_empty() => None,
            (Filling::Number { .. }, RelocationKind::Relative) if address.self_relative => None,
            (Filling::Number { .. }, RelocationKind::Relative) => graph.subtract(target, here).late,
            (Filling::Relocation { .. }, _) if address.self_relative => graph.add(target, here).late,
            _ => address.late,
        }
    }

    /// Whether a field with this late part needs the template.
    pub(super) fn is_late(&self, late: Option<NodeId>) -> bool {
        late.is_some() || self.sweep.cursor.here.late.is_some() || self.sweep.blocks.guard() != Number::TRUE
    }

    pub(super) fn late_field(&mut self, section: SectionId, relocation: Relocation, role: Role, value: Number) {
        let (position, guard) = (self.position(relocation.offset as i64), self.sweep.blocks.guard());
        match self.sweep.evaluator.graph.split_drift(value) {
            None => self.report(Problem::error(LateError::Uneven)),
            Some(drifting) if drifting.drifts.iter().any(|drift| !self.sweep.blocks.is_open(drift.0)) => {
                self.report(Problem::error(LateError::OutsideRepeat));
            }
            Some(_) => {
                let field = Field { relocation, role, value, drifts: Vec::new(), position, guard };
                self.section_template(section).fields.push(field);
            }
        }
    }

    /// Reports what only the whole graph shows. It must come before the symbols are numbered.
    pub(super) fn check_template(&mut self) {
        let graph = &self.sweep.evaluator.graph;
        let is_circular = |checks: &[Check]| graph.order(checks.iter().map(|check| check.value)).is_none();
        if is_circular(&self.template.checks) {
            let first = self.template.checks.chunks(1).position(is_circular);
            self.origin = self.check_origins[first.unwrap_or(0)];
            self.report(Problem::error(LateError::Circular));
        }
        for index in 0..self.definitions.len() {
            let symbol = self.scope.symbols.get(self.definitions[index]);
            let drifts = symbol.meaning.is_some_and(|meaning| self.sweep.evaluator.graph.drifts(meaning.late.into()));
            if drifts && symbol.declaration.is_some_and(|declaration| declaration != Declaration::Static) {
                let name = self.cx.names.show(symbol.name);
                self.origin = symbol.origin;
                self.report(Problem::error(LateError::ExportedFromRepeat { name }));
            }
        }
    }

    /// `module_id` gives a symbol's index in the module.
    pub(super) fn take_template(&mut self, module_id: impl Fn(SymbolId) -> SymbolId) -> Box<Template> {
        let mut template = std::mem::take(&mut self.template);
        template.sections.resize_with(self.sections.len(), Default::default);
        for (late, section) in template.sections.iter_mut().zip(&self.sections) {
            late.size.constant = section.size as i64;
            late.blocks.sort_rarely(|block| block.id.index());
            for field in &mut late.fields {
                if let Some(Base::External(id)) = &mut field.relocation.target {
                    *id = module_id(*id);
                }
            }
        }
        let describe = |&id: &SymbolId| {
            let meaning = self.scope.symbols.get(id).meaning;
            let offset = meaning.map(|meaning| Number { constant: meaning.offset, late: meaning.late });
            let offset = offset.filter(|&offset| !self.sweep.evaluator.graph.drifts(offset));
            SymbolTemplate { offset, exists: self.sweep.blocks.guard_of(id), export: None }
        };
        template.symbols = self.definitions.iter().map(describe).collect();
        Box::new(template)
    }
}
