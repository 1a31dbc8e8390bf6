//! The front end's side of late numbers: their symbols, and the blocks that they repeat or leave out.

use super::statements::FrontEnd;
use super::unit::TranslationUnit;
use crate::context::Context;
use crate::diagnostic::Problem;
use crate::embed::Uses;
use crate::expr::{Expr, Meaning, Node};
use crate::layout::{Cursor, Item, LateAction, LateItem};
use crate::lex::{Token, lex_at};
use crate::module::Module;
use crate::parse::{Count, Repeater};
use crate::preprocess::Opener;
use crate::source::Origin;

causes! {
    enum LateBlockError {
        InBlock { what: String } => "`{what}` cannot depend on a Rust value, which is known only after assembly",
    }
}

impl TranslationUnit {
    /// Gives the symbol of each late operand its value.
    pub fn define_late_operands(&mut self, cx: &mut Context<'_>) {
        for (name, index) in cx.options.embedding.iter().flat_map(|embedding| &embedding.operands) {
            let name = cx.names.intern(name.as_bytes());
            let symbol = self.scope.symbols.resolve(name, &mut cx.names);
            let late = self.layout.evaluator().graph.intern(Node::Operand(*index)).late;
            self.scope.symbols.get_mut(symbol).meaning = Some(Meaning { base: None, offset: 0, late });
        }
    }

    fn push_late(&mut self, action: LateAction, origin: Origin) {
        self.push(Item::Late(Box::new(LateItem { action, origin })));
    }

    /// The expression that `tokens` spell, if its value is a late number.
    fn late_expression(&mut self, cx: &mut Context<'_>, tokens: &[Token]) -> Option<Expr> {
        if self.layout.evaluator().graph.is_empty() {
            return None;
        }
        let mut parser = self.parser(tokens, &mut cx.names);
        let expression = parser.expression().ok().filter(|_| parser.is_at_end())?;
        self.layout.evaluate(expression, &self.scope).ok()?.as_number()?.late.map(|_| expression)
    }

    /// Opens a block if the expression that `tokens` spell is late, and tells whether it did.
    pub fn open_late(&mut self, cx: &mut Context<'_>, tokens: &[Token], opener: Opener, origin: Origin) -> bool {
        let Some(expression) = self.late_expression(cx, tokens) else { return false };
        if self.layout.cursor().section == Some(Cursor::UNPLACED) && self.enter_section(cx, origin, None).is_err() {
            return false;
        }
        let action = match opener {
            Opener::If => LateAction::If(expression),
            Opener::IfNot => LateAction::IfNot(expression),
            Opener::Rep => LateAction::Repeat(Count { expression, repeater: Repeater::Rep, pos: tokens[0].pos }),
        };
        self.scope.fixed_position = None;
        self.reading.late_blocks.push(origin);
        self.push_late(action, origin);
        true
    }

    pub fn late_else(&mut self) {
        if let Some(&origin) = self.reading.late_blocks.last() {
            self.push_late(LateAction::Else, origin);
        }
    }

    pub fn close_late(&mut self) {
        if let Some(origin) = self.reading.late_blocks.pop() {
            self.push_late(LateAction::Close, origin);
        }
    }

    /// An error that counts only if the open blocks are there.
    pub fn late_error(&mut self, message: String, origin: Origin) {
        self.push_late(LateAction::Error(message), origin);
    }

    /// Completes the module's template, once the format has had its say.
    pub fn finish_template(&mut self, module: &mut Module) {
        let Some(template) = &mut module.template else { return };
        template.graph = std::mem::take(&mut self.layout.evaluator().graph);
        for section in &mut template.sections {
            section.check_fields(template.addend_formula, &mut template.graph, &mut template.checks);
        }
    }

    pub fn uses(&self, cx: &Context<'_>) -> Uses {
        let mut uses = Uses::default();
        for symbol in self.scope.symbols.all().iter().filter(|symbol| symbol.is_used) {
            let names = if symbol.meaning.is_some() { &mut uses.defined } else { &mut uses.undefined };
            names.push(cx.names.show(symbol.name));
        }
        uses
    }
}

impl FrontEnd<'_, '_> {
    /// Refuses what would change the lines after the open block, whether that is there or not.
    pub fn refuse_in_late_block(&self, what: &str) -> Result<(), Problem> {
        let Some(&block) = self.unit.reading.late_blocks.last() else { return Ok(()) };
        let help = match what {
            "equ" => "choose the value in an expression, as in `NAME equ condition ? 1 : 2`",
            _ => "move it out of the block, or use `#[cfg(…)]`",
        };
        let problem = Problem::error(LateBlockError::InBlock { what: what.into() });
        Err(problem.related(block, "this block depends on one").help(help))
    }

    /// Handles `[sectalign]` if its effect is late, and tells whether it was.
    pub fn align_section_late(&mut self, arguments: &[Token]) -> Result<bool, Problem> {
        let expression = match self.unit.late_expression(self.cx, arguments) {
            Some(expression) => expression,
            None if self.unit.reading.late_blocks.is_empty() => return Ok(false),
            None => self.whole_expression(arguments)?,
        };
        self.enter_some_section()?;
        let origin = self.origin();
        self.unit.push_late(LateAction::AlignSection(expression), origin);
        Ok(true)
    }

    /// Takes a late `align=` out of a section's specification, and gives its value.
    pub fn take_late_alignment(&mut self, specification: &mut Vec<u8>) -> Option<Vec<Token>> {
        const KEY: &[u8] = b" align=";
        if self.unit.layout.evaluator().graph.is_empty() {
            return None;
        }
        let start = specification.windows(KEY.len()).position(|window| window.eq_ignore_ascii_case(KEY))?;
        let (value, _) = crate::format::split_outside_parentheses(&specification[start + KEY.len()..]);
        let tokens = lex_at(value, self.origin().pos, &mut self.cx.names);
        self.unit.late_expression(self.cx, &tokens)?;
        specification.drain(start..start + KEY.len() + value.len());
        Some(tokens)
    }
}
