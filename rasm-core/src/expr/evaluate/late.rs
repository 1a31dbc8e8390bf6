//! The operators on late numbers. Sums and multiples need nothing here, since a late node is a term like any other.

use super::{Evaluator, Sum, Term, Variable};
use crate::diagnostic::Problem;
use crate::expr::operator::{Binary, Unary};
use crate::expr::program::PostfixStep;
use crate::expr::{Node, NodeId, Number};

causes! {
    enum LateOperatorError {
        NeedsNumbers => "with a Rust value, this operator works on plain numbers, not on an address or a register",
    }
}

impl Evaluator {
    /// Adds a late part to the value on top of the stack.
    pub(super) fn add_late(&mut self, late: NodeId) {
        self.has_late_terms = true;
        let terms = self.graph.terms(Some(late));
        self.terms.extend(terms.into_iter().map(|(id, scale)| Term { variable: Variable::Late(id), scale }));
    }

    /// Takes the late terms out of the only value on the stack.
    pub(super) fn take_late(&mut self) -> Option<NodeId> {
        let late = self.terms.iter().filter_map(Term::late).collect();
        self.terms.retain(|term| term.late().is_none());
        self.graph.sum(late)
    }

    /// Carries out a step if it needs the value of a late number, and tells whether it did.
    pub(super) fn defer(&mut self, step: PostfixStep) -> Result<bool, Problem> {
        let (arity, pos) = match step {
            PostfixStep::Unary(Unary::Negate, _) | PostfixStep::Binary(Binary::Add | Binary::Subtract, _) => {
                return Ok(false);
            }
            PostfixStep::Binary(Binary::Multiply, _) if self.is_plain(0) || self.is_plain(1) => return Ok(false),
            PostfixStep::Select(_) if !self.is_late(2) => return Ok(false),
            PostfixStep::Unary(_, pos) => (1, pos),
            PostfixStep::Binary(operator, pos) => {
                if operator.is_comparison() && (self.is_late(0) || self.is_late(1)) {
                    // Two addresses in one section compare as their difference does with zero.
                    self.subtract();
                    self.push(Some(0), 0);
                }
                (2, pos)
            }
            PostfixStep::Select(pos) => (3, pos),
            _ => return Ok(false),
        };
        if !(0..arity).any(|depth| self.is_late(depth)) {
            return Ok(false);
        }
        let mut operands = [Some(Number::default()); 3];
        for operand in operands[..arity].iter_mut().rev() {
            *operand = self.pop_late().map_err(|problem| problem.at(pos))?;
        }
        let result = match (step, operands) {
            (PostfixStep::Unary(operator, _), [Some(operand), ..]) => {
                Some(self.graph.intern(Node::Unary(operator, operand)))
            }
            (PostfixStep::Binary(operator, _), [Some(left), Some(right), _]) => {
                Some(self.graph.binary(operator, left, right))
            }
            (PostfixStep::Select(_), [Some(condition), Some(yes), Some(no)]) => {
                Some(self.graph.select(condition, yes, no))
            }
            _ => None,
        };
        self.push_number(result.map(|number| number.constant));
        if let Some(late) = result.and_then(|number| number.late) {
            self.add_late(late);
        }
        Ok(true)
    }

    /// The value that lies `depth` below the top of the stack, and its terms.
    fn value_at(&self, depth: usize) -> (Sum, &[Term]) {
        let index = self.stack.len() - 1 - depth;
        let end = self.stack.get(index + 1).map_or(self.terms.len(), |above| above.first_term);
        (self.stack[index], &self.terms[self.stack[index].first_term..end])
    }

    fn is_plain(&self, depth: usize) -> bool {
        matches!(self.value_at(depth), (Sum { unknown: 0, .. }, []))
    }

    fn is_late(&self, depth: usize) -> bool {
        self.value_at(depth).1.iter().any(|term| term.late().is_some())
    }

    /// Takes the top value, which must be a number. `None` if it needs a symbol that has no value yet.
    fn pop_late(&mut self) -> Result<Option<Number>, Problem> {
        let (sum, terms) = self.value_at(0);
        let late: Option<Vec<_>> = terms.iter().map(Term::late).collect();
        let late = self.graph.sum(late.ok_or_else(|| Problem::error(LateOperatorError::NeedsNumbers))?);
        self.stack.pop();
        self.terms.truncate(sum.first_term);
        Ok((sum.unknown == 0).then_some(Number { constant: sum.constant.unwrap_or(0), late }))
    }
}

impl Term {
    fn late(&self) -> Option<(NodeId, i64)> {
        if let Variable::Late(id) = self.variable { Some((id, self.scale)) } else { None }
    }
}
