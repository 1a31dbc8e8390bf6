//! Parses an instruction: its prefixes, mnemonic and operands. The operands keep their expressions until `resolve`.

mod braces;
mod operand;
mod plain;
mod resolve;
mod resolved;

use operand::{OperandSyntax, Shape};
pub(crate) use resolved::{AddressStyle, Memory, Modifiers, Operand, OperandKind, ResolvedInstruction};

use crate::diagnostic::{Problem, WarningClass};
use crate::expr::{Expr, Parser, Word};
use crate::isa::{Bank, MOST_OPERANDS, Mnemonic, Prefix, Prefixes, Register, mark};
use crate::lex::Kind;
use crate::source::Pos;

causes! {
    enum PrefixSyntaxError {
        Repeated { name: &'static str } => "the prefix `{name}` is repeated",
        Conflict { first: &'static str, second: &'static str } => "`{second}` conflicts with the prefix `{first}`",
    }
}

causes! {
    enum OperandListError {
        TooMany => "no instruction has this many operands",
    }
}

/// An instruction as it was written.
#[derive(Clone, Debug, Default)]
pub(crate) struct InstructionSyntax {
    prefixes: Prefixes,
    mnemonic: Option<Mnemonic>,
    pos: Pos,
    operands: Vec<OperandSyntax>,
}

/// An operand that is an expression, with no keyword, bracket or decorator.
pub(crate) struct BareOperand {
    pub expression: Expr,
    pub pos: Pos,
}

impl InstructionSyntax {
    /// An instruction with one operand and no prefix.
    pub fn unary(mnemonic: Mnemonic, pos: Pos, operand: BareOperand) -> Self {
        let shape = Shape::Expression(operand.expression);
        let operands = vec![OperandSyntax { shape, modifiers: Modifiers::NONE, pos: operand.pos }];
        InstructionSyntax { prefixes: Prefixes::NONE, mnemonic: Some(mnemonic), pos, operands }
    }

    /// What [`InstructionSyntax::unary`] would make this of.
    pub fn as_unary(&self) -> Option<(Mnemonic, Pos, BareOperand)> {
        let [OperandSyntax { modifiers: Modifiers::NONE, pos, .. }] = self.operands[..] else { return None };
        let operand = BareOperand { expression: self.target()?, pos };
        self.prefixes.are_absent().then_some((self.mnemonic?, self.pos, operand))
    }

    /// The first operand, if it could be the target of a jump.
    pub fn target(&self) -> Option<Expr> {
        let [OperandSyntax { shape: Shape::Expression(target), .. }, ..] = self.operands[..] else { return None };
        Some(target)
    }

    /// The bytes that a copy of it holds on the heap.
    pub fn heap_size(&self) -> usize {
        size_of_val(&*self.operands)
    }
}

/// Whether the next token is a mnemonic or a prefix.
pub(crate) fn starts_here(parser: &Parser<'_>) -> bool {
    match parser.word() {
        Word::Mnemonic(_) | Word::Prefix(_) => true,
        Word::Register(register) => register.bank == Bank::Segment,
        Word::None => braces::peek_prefix(parser).is_some(),
        _ => false,
    }
}

/// Adds the prefixes that come next, if any, to `prefixes`.
pub(crate) fn parse_prefixes(parser: &mut Parser<'_>, prefixes: &mut Prefixes) -> Result<(), Problem> {
    loop {
        match parser.word() {
            Word::Prefix(prefix) => add_prefix(parser, prefixes, prefix)?,
            Word::Register(register) if register.bank == Bank::Segment => {
                set(parser, &mut prefixes.segment, register, Register::name)?;
            }
            Word::None => match parse_braced_prefix(parser, prefixes)? {
                true => continue,
                false => return Ok(()),
            },
            _ => return Ok(()),
        }
        parser.bump();
    }
}

fn parse_braced_prefix(parser: &mut Parser<'_>, prefixes: &mut Prefixes) -> Result<bool, Problem> {
    let Some(prefix) = braces::peek_prefix(parser) else { return Ok(false) };
    add_prefix(parser, prefixes, prefix)?;
    braces::skip(parser);
    Ok(true)
}

fn add_prefix(parser: &mut Parser<'_>, prefixes: &mut Prefixes, prefix: Prefix) -> Result<(), Problem> {
    set(parser, prefixes.field(prefix), prefix, Prefix::name)
}

fn set<T: Copy + PartialEq>(
    parser: &mut Parser<'_>,
    field: &mut Option<T>,
    prefix: T,
    name: fn(T) -> &'static str,
) -> Result<(), Problem> {
    match field.replace(prefix) {
        None => {}
        Some(first) if first == prefix => {
            let cause = PrefixSyntaxError::Repeated { name: name(prefix) };
            parser.warn(Problem::warning(WarningClass::Other, cause).at(parser.pos()));
        }
        Some(first) => {
            let cause = PrefixSyntaxError::Conflict { first: name(first), second: name(prefix) };
            return Err(Problem::error(cause).at(parser.pos()));
        }
    }
    Ok(())
}

/// Replaces `syntax` with the rest of the line after its prefixes.
pub(crate) fn parse(
    parser: &mut Parser<'_>,
    prefixes: Prefixes,
    syntax: &mut InstructionSyntax,
) -> Result<(), Problem> {
    (syntax.prefixes, syntax.mnemonic, syntax.pos) = (prefixes, None, parser.pos());
    syntax.operands.clear();
    let mnemonic = match parser.word() {
        Word::Mnemonic(mnemonic) => mnemonic,
        _ if parser.is_at_end() => return Ok(()),
        _ => return Err(parser.unexpected("an instruction")),
    };
    syntax.mnemonic = Some(mnemonic);
    parser.bump();
    while parser.is_at(Kind::OpenBrace) && parse_braced_prefix(parser, &mut syntax.prefixes)? {}

    let mut count = 0;
    // A comma may follow the last operand, as macros with an empty last argument leave one.
    while !parser.is_at_end() {
        let is_braced = parser.is_at(Kind::OpenBrace);
        if !(is_braced && count > 0 && braces::parse_rounding(parser, &mut syntax.operands[count - 1].modifiers)) {
            if count == MOST_OPERANDS {
                return Err(Problem::error(OperandListError::TooMany).at(parser.pos()));
            }
            match operand::bare_register(parser) {
                Some(register) => syntax.operands.push(register),
                None => syntax.operands.push(operand::parse(parser, mnemonic, &mut syntax.prefixes)?),
            }
            count += 1;
        }
        if parser.eat(Kind::Comma) || parser.is_at_end() {
            continue;
        }
        // The `{dfv=…}` that opens the operands of a conditional compare needs no comma.
        if parser.eat(Kind::Colon) {
            syntax.operands[count - 1].modifiers.marks |= mark::COLON;
        } else if !(is_braced && count == 1) {
            return Err(parser.unexpected("`,` or the end of the line"));
        }
    }
    if count == 1 && syntax.operands[0].modifiers.marks & mark::FAR != 0 && mnemonic.takes_far_pointer() {
        add_segment(parser, &mut syntax.operands);
    }
    Ok(())
}

/// In a format with segments, `call far label` is `call seg label:label`.
fn add_segment(parser: &mut Parser<'_>, operands: &mut Vec<OperandSyntax>) {
    let OperandSyntax { shape: operand::Shape::Expression(target), pos, .. } = operands[0] else { return };
    let Some(segment) = parser.segment_of(target, pos) else { return };
    operands[0].modifiers.marks &= !mark::FAR;
    let modifiers = Modifiers { marks: mark::COLON, ..Modifiers::NONE };
    operands.insert(0, OperandSyntax { shape: operand::Shape::Expression(segment), modifiers, pos });
}
