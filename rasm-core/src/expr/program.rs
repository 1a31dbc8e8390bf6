//! Compiled expressions.

use super::Wrt;
use super::operator::{Binary, Unary};
use super::terms::combine_like_terms;
use crate::isa::Register;
use crate::module::SymbolId;
use crate::source::Pos;

/// A compiled expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Expr {
    Constant(i64),
    /// A range of the steps in [`Programs`].
    Program {
        start: u32,
        end: u32,
    },
}

/// An expression that is one symbol and nothing else, by the index of its step.
#[derive(Clone, Copy)]
pub(crate) struct LoneSymbol(u32);

impl From<LoneSymbol> for Expr {
    fn from(LoneSymbol(start): LoneSymbol) -> Expr {
        Expr::Program { start, end: start + 1 }
    }
}

/// One step of a postfix program.
#[derive(Clone, Copy, Debug)]
pub(super) enum PostfixStep {
    Number(i64),
    Register(Register),
    Symbol(SymbolId, Pos),
    Here,
    SectionStart,
    Unary(Unary, Pos),
    Binary(Binary, Pos),
    /// `?:`
    Select(Pos),
    Wrt(Wrt),
    /// `seg`
    Segment(Pos),
    /// `wrt`, with a segment as its right operand.
    WrtSegment(Pos),
    /// Constants were summed while compiling; see [`BaseHint::Summed`](super::BaseHint::Summed).
    Summed,
    /// The steps that follow forgive what NASM reports and then goes on from.
    Lenient,
}

/// The steps of many expressions, end to end.
#[derive(Default)]
pub(crate) struct Programs {
    pub(super) steps: Vec<PostfixStep>,
}

impl Programs {
    pub fn len(&self) -> usize {
        self.steps.len()
    }

    /// Drops the expressions compiled since [`Programs::len`] was `length`.
    pub fn truncate(&mut self, length: usize) {
        self.steps.truncate(length);
    }

    pub(super) fn steps(&self, expression: Expr) -> &[PostfixStep] {
        match expression {
            Expr::Constant(_) => &[],
            Expr::Program { start, end } => &self.steps[start as usize..end as usize],
        }
    }

    /// Compiles `seg (expression)`.
    pub(super) fn segment_of(&mut self, expression: Expr, pos: Pos) -> Expr {
        let start = self.steps.len() as u32;
        match expression {
            Expr::Constant(value) => self.steps.push(PostfixStep::Number(value)),
            Expr::Program { start, end } => self.steps.extend_from_within(start as usize..end as usize),
        }
        self.steps.push(PostfixStep::Segment(pos));
        Expr::Program { start, end: self.steps.len() as u32 }
    }

    pub fn lone_symbol(&self, expression: Expr) -> Option<LoneSymbol> {
        let (Expr::Program { start, .. }, [PostfixStep::Symbol(..)]) = (expression, self.steps(expression)) else {
            return None;
        };
        Some(LoneSymbol(start))
    }

    /// The symbol, with where it was written.
    pub fn symbol(&self, lone: LoneSymbol) -> (SymbolId, Pos) {
        match self.steps[lone.0 as usize] {
            PostfixStep::Symbol(id, pos) => (id, pos),
            _ => unreachable!("an expression's steps stay as long as it is in use"),
        }
    }

    /// Whether the expression has `$` or `$$` in it.
    pub fn reads_position(&self, expression: Expr) -> bool {
        self.steps(expression).iter().any(|step| matches!(step, PostfixStep::Here | PostfixStep::SectionStart))
    }

    /// Whether a later pass could give the expression another value.
    pub fn reads_layout(&self, expression: Expr) -> bool {
        self.steps(expression)
            .iter()
            .any(|step| matches!(step, PostfixStep::Symbol(..) | PostfixStep::Here | PostfixStep::SectionStart))
    }

    pub fn has_symbols(&self, expression: Expr) -> bool {
        self.symbols(expression).next().is_some()
    }

    /// The symbols that are added more often than they are subtracted, as `table` is in `base + table - base`.
    pub fn added_symbols(&self, expression: Expr) -> impl Iterator<Item = SymbolId> {
        let mut counts = Vec::<(SymbolId, i64)>::new();
        // Read backwards, each operator comes before its operands, so it can hand them their signs.
        let mut signs = vec![1];
        for step in self.steps(expression).iter().rev() {
            let sign = signs.pop().unwrap_or(0);
            match step {
                PostfixStep::Symbol(id, _) => counts.push((*id, sign)),
                PostfixStep::Number(_) | PostfixStep::Register(_) | PostfixStep::Here | PostfixStep::SectionStart => {}
                PostfixStep::Binary(Binary::Subtract, _) => signs.extend([sign, -sign]),
                PostfixStep::Binary(..) => signs.extend([sign, sign]),
                PostfixStep::Unary(Unary::Negate, _) => signs.push(-sign),
                PostfixStep::Select(_) => signs.extend([0, sign, sign]),
                PostfixStep::Segment(_) => signs.push(0),
                PostfixStep::WrtSegment(_) => signs.extend([sign, 0]),
                PostfixStep::Unary(..) | PostfixStep::Wrt(_) | PostfixStep::Summed | PostfixStep::Lenient => {
                    signs.push(sign)
                }
            }
        }
        combine_like_terms(&mut counts);
        counts.into_iter().filter(|&(_, count)| count > 0).map(|(id, _)| id)
    }

    /// The symbols in the expression, with where each was written.
    pub fn symbols(&self, expression: Expr) -> impl Iterator<Item = (SymbolId, Pos)> {
        self.steps(expression).iter().filter_map(|step| match step {
            PostfixStep::Symbol(id, pos) => Some((*id, *pos)),
            _ => None,
        })
    }
}
