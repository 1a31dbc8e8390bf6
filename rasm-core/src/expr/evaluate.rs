//! Runs a compiled expression against the symbols' current values.

mod late;

use super::operator::{Binary, Logarithm, Unary};
use super::program::PostfixStep;
use super::{Address, BaseHint, Certainty, Expr, Graph, Meaning, NodeId, Programs, RegisterTerm, Symbols, Value, Wrt};
use crate::diagnostic::{Problem, WarningClass};
use crate::isa::Register;
use crate::module::Base;
use crate::source::Pos;

causes! {
    enum EvaluationError {
        NeedsNumber { found: &'static str } => "this operator works on plain numbers, not on {found}",
        Incomparable => "these values cannot be compared, since their difference is not a plain number",
        NotRelocatable => "no relocation can express this value",
        DroppedBase => "a label counts here as its offset into its section, not as its address",
        NoSegment => "only the address of a label or an external symbol has a segment",
        NotASegment => "`wrt` takes a relocatable segment or group, or `seg` of a symbol",
        TooManyRegisters => "an address can have at most two registers",
    }
}

const ADDRESS_HELP: &str = "a label's address is not known until the program is placed; its distance from the start of \
                            its section is, as in `(label - $$)`";

/// The value of `$`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Location {
    pub base: Option<Base>,
    pub offset: i64,
    pub late: Option<NodeId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Variable {
    Register(Register),
    Base(Base),
    Late(NodeId),
}

#[derive(Clone, Copy)]
struct Term {
    variable: Variable,
    scale: i64,
}

/// A value on the stack. Its terms are those from `first_term` up to the next value's.
#[derive(Clone, Copy)]
struct Sum {
    /// `None` differs from zero only for [`BaseHint::Summed`].
    constant: Option<i64>,
    /// The scale of all symbols with no value yet, taken as one variable so that `b - a` cancels.
    unknown: i64,
    first_term: usize,
}

#[derive(Default)]
pub(crate) struct Evaluator {
    stack: Vec<Sum>,
    terms: Vec<Term>,
    hint: BaseHint,
    /// What evaluation has warned of, for the caller to take.
    pub warnings: Vec<Problem>,
    /// An external name may stand for any address, so it is not unequal to all else, and has no offset to fall back on.
    pub externals_are_opaque: bool,
    pub graph: Graph,
    /// Whether the expression at hand has met a late number.
    has_late_terms: bool,
}

impl Evaluator {
    pub fn evaluate(
        &mut self,
        expression: Expr,
        programs: &Programs,
        symbols: &Symbols,
        here: Location,
    ) -> Result<Value, Problem> {
        let steps = match expression {
            Expr::Constant(offset) => return Ok(Value::of(Address::constant(offset))),
            Expr::Program { .. } => programs.steps(expression),
        };
        if let [PostfixStep::Symbol(id, _)] = steps
            && let Some(Meaning { base, offset, late }) = symbols.get(*id).meaning
        {
            return Ok(Value::of(Address { base, late, ..Address::constant(offset) }));
        }
        let address = self.run(steps, symbols, here)?;
        self.result(address, here)
    }

    /// Evaluates the right side of an `equ`.
    pub fn evaluate_equ(
        &mut self,
        expression: Expr,
        programs: &Programs,
        symbols: &Symbols,
        here: Location,
    ) -> Result<Value, Problem> {
        if let Expr::Constant(offset) = expression {
            return Ok(Value::of(Address::constant(offset)));
        }
        let address = self.run(programs.steps(expression), symbols, here)?;
        // Dropped base: NASM takes `512 - label` or `label * 2` here, with the label as an offset into its section.
        let count = self.terms.len();
        self.terms.retain(|term| match term.variable {
            Variable::Base(Base::External(_)) if self.externals_are_opaque => true,
            Variable::Base(base) => term.scale == 1 || term.scale == -1 && here.base != Some(base),
            Variable::Register(_) | Variable::Late(_) => true,
        });
        if self.terms.len() < count {
            self.warnings
                .push(Problem::warning(WarningClass::Suspect, EvaluationError::DroppedBase).help(ADDRESS_HELP));
        }
        self.result(address, here)
    }

    /// Leaves the value on the stack, and gives what else there is to know about it.
    fn run(&mut self, steps: &[PostfixStep], symbols: &Symbols, here: Location) -> Result<Address, Problem> {
        let mut address = Address::default();
        self.stack.clear();
        self.terms.clear();
        self.hint = BaseHint::None;
        self.has_late_terms = false;
        let mut is_lenient = false;
        for step in steps {
            if self.has_late_terms && self.defer(*step)? {
                continue;
            }
            match *step {
                PostfixStep::Lenient => is_lenient = true,
                PostfixStep::Unary(Unary::Logarithm(Logarithm::Exact), pos) if is_lenient => {
                    self.unary(Unary::Logarithm(Logarithm::Floor), pos)?
                }
                PostfixStep::Binary(operator, _) if is_lenient => self.lenient_binary(operator)?,
                PostfixStep::Number(value) => self.push(Some(value), 0),
                PostfixStep::Register(register) => self.push_register(register),
                PostfixStep::Here => self.push_address(here.base, here.offset, here.late),
                PostfixStep::SectionStart => self.push_address(here.base, 0, None),
                PostfixStep::Symbol(id, _) => match symbols.get(id).meaning {
                    Some(meaning) => self.push_address(meaning.base, meaning.offset, meaning.late),
                    None => {
                        address.certainty = Certainty::Cancelled;
                        self.push(None, 1);
                    }
                },
                PostfixStep::Unary(operator, pos) => self.unary(operator, pos)?,
                PostfixStep::Binary(operator, pos) => self.binary(operator).map_err(|problem| problem.at(pos))?,
                PostfixStep::Select(pos) => self.select().map_err(|problem| problem.at(pos))?,
                PostfixStep::Wrt(target) => address.wrt = Some(target),
                PostfixStep::Segment(pos) => self.segment(symbols).map_err(|problem| problem.at(pos))?,
                PostfixStep::WrtSegment(pos) => address.wrt = self.pop_frame().map_err(|problem| problem.at(pos))?,
                PostfixStep::Summed => self.hint = BaseHint::Summed,
            }
        }
        Ok(address)
    }

    fn push(&mut self, constant: Option<i64>, unknown: i64) {
        self.stack.push(Sum { constant, unknown, first_term: self.terms.len() });
    }

    fn push_register(&mut self, register: Register) {
        self.push(None, 0);
        self.terms.push(Term { variable: Variable::Register(register), scale: 1 });
        if let BaseHint::None = self.hint {
            self.hint = BaseHint::Base(register);
        }
    }

    fn push_address(&mut self, base: Option<Base>, offset: i64, late: Option<NodeId>) {
        self.push(Some(offset), 0);
        if let Some(base) = base {
            self.terms.push(Term { variable: Variable::Base(base), scale: 1 });
        }
        if let Some(late) = late {
            self.add_late(late);
        }
    }

    fn top(&mut self) -> &mut Sum {
        let last = self.stack.len() - 1;
        &mut self.stack[last]
    }

    /// Takes the top value, which must be a plain number or unknown.
    fn pop_number(&mut self) -> Result<Option<i64>, Problem> {
        let sum = *self.top();
        self.stack.pop();
        match self.terms.get(sum.first_term).map(|term| term.variable) {
            None => Ok(if sum.unknown == 0 { Some(sum.constant.unwrap_or(0)) } else { None }),
            Some(Variable::Register(_)) => Err(Problem::error(EvaluationError::NeedsNumber { found: "a register" })),
            Some(Variable::Base(_) | Variable::Late(_)) => {
                Err(Problem::error(EvaluationError::NeedsNumber { found: "an address" }).help(ADDRESS_HELP))
            }
        }
    }

    /// Takes the top value, which must be an address or unknown. Gives its base and its offset.
    fn pop_address(&mut self, otherwise: EvaluationError) -> Result<Option<(Base, i64)>, Problem> {
        let sum = *self.top();
        self.stack.pop();
        match self.terms.drain(sum.first_term..).as_slice() {
            _ if sum.unknown != 0 => Ok(None),
            &[Term { variable: Variable::Base(base), scale: 1 }] => Ok(Some((base, sum.constant.unwrap_or(0)))),
            _ => Err(Problem::error(otherwise)),
        }
    }

    fn segment(&mut self, symbols: &Symbols) -> Result<(), Problem> {
        match self.pop_address(EvaluationError::NoSegment)?.map(|(base, _)| symbols.segment_of(base)) {
            None => self.push_number(None),
            Some(Some(segment)) => self.push_address(segment.base, segment.offset, None),
            Some(None) => return Err(Problem::error(EvaluationError::NoSegment)),
        }
        Ok(())
    }

    /// Takes the right operand of `wrt`.
    fn pop_frame(&mut self) -> Result<Option<Wrt>, Problem> {
        match self.pop_address(EvaluationError::NotASegment)? {
            Some((Base::Segment(id), 0)) => Ok(Some(Wrt::Segment(id))),
            Some(_) => Err(Problem::error(EvaluationError::NotASegment)),
            None => {
                self.push_number(None);
                self.add();
                Ok(None)
            }
        }
    }

    fn push_number(&mut self, number: Option<i64>) {
        self.push(number, number.is_none() as i64);
    }

    fn unary(&mut self, operator: Unary, pos: Pos) -> Result<(), Problem> {
        if let Unary::Negate = operator {
            self.scale(-1);
            return Ok(());
        }
        let operand = self.pop_number().map_err(|problem| problem.at(pos))?;
        let result = match operand.map(|value| operator.apply(value)).transpose() {
            Ok(result) => result,
            Err(error) if operator == Unary::Logarithm(Logarithm::Warn) => {
                self.warnings.push(Problem::warning(WarningClass::Other, error).at(pos));
                operand.and_then(|value| Unary::Logarithm(Logarithm::Floor).apply(value).ok())
            }
            Err(error) => return Err(Problem::error(error).at(pos)),
        };
        self.push_number(result);
        Ok(())
    }

    fn binary(&mut self, operator: Binary) -> Result<(), Problem> {
        match operator {
            Binary::Add => self.add(),
            Binary::Subtract => self.subtract(),
            Binary::Multiply => self.multiply()?,
            _ if operator.is_comparison() => self.compare(operator)?,
            _ => {
                let (right, left) = (self.pop_number()?, self.pop_number()?);
                let result = left.zip(right).map(|(left, right)| operator.apply(left, right));
                self.push_number(result.transpose().map_err(Problem::error)?);
            }
        }
        Ok(())
    }

    /// What NASM goes on with after an operator has met an address or a register: an order does not hold, a shift
    /// does nothing, and a logical operator sees an address's offset.
    fn lenient_binary(&mut self, operator: Binary) -> Result<(), Problem> {
        use Binary::*;
        let [.., left, right] = self.stack[..] else { return Ok(()) };
        match operator {
            _ if left.first_term == self.terms.len() => return self.binary(operator),
            _ if operator.is_comparison() => self.compare(operator).unwrap_or_else(|_| self.push_number(Some(0))),
            ShiftLeft | ShiftRight | SignedShiftRight => _ = self.pop_offset(right),
            LogicalOr | LogicalXor | LogicalAnd | Or | Xor | And => {
                let (right, left) = (self.pop_offset(right), self.pop_offset(left));
                self.push_number(operator.apply(left, right).ok());
            }
            _ => return self.binary(operator),
        }
        Ok(())
    }

    /// Takes `sum` off the top of the stack, and gives its constant part. With a register in it, that is 0.
    fn pop_offset(&mut self, sum: Sum) -> i64 {
        self.stack.pop();
        let has_register =
            self.terms.drain(sum.first_term..).any(|term| matches!(term.variable, Variable::Register(_)));
        sum.constant.filter(|_| !has_register).unwrap_or(0)
    }

    fn scale(&mut self, factor: i64) {
        let sum = self.top();
        sum.constant = sum.constant.map(|constant| constant.wrapping_mul(factor));
        sum.unknown = sum.unknown.wrapping_mul(factor);
        let first = sum.first_term;
        for term in &mut self.terms[first..] {
            term.scale = term.scale.wrapping_mul(factor);
        }
        if factor == 0 {
            self.terms.truncate(first);
        }
    }

    fn subtract(&mut self) {
        self.scale(-1);
        self.add();
    }

    fn add(&mut self) {
        let right = *self.top();
        self.stack.pop();
        let left = *self.top();
        let mut has_summed = self.merge_terms(left.first_term, right.first_term);
        let unknown = left.unknown.wrapping_add(right.unknown);
        let constant = match (left.constant, right.constant) {
            // An unknown swallows whatever is added to it, registers aside, even if it cancels later.
            _ if left.unknown != 0 || right.unknown != 0 => {
                has_summed |= left.unknown != 0 && right.unknown != 0 && unknown != 0;
                let kept = self.terms.split_off(left.first_term);
                self.terms.extend(kept.into_iter().filter(|term| matches!(term.variable, Variable::Register(_))));
                None
            }
            (Some(left), Some(right)) => {
                let sum = left.wrapping_add(right);
                has_summed |= sum != 0;
                if sum == 0 { None } else { Some(sum) }
            }
            (only, None) | (None, only) => only,
        };
        if has_summed {
            self.hint = BaseHint::Summed;
        }
        *self.top() = Sum { constant, unknown, first_term: left.first_term };
    }

    /// Adds the terms from `second` on into those from `first` on. True if like terms left something.
    fn merge_terms(&mut self, first: usize, mut second: usize) -> bool {
        let mut has_summed = false;
        let mut next = second;
        while next < self.terms.len() {
            let term = self.terms[next];
            let Some(like) = self.terms[first..second].iter().position(|other| other.variable == term.variable) else {
                next += 1;
                continue;
            };
            self.terms.remove(next);
            let scale = &mut self.terms[first + like].scale;
            *scale = scale.wrapping_add(term.scale);
            if *scale == 0 {
                self.terms.remove(first + like);
                (second, next) = (second - 1, next - 1);
            } else {
                has_summed = true;
            }
        }
        has_summed
    }

    fn multiply(&mut self) -> Result<(), Problem> {
        let [.., left, right] = self.stack[..] else { return Ok(()) };
        let factor = if left.unknown == 0 && left.first_term == right.first_term {
            self.stack.swap_remove(self.stack.len() - 2);
            left.constant.unwrap_or(0)
        } else if let Some(factor) = self.pop_number()? {
            factor
        } else {
            self.pop_number()?;
            self.push_number(None);
            return Ok(());
        };
        if let BaseHint::Base(register) = self.hint
            && self.terms[left.first_term..].iter().any(|term| term.variable == Variable::Register(register))
        {
            self.hint = BaseHint::Index(register);
        }
        self.scale(factor);
        Ok(())
    }

    fn compare(&mut self, operator: Binary) -> Result<(), Problem> {
        self.subtract();
        let difference = *self.top();
        let is_plain = difference.first_term == self.terms.len();
        self.stack.pop();
        let mut terms = self.terms.drain(difference.first_term..);
        let has_external = terms.any(|term| matches!(term.variable, Variable::Base(Base::External(_))));
        drop(terms);
        let result = match operator {
            _ if difference.unknown != 0 => None,
            _ if is_plain => operator.apply(difference.constant.unwrap_or(0), 0).ok(),
            _ if has_external && self.externals_are_opaque => {
                return Err(Problem::error(EvaluationError::Incomparable));
            }
            Binary::Equal => Some(0),
            Binary::NotEqual => Some(1),
            _ => return Err(Problem::error(EvaluationError::Incomparable)),
        };
        self.push_number(result);
        Ok(())
    }

    fn select(&mut self) -> Result<(), Problem> {
        let [.., _, yes, no] = self.stack[..] else { return Ok(()) };
        let mut terms = self.terms.split_off(yes.first_term);
        let no_terms = terms.split_off(no.first_term - yes.first_term);
        self.stack.truncate(self.stack.len() - 2);
        let (chosen, terms) = match self.pop_number()? {
            Some(0) => (no, no_terms),
            Some(_) => (yes, terms),
            None => (Sum { constant: None, unknown: 1, ..yes }, Vec::new()),
        };
        self.push(chosen.constant, chosen.unknown);
        self.terms.extend(terms);
        Ok(())
    }

    fn result(&mut self, mut address: Address, here: Location) -> Result<Value, Problem> {
        let sum = *self.top();
        address.offset = sum.constant.unwrap_or(0);
        if sum.unknown != 0 {
            address.certainty = Certainty::Unknown;
        }
        if self.has_late_terms {
            address.late = self.take_late();
        }
        let mut registers = [None; 2];
        for &Term { variable, scale } in &self.terms {
            match (variable, scale) {
                (_, 0) => {}
                (Variable::Register(register), _) => match &mut registers {
                    [free @ None, _] | [_, free @ None] => *free = Some(RegisterTerm { register, scale }),
                    _ => return Err(Problem::error(EvaluationError::TooManyRegisters)),
                },
                (Variable::Base(base), 1) if address.base.is_none() => address.base = Some(base),
                (Variable::Base(base), -1) if here.base == Some(base) => address.self_relative = true,
                (Variable::Base(_) | Variable::Late(_), _) => {
                    return Err(Problem::error(EvaluationError::NotRelocatable).help(
                        "a value can be a number, an address plus a number, or the difference of two addresses in \
                         one section",
                    ));
                }
            }
        }
        Ok(Value { address, registers, hint: self.hint })
    }
}
