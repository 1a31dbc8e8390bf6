//! An expression of a stored line, as a small program for a machine with an accumulator.
//!
//! The macros in it are [inlined](super::inline), and the variables that hold numbers are watched, so the program
//! stands until the macro table's generation rises. Whatever else it reads is an *input*, which may turn out to be no
//! number. All inputs are fetched first. Then only a division can fail, and `&&` and `||` can skip what has none.

use super::atom::{Atom, Piece};
use super::inline::Inliner;
use super::machine::Operands;
use crate::context::Context;
use crate::expr::{Binary, Unary};
use crate::lex::Kind;
use crate::preprocess::line::Lexeme;
use crate::preprocess::table::{EntryId, MacroTable};

/// For the inputs, and for the left sides of operators.
const REGISTERS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Term {
    Constant(i64),
    Variable(EntryId),
    Register(u8),
}

/// Each works on the accumulator and a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Action {
    Load,
    Store(u8),
    Unary(Unary),
    /// The term is the right side.
    Binary(Binary),
    /// The term is the left side.
    Reversed(Binary),
    /// If the accumulator's truth is this, it becomes 0 or 1, and so many actions are skipped.
    SkipIf(bool, u16),
}

struct Routine {
    /// Those for the first registers.
    inputs: Box<[Atom]>,
    /// What the accumulator starts as.
    first: Term,
    actions: Box<[(Action, Term)]>,
    registers: [i64; REGISTERS],
}

pub(in crate::preprocess) struct Formula {
    pieces: Box<[Piece]>,
    /// `None` if the expression must be interpreted.
    routine: Option<Box<Routine>>,
    /// The generation of the macro table that the routine is for.
    generation: u64,
}

impl Formula {
    pub(super) fn new(pieces: Box<[Piece]>) -> Self {
        Formula { pieces, routine: None, generation: 0 }
    }

    #[cold]
    fn compile(&mut self, operands: &mut Operands<'_, '_>) {
        let Operands { macros, cx, .. } = operands;
        let pieces = Inliner::new(macros, cx).flatten(&self.pieces);
        self.routine = pieces.and_then(|pieces| Compiler::run(&pieces, macros, cx)).map(Box::new);
        self.generation = macros.generation();
        operands.charge(self.pieces.len() + self.routine.as_ref().map_or(0, |routine| routine.actions.len()));
    }

    #[inline(always)]
    pub(super) fn evaluate(&mut self, operands: &mut Operands<'_, '_>) -> Option<i64> {
        if self.generation != operands.macros.generation() {
            self.compile(operands);
        }
        let Some(routine) = &mut self.routine else { return None };
        let mut index = 0;
        while index < routine.inputs.len() {
            let Some(value) = operands.number(&routine.inputs[index]) else { return None };
            routine.registers[index] = value;
            index += 1;
        }
        let first = routine.value_of(routine.first, operands.macros);
        if routine.actions.is_empty() {
            return Some(first);
        }
        operands.charge(routine.actions.len() / 16);
        routine.run(first, operands.macros)
    }
}

impl Routine {
    #[inline(always)]
    fn value_of(&self, term: Term, macros: &MacroTable) -> i64 {
        match term {
            Term::Constant(value) => value,
            Term::Variable(id) => macros.watched_number(id),
            Term::Register(index) => self.registers[index as usize],
        }
    }

    fn run(&mut self, mut accumulator: i64, macros: &MacroTable) -> Option<i64> {
        let mut next = 0;
        while next < self.actions.len() {
            let (action, term) = self.actions[next];
            let term = self.value_of(term, macros);
            next += 1;
            let result = match action {
                Action::Load => Ok(term),
                Action::Store(index) => {
                    self.registers[index as usize] = accumulator;
                    continue;
                }
                Action::Unary(operator) => operator.apply(accumulator),
                Action::Binary(operator) => operator.apply(accumulator, term),
                Action::Reversed(operator) => operator.apply(term, accumulator),
                Action::SkipIf(truth, count) if truth == (accumulator != 0) => {
                    next += count as usize;
                    Ok(truth as i64)
                }
                Action::SkipIf(..) => continue,
            };
            let Ok(value) = result else { return None };
            accumulator = value;
        }
        Some(accumulator)
    }
}

/// Compiles by precedence climbing.
struct Compiler<'p, 'c> {
    rest: &'p [Piece],
    macros: &'p mut MacroTable,
    cx: &'p mut Context<'c>,
    inputs: Vec<Atom>,
    actions: Vec<(Action, Term)>,
    /// Left sides are kept in the last registers. This many are in use, and so many have been at most.
    kept: usize,
    most_kept: usize,
}

