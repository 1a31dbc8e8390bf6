//! An expression of a stored line, as a small program for a machine with an accumulator.
//!
//! The macros in it are [inlined](super::inline), and the variables that hold numbers are watched, so the program
//! stands until the macro table's generation rises. Whatever else it reads is an *input*, which may turn out to be no
//! number. All inputs are fetched first. Then only a division can fail, and `&&` and `||` can skip what has none.

use super::atom::{Atom, Element};
use super::inline::Inliner;
use super::machine::Resolver;
use crate::context::Context;
use crate::expr::{Binary, Unary};
use crate::lex::Kind;
use crate::preprocess::table::{EntryId, MacroTable};
use crate::preprocess::token::Lexeme;

/// For the inputs, and for the left sides of operators.
const REGISTERS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum FormulaOperand {
    Constant(i64),
    Variable(EntryId),
    Register(u8),
}

/// Each works on the accumulator and a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Operation {
    Load,
    Store(u8),
    Unary(Unary),
    /// The source is the right side.
    Binary(Binary),
    /// The source is the left side.
    Reversed(Binary),
    /// If the accumulator's truth is this, it becomes 0 or 1, and so many operations are skipped.
    SkipIf(bool, u16),
}

impl Operation {
    /// Only a division can fail, and so it must not be skipped.
    fn divides(self) -> bool {
        matches!(self, Operation::Binary(operator) | Operation::Reversed(operator) if operator.apply(1, 0).is_err())
    }
}

struct Routine {
    /// Those for the first registers.
    inputs: Box<[Atom]>,
    /// What the accumulator starts as.
    first: FormulaOperand,
    operations: Box<[(Operation, FormulaOperand)]>,
    registers: [i64; REGISTERS],
}

pub(in crate::preprocess) struct Formula {
    elements: Box<[Element]>,
    /// `None` if the expression must be interpreted.
    routine: Option<Box<Routine>>,
    /// The generation of the macro table that the routine is for.
    generation: u64,
}

impl Formula {
    pub(super) fn new(elements: Box<[Element]>) -> Self {
        Formula { elements, routine: None, generation: 0 }
    }

    #[cold]
    fn compile(&mut self, resolver: &mut Resolver<'_, '_>) {
        let Resolver { macros, cx, .. } = resolver;
        let elements = Inliner::new(macros, cx).flatten(&self.elements);
        self.routine = elements.and_then(|elements| FormulaCompiler::run(&elements, macros, cx)).map(Box::new);
        self.generation = macros.generation();
        resolver.charge(self.elements.len() + self.routine.as_ref().map_or(0, |routine| routine.operations.len()));
    }

    #[inline(always)]
    pub(super) fn evaluate(&mut self, resolver: &mut Resolver<'_, '_>) -> Option<i64> {
        if self.generation != resolver.macros.generation() {
            self.compile(resolver);
        }
        let Some(routine) = &mut self.routine else { return None };
        let mut index = 0;
        while index < routine.inputs.len() {
            let Some(value) = resolver.number(&routine.inputs[index]) else { return None };
            routine.registers[index] = value;
            index += 1;
        }
        let first = routine.value_of(&routine.first, resolver.macros);
        if routine.operations.is_empty() {
            return Some(first);
        }
        resolver.charge(routine.operations.len() / 16);
        routine.run(first, resolver.macros)
    }
}

impl Routine {
    #[inline(always)]
    fn value_of(&self, source: &FormulaOperand, macros: &MacroTable) -> i64 {
        match *source {
            FormulaOperand::Constant(value) => value,
            FormulaOperand::Variable(id) => macros.watched_number(id),
            FormulaOperand::Register(index) => self.registers[index as usize],
        }
    }

    fn run(&mut self, mut accumulator: i64, macros: &MacroTable) -> Option<i64> {
        let mut next = 0;
        while next < self.operations.len() {
            let (operation, source) = &self.operations[next];
            let source = self.value_of(source, macros);
            next += 1;
            let result = match *operation {
                Operation::Load => Ok(source),
                Operation::Store(index) => {
                    self.registers[index as usize] = accumulator;
                    continue;
                }
                Operation::Unary(operator) => operator.apply(accumulator),
                Operation::Binary(operator) => operator.apply(accumulator, source),
                Operation::Reversed(operator) => operator.apply(source, accumulator),
                Operation::SkipIf(truth, count) if truth == (accumulator != 0) => {
                    next += count as usize;
                    Ok(truth as i64)
                }
                Operation::SkipIf(..) => continue,
            };
            let Ok(value) = result else { return None };
            accumulator = value;
        }
        Some(accumulator)
    }
}

/// Compiles by precedence climbing.
struct FormulaCompiler<'p, 'c> {
    rest: &'p [Element],
    macros: &'p mut MacroTable,
    cx: &'p mut Context<'c>,
    inputs: Vec<Atom>,
    operations: Vec<(Operation, FormulaOperand)>,
    /// Left sides are kept in the last registers. This many are in use, and so many have been at most.
    kept: usize,
    most_kept: usize,
}

