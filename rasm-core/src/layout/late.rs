//! How a sweep sizes what depends on a late number.

use super::blocks::Copies;
use super::sweep::Sweep;
use super::{LateAction, count};
use crate::embed::Block;
use crate::expr::{Binary, Expr, Number, Scope};
use crate::parse::{Count, Data, DataPiece};

impl Sweep {
    /// Whether the source has any late number, which is all that most sweeps need to know.
    #[inline(always)]
    pub fn has_late_numbers(&self) -> bool {
        !self.evaluator.graph.is_empty()
    }

    /// What is no number counts as 0 here, and emitting reports it.
    fn number(&mut self, expression: Expr, scope: &Scope) -> Number {
        let number = self.evaluate(expression, scope).ok().and_then(|value| value.as_number());
        self.evaluator.warnings.clear();
        number.unwrap_or_default()
    }

    /// The count, if it is late.
    pub fn late_count(&mut self, count: Count, scope: &Scope) -> Option<Number> {
        self.has_late_numbers().then(|| self.number(count.expression, scope)).filter(|count| count.late.is_some())
    }

    /// The counts of the repeats in `data`, if any of them is late. All are worked out at the statement's start.
    pub fn late_counts(&mut self, data: &Data, scope: &Scope) -> Option<Vec<Number>> {
        if !self.has_late_numbers() {
            return None;
        }
        let counts = data.counts().map(|count| {
            self.late_count(count, scope).unwrap_or_else(|| Number::from(self.copies(count, scope) as i64))
        });
        Some(counts.collect::<Vec<_>>()).filter(|counts| counts.iter().any(|count| count.late.is_some()))
    }

    pub fn open_block(&mut self, copies: Copies) {
        self.blocks.open(copies, &mut self.cursor.here, &mut self.evaluator.graph);
    }

    pub fn close_block(&mut self) -> Option<Block> {
        self.blocks.close(&mut self.cursor.here, &mut self.evaluator.graph)
    }

    /// The copies of the block that `action` opens, given the value of its expression.
    pub fn copies_for(&mut self, action: &LateAction, value: Number) -> Copies {
        let mut test = |operator| Copies::AtMostOne(self.evaluator.graph.binary(operator, value, 0.into()));
        match action {
            LateAction::If(_) => test(Binary::NotEqual),
            LateAction::IfNot(_) => test(Binary::Equal),
            _ => Copies::Any(value),
        }
    }

    pub fn switch_block(&mut self) -> Option<Block> {
        self.blocks.switch(&mut self.cursor.here, &mut self.evaluator.graph)
    }

    pub fn place_late(&mut self, action: &LateAction, scope: &Scope) {
        match *action {
            LateAction::If(expression)
            | LateAction::IfNot(expression)
            | LateAction::Repeat(Count { expression, .. }) => {
                let value = self.number(expression, scope);
                let copies = self.copies_for(action, value);
                self.open_block(copies);
            }
            LateAction::Else => _ = self.switch_block(),
            LateAction::Close => _ = self.close_block(),
            LateAction::Error(_) | LateAction::AlignSection(_) => {}
        }
    }

    /// Each repeat of `data` becomes a block.
    pub fn place_late_data(&mut self, data: &Data, counts: Vec<Number>) {
        let mut counts = counts.into_iter();
        for piece in &data.pieces {
            match piece {
                DataPiece::Repeat { .. } => self.open_block(Copies::Any(counts.next().unwrap_or_default())),
                DataPiece::End => _ = self.close_block(),
                _ => self.cursor.advance(count::size_of_piece(piece)),
            }
        }
    }
}