impl<'p, 'c> Compiler<'p, 'c> {
    fn run(rest: &'p [Piece], macros: &'p mut MacroTable, cx: &'p mut Context<'c>) -> Option<Routine> {
        let mut compiler =
            Compiler { rest, macros, cx, inputs: Vec::new(), actions: Vec::new(), kept: 0, most_kept: 0 };
        compiler.expression(0)?;
        let is_whole = compiler.rest.is_empty() && compiler.inputs.len() + compiler.most_kept <= REGISTERS;
        compiler.chain_skips();
        let [(Action::Load, first), ref actions @ ..] = *compiler.actions else { return None };
        is_whole.then(|| Routine {
            inputs: compiler.inputs.into(),
            first,
            actions: actions.into(),
            registers: [0; REGISTERS],
        })
    }

    /// Lets a skip that lands on another of its kind go on to where that one leads, as in `a && b && c`.
    fn chain_skips(&mut self) {
        for index in (0..self.actions.len()).rev() {
            if let Action::SkipIf(truth, count) = self.actions[index].0
                && let Some(&(Action::SkipIf(next_truth, further), _)) =
                    self.actions.get(index + 1 + usize::from(count))
                && next_truth == truth
            {
                self.actions[index].0 = Action::SkipIf(truth, count + 1 + further);
            }
        }
    }

    fn emit(&mut self, action: Action) {
        self.actions.push((action, Term::Constant(0)));
    }

    /// Compiles up to the first operator that binds no more tightly than `floor`.
    fn expression(&mut self, floor: u8) -> Option<()> {
        self.operand()?;
        while let [Piece::Punctuation(kind), rest @ ..] = self.rest
            && let Some((operator, precedence)) = Binary::of(*kind).filter(|found| found.1 as u8 > floor)
        {
            self.rest = rest;
            self.right_side(operator, precedence as u8)?;
        }
        Some(())
    }

    fn right_side(&mut self, operator: Binary, precedence: u8) -> Option<()> {
        self.kept += 1;
        let (start, register) = (self.actions.len(), REGISTERS.checked_sub(self.kept)? as u8);
        self.emit(Action::Store(register));
        self.expression(precedence)?;
        let can_fail = |(action, _): &(Action, Term)| matches!(action, Action::Binary(operator) | Action::Reversed(operator) if operator.apply(1, 0).is_err());
        match (operator, &self.actions[start + 1..]) {
            (_, &[(Action::Load, term)]) => _ = self.actions.splice(start.., [(Action::Binary(operator), term)]),
            (Binary::LogicalAnd | Binary::LogicalOr, right) if !right.iter().any(can_fail) => {
                if !matches!(right, [.., (Action::Binary(Binary::Equal | Binary::NotEqual), _)]) {
                    self.emit(Action::Binary(Binary::NotEqual));
                }
                let count = self.actions.len() - start - 1;
                self.actions[start].0 = Action::SkipIf(operator == Binary::LogicalOr, count as u16);
            }
            _ => {
                self.actions.push((Action::Reversed(operator), Term::Register(register)));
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
            Piece::Atom(atom) => {
                let term = self.term(atom)?;
                self.actions.push((Action::Load, term));
                return Some(());
            }
            Piece::Punctuation(Kind::OpenParen) => {
                self.expression(0)?;
                self.rest = self.rest.strip_prefix(&[Piece::Punctuation(Kind::CloseParen)])?;
                return Some(());
            }
            Piece::Punctuation(Kind::Plus) => return self.operand(),
            Piece::Punctuation(Kind::Minus) => Unary::Negate,
            Piece::Punctuation(Kind::Tilde) => Unary::Complement,
            Piece::Punctuation(Kind::Bang) => Unary::Not,
            Piece::Punctuation(_) => return None,
        };
        self.operand()?;
        self.emit(Action::Unary(operator));
        Some(())
    }

    fn term(&mut self, atom: &Atom) -> Option<Term> {
        match *atom {
            Atom::Literal(Lexeme { kind: Kind::Identifier, name }) => {
                if self.macros.is_number(name, self.cx)
                    && let Some(id) = self.macros.watch(name, self.cx)
                {
                    return Some(Term::Variable(id));
                }
            }
            Atom::Literal(other) => return self.macros.number(other, self.cx).map(Term::Constant),
            _ => {}
        }
        let index = self.inputs.iter().position(|input| input == atom).unwrap_or_else(|| {
            self.inputs.push(atom.clone());
            self.inputs.len() - 1
        });
        Some(Term::Register(index as u8))
    }
}
