//! Compiles a body, when it first runs.
//!
//! Macro packages spend their time in conditions, `%assign` and `%xdefine`, whose operands nearly always come to one
//! token each. An [`Op`] is written for that case: its parameter slots and pastes are [atoms](atom), and its
//! expressions are [formulas](formula). The [machine](machine) tries it, and if anything is not as simple as that, or
//! would deserve a message, it has changed nothing and leaves the line to the interpreter. Other lines become
//! [templates](template).

mod atom;
mod formula;
mod inline;
mod machine;
mod template;
#[cfg(test)]
mod tests;

use self::atom::{Atom, Element};
use self::formula::Formula;
pub(super) use self::machine::{Machine, Resolver};
use self::template::LineTemplate;
pub(super) use self::template::Stage;
use super::body::{Body, StoredLine};
use super::directive::{Case, Condition, Definer, Directive, Test};
use crate::lex::{Kind, Names, Token};

/// What to do for one line.
pub(super) enum Op {
    Interpret,
    /// A line for the assembler or a call.
    Statement(LineTemplate),
    If(Arm),
    Elif(Arm),
    /// With the line of its `%endif`.
    Else(u32),
    EndIf,
    /// Defines the variable that the atom names.
    Define(Atom, NewBody),
    Undefine(Atom),
    Rotate(Formula),
}

pub(super) struct Arm {
    predicate: Predicate,
    is_negated: bool,
    /// The line of the next `%elif`, `%else` or `%endif`.
    next: u32,
    /// The line of the `%endif`.
    end: u32,
}

enum Predicate {
    /// Only the interpreter can tell.
    Unknown,
    Nonzero(Formula),
    Defined(Atom),
    Identical(Atom, Atom, Case),
    /// `%ifnum`, `%ifid` and `%ifstr`
    Is(Atom, Kind),
    Empty(Atom),
}

pub(super) enum NewBody {
    Verbatim(Atom),
    Expanded(Atom),
    Number(Formula),
}

/// An op for each line of `body`.
pub(super) fn body(body: &Body, names: &Names) -> Box<[Op]> {
    let mut ops: Vec<Op> = std::iter::repeat_with(|| Op::Interpret).take(body.lines().len()).collect();
    // From the end, since a branch is only compiled if the rest of its chain is.
    for (index, line) in body.lines().iter().enumerate().rev() {
        let op = match (line.directive, body.tokens(line)) {
            (Some(directive), [_, operands @ ..]) => directive_op(directive, operands, line, &ops, names),
            (_, tokens) => LineTemplate::of(tokens, names).map(Op::Statement),
        };
        ops[index] = op.unwrap_or(Op::Interpret);
    }
    ops.into()
}

fn directive_op(directive: Directive, operands: &[Token], line: &StoredLine, ops: &[Op], names: &Names) -> Option<Op> {
    let branch = |condition: Condition| {
        let next = line.partner?;
        let end = match &ops[next as usize] {
            Op::Elif(Arm { end, .. }) | Op::Else(end) => *end,
            Op::EndIf => next,
            _ => return None,
        };
        let predicate = predicate(condition.test, operands, names).unwrap_or(Predicate::Unknown);
        Some(Arm { predicate, is_negated: condition.negated, next, end })
    };
    match directive {
        Directive::If(condition) => branch(condition).map(Op::If),
        Directive::Elif(condition) => branch(condition).map(Op::Elif),
        Directive::Else if operands.is_empty() => {
            line.partner.filter(|&end| matches!(ops[end as usize], Op::EndIf)).map(Op::Else)
        }
        Directive::EndIf if operands.is_empty() => Some(Op::EndIf),
        Directive::Define(definer, Case::Sensitive) => {
            let (name, text @ [Token { spaced: true, .. }, ..]) = Atom::leading(operands, names)? else { return None };
            let value = match definer {
                Definer::Verbatim => NewBody::Verbatim(Atom::whole(text, names).filter(Atom::is_verbatim)?),
                Definer::Expanded => NewBody::Expanded(Atom::pasted(text, names)?),
                Definer::Number => NewBody::Number(Formula::new(Element::all(text, names)?)),
                _ => return None,
            };
            Some(Op::Define(name, value))
        }
        Directive::Undefine => Atom::whole(operands, names).map(Op::Undefine),
        Directive::Rotate => Some(Op::Rotate(Formula::new(Element::all(operands, names)?))),
        _ => None,
    }
}

fn predicate(test: Test, operands: &[Token], names: &Names) -> Option<Predicate> {
    Some(match test {
        Test::Expression => Predicate::Nonzero(Formula::new(Element::all(operands, names)?)),
        Test::Defined => Predicate::Defined(Atom::whole(operands, names)?),
        Test::Identical(case) => {
            let comma = operands.iter().position(|token| token.kind == Kind::Comma && !token.spaced)?;
            let (left, right) = (&operands[..comma], &operands[comma + 1..]);
            Predicate::Identical(Atom::pasted(left, names)?, Atom::pasted(right, names)?, case)
        }
        Test::Number => Predicate::Is(Atom::pasted(operands, names)?, Kind::Integer),
        Test::Identifier => Predicate::Is(Atom::pasted(operands, names)?, Kind::Identifier),
        Test::String => Predicate::Is(Atom::pasted(operands, names)?, Kind::String),
        Test::Empty => Predicate::Empty(Atom::pasted(operands, names)?),
        _ => return None,
    })
}