impl<'p, 'c> FormulaCompiler<'p, 'c> {
    fn run(rest: &'p [Element], macros: &'p mut MacroTable, cx: &'p mut Context<'c>) -> Option<Routine> {
        let mut compiler =
            FormulaCompiler { rest, macros, cx, inputs: Vec::new(), operations: Vec::new(), kept: 0, most_kept: 0 };
        compiler.expression(0)?;
        let is_whole = compiler.rest.is_empty() && compiler.inputs.len() + compiler.most_kept <= REGISTERS;
        compiler.chain_skips();
        let [(Operation::Load, first), ref operations @ ..] = *compiler.operations else { return None };
        is_whole.then(|| Routine {
            inputs: compiler.inputs.into(),
            first,
            operations: operations.into(),
            registers: [0; REGISTERS],
        })
    }

    /// Lets a skip that lands on another of its kind go on to where that one leads, as in `a && b && c`.
    fn chain_skips(&mut self) {
        for index in (0..self.operations.len()).rev() {
            if let Operation::SkipIf(truth, count) = self.operations[index].0
                && let Some(&(Operation::SkipIf(next_truth, further), _)) =
                    self.operations.get(index + 1 + usize::from(count))
                && next_truth == truth
            {
                self.operations[index].0 = Operation::SkipIf(truth, count + 1 + further);
            }
        }
    }

    fn emit(&mut self, operation: Operation) {
        self.operations.push((operation, FormulaOperand::Constant(0)));
    }

    /// Compiles up to the first operator that binds no more tightly than `floor`.
    fn expression(&mut self, floor: u8) -> Option<()> {
        self.operand()?;
        while let [Element::Punctuation(kind), rest @ ..] = self.rest
            && let Some((operator, precedence)) = Binary::of(*kind).filter(|found| found.1 as u8 > floor)
        {
            self.rest = rest;
            self.right_side(operator, precedence as u8)?;
        }
        Some(())
    }

    fn right_side(&mut self, operator: Binary, precedence: u8) -> Option<()> {
        self.kept += 1;
        let (start, register) = (self.operations.len(), REGISTERS.checked_sub(self.kept)? as u8);
        self.emit(Operation::Store(register));
        self.expression(precedence)?;
        match (operator, &self.operations[start + 1..]) {
            (_, &[(Operation::Load, source)]) => {
                _ = self.operations.splice(start.., [(Operation::Binary(operator), source)])
            }
            (Binary::LogicalAnd | Binary::LogicalOr, right)
                if !right.iter().any(|(operation, _)| operation.divides()) =>
            {
                if !matches!(right, [.., (Operation::Binary(Binary::Equal | Binary::NotEqual), _)]) {
                    self.emit(Operation::Binary(Binary::NotEqual));
                }
                let count = self.operations.len() - start - 1;
                self.operations[start].0 = Operation::SkipIf(operator == Binary::LogicalOr, count as u16);
            }
            _ => {
                self.operations.push((Operation::Reversed(operator), FormulaOperand::Register(register)));
                self.most_kept = self.most_kept.max(self.kept);
            }
        }
        self.kept -= 1;
        Some(())
    }

    fn operand(&mut self) -> Option<()> {
        let (first, rest) = self.rest.split_first()?;
        self.rest = rest;
        let operator = match first {
            Element::Atom(atom) => {
                let source = self.source(atom)?;
                self.operations.push((Operation::Load, source));
                return Some(());
            }
            Element::Punctuation(Kind::OpenParen) => {
                self.expression(0)?;
                self.rest = self.rest.strip_prefix(&[Element::Punctuation(Kind::CloseParen)])?;
                return Some(());
            }
            Element::Punctuation(Kind::Plus) => return self.operand(),
            Element::Punctuation(Kind::Minus) => Unary::Negate,
            Element::Punctuation(Kind::Tilde) => Unary::Complement,
            Element::Punctuation(Kind::Bang) => Unary::Not,
            Element::Punctuation(_) => return None,
        };
        self.operand()?;
        self.emit(Operation::Unary(operator));
        Some(())
    }

    fn source(&mut self, atom: &Atom) -> Option<FormulaOperand> {
        match *atom {
            Atom::Literal(Lexeme { kind: Kind::Identifier, name }) => {
                if self.macros.is_number(name, self.cx)
                    && let Some(id) = self.macros.watch(name, self.cx)
                {
                    return Some(FormulaOperand::Variable(id));
                }
            }
            Atom::Literal(other) => return self.macros.number(other, self.cx).map(FormulaOperand::Constant),
            _ => {}
        }
        let index = self.inputs.iter().position(|input| input == atom).unwrap_or_else(|| {
            self.inputs.push(atom.clone());
            self.inputs.len() - 1
        });
        Some(FormulaOperand::Register(index as u8))
    }
}
