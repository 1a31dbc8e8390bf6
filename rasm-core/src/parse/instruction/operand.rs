//! Parses one operand, with the keywords before it and the decorators after it.

use super::plain::PlainAddress;
use super::{AddressStyle, Modifiers};
use super::{add_prefix, braces};
use crate::diagnostic::Problem;
use crate::expr::{Expr, Keyword, Parser, Word};
use crate::isa::{Bank, Mnemonic, Prefix, Prefixes, Register, Size, mark};
use crate::lex::{Kind, Token};
use crate::source::Pos;

causes! {
    enum OperandError {
        NotSegment => "only a segment register can stand before the `:` of an address",
        SecondSegment { name: &'static str } => "the instruction has the segment override `{name}` already",
        OutsideBrackets { word: String } => "`{word}` belongs inside the brackets of an address",
        InsideBrackets { word: String } => "`{word}` belongs before the brackets of an address",
        FarRegister => "a register cannot be `far`",
        NestedBrackets => "an address has only one pair of brackets",
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct OperandSyntax {
    pub shape: Shape,
    pub modifiers: Modifiers,
    pub pos: Pos,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Shape {
    Register(Register),
    /// An immediate, or a register that takes working out, such as `(eax)` or `zmm4+3`.
    Expression(Expr),
    Memory(MemorySyntax),
    PlainAddress(PlainAddress, AddressStyle),
}

/// `outer[inner, index]`
#[derive(Clone, Copy, Debug)]
pub(super) struct MemorySyntax {
    pub outer: Option<Expr>,
    pub inner: Option<Expr>,
    pub index: Option<Expr>,
    pub style: AddressStyle,
}

/// Takes an operand that is a register and nothing else, as most are.
#[inline(always)]
pub(super) fn bare_register(parser: &mut Parser<'_>) -> Option<OperandSyntax> {
    let (Word::Register(register), [token] | [token, Token { kind: Kind::Comma, .. }, ..]) =
        (parser.word(), parser.rest())
    else {
        return None;
    };
    parser.skip(1);
    Some(OperandSyntax { shape: Shape::Register(register), modifiers: Modifiers::NONE, pos: token.pos })
}

#[inline(never)]
pub(super) fn parse(
    parser: &mut Parser<'_>,
    mnemonic: Mnemonic,
    prefixes: &mut Prefixes,
) -> Result<OperandSyntax, Problem> {
    let (mut word, mut modifiers) = (parser.word(), Modifiers::NONE);
    if let Word::Size(_) | Word::Keyword(_) | Word::Prefix(_) = word {
        parse_keywords(parser, &mut modifiers)?;
        word = parser.word();
    }
    let rest = parser.rest();
    let pos = if rest.is_empty() { parser.pos() } else { rest[0].pos };
    let shape = match word {
        Word::Register(register) if rest.len() == 1 || matches!(rest[1].kind, Kind::Comma | Kind::OpenBrace) => {
            if modifiers.marks & mark::FAR != 0 && !mnemonic.takes_far_pointer() {
                return Err(Problem::error(OperandError::FarRegister).at(pos));
            }
            parser.bump();
            Shape::Register(register)
        }
        _ => ShapeParser { parser, mnemonic, prefixes, style: AddressStyle::PLAIN }.parse()?,
    };
    if parser.is_at(Kind::OpenBrace) {
        braces::parse_decorators(parser, &mut modifiers)?;
    }
    Ok(OperandSyntax { shape, modifiers, pos })
}

fn parse_keywords(parser: &mut Parser<'_>, modifiers: &mut Modifiers) -> Result<(), Problem> {
    loop {
        match parser.word() {
            // Of several sizes the first counts.
            Word::Size(_) | Word::Keyword(Keyword::Long) if modifiers.size != 0 => {}
            Word::Size(size) => modifiers.size = size.bytes(),
            Word::Keyword(Keyword::Long) => modifiers.size = Size::Dword.bytes(),
            Word::Keyword(Keyword::Strict) => modifiers.strict = true,
            Word::Keyword(Keyword::To) => modifiers.marks |= mark::TO,
            Word::Keyword(Keyword::Short) => modifiers.marks |= mark::SHORT,
            Word::Keyword(Keyword::Near) => modifiers.marks |= mark::NEAR,
            Word::Keyword(Keyword::Far) => modifiers.marks |= mark::FAR,
            Word::Keyword(Keyword::Abs | Keyword::Rel | Keyword::Nosplit) => {
                return Err(misplaced(parser, |word| OperandError::OutsideBrackets { word }));
            }
            _ => return Ok(()),
        }
        parser.bump();
    }
}

fn misplaced(parser: &Parser<'_>, cause: fn(String) -> OperandError) -> Problem {
    Problem::error(cause(parser.names().show(parser.rest()[0].name))).at(parser.pos())
}

/// Parses an operand that is not a bare register.
struct ShapeParser<'a, 'line> {
    parser: &'a mut Parser<'line>,
    mnemonic: Mnemonic,
    prefixes: &'a mut Prefixes,
    style: AddressStyle,
}

impl ShapeParser<'_, '_> {
    /// Besides `[address]`, NASM takes `&address` and MASM's `ptr address`, `fs:address` and `table[address]`.
    fn parse(&mut self) -> Result<Shape, Problem> {
        if self.parser.is_at(Kind::OpenBracket) {
            return self.parse_brackets(None);
        }
        let mut is_memory = self.parser.eat(Kind::Ampersand) || self.parser.eat_keyword(Keyword::Ptr);
        let has_segment = self.is_at_colon(1) && matches!(self.parser.word(), Word::Register(_));
        if is_memory || has_segment && !self.mnemonic.takes_far_pointer() {
            is_memory |= self.parse_address_words()?;
            if self.parser.is_at(Kind::OpenBracket) {
                return self.parse_brackets(None);
            }
        }
        // Brackets after `{dfv=…}` are the next operand.
        let is_flag_set = self.parser.is_at(Kind::OpenBrace);
        let expression = self.parser.expression()?;
        if self.parser.is_at(Kind::OpenBracket) && !is_flag_set {
            self.parse_brackets(Some(expression))
        } else if is_memory {
            Ok(Shape::Memory(MemorySyntax { outer: None, inner: Some(expression), index: None, style: self.style }))
        } else {
            Ok(Shape::Expression(expression))
        }
    }

    fn parse_brackets(&mut self, outer: Option<Expr>) -> Result<Shape, Problem> {
        self.parser.bump();
        if outer.is_none()
            && let Some(address) = PlainAddress::parse(self.parser)
        {
            return Ok(Shape::PlainAddress(address, self.style));
        }
        self.parse_address_words()?;
        if self.parser.is_at(Kind::OpenBracket) {
            return Err(Problem::error(OperandError::NestedBrackets).at(self.parser.pos()));
        }
        let inner = if self.parser.is_at(Kind::Comma) { None } else { Some(self.parser.expression()?) };
        let index = if self.parser.eat(Kind::Comma) { Some(self.parser.expression()?) } else { None };
        if self.parser.eat(Kind::CloseBracket) {
            Ok(Shape::Memory(MemorySyntax { outer, inner, index, style: self.style }))
        } else if self.is_at_colon(0) {
            Err(Problem::error(OperandError::NotSegment).at(self.parser.pos()))
        } else {
            Err(self.parser.unexpected("`]`"))
        }
    }

    fn is_at_colon(&self, distance: usize) -> bool {
        let rest = self.parser.rest();
        distance < rest.len() && matches!(rest[distance].kind, Kind::Colon)
    }

    /// Takes the keywords and the segment override that open an address, and says whether there were any.
    fn parse_address_words(&mut self) -> Result<bool, Problem> {
        let start = self.parser.consumed();
        loop {
            match self.parser.word() {
                Word::Register(register) if self.is_at_colon(1) => self.override_segment(register)?,
                Word::Keyword(Keyword::Flat) if self.is_at_colon(1) => drop(self.parser.bump()),
                Word::Size(size @ (Size::Byte | Size::Word | Size::Dword | Size::Qword)) => {
                    self.style.displacement_size = size.bytes();
                }
                Word::Keyword(Keyword::Long) => self.style.displacement_size = Size::Dword.bytes(),
                Word::Keyword(Keyword::Rel) => self.style.relative = self.style.relative.or(Some(true)),
                Word::Keyword(Keyword::Abs) => self.style.relative = Some(false),
                Word::Keyword(Keyword::Nosplit) => self.style.no_split = true,
                Word::Keyword(Keyword::Ptr) => {}
                Word::Prefix(prefix @ (Prefix::A16 | Prefix::A32 | Prefix::A64)) => {
                    if self.prefixes.address_size != Some(prefix) {
                        add_prefix(self.parser, self.prefixes, prefix)?;
                    }
                }
                Word::Size(_) | Word::Keyword(Keyword::Far | Keyword::Near | Keyword::Short | Keyword::Strict) => {
                    return Err(misplaced(self.parser, |word| OperandError::InsideBrackets { word }));
                }
                _ => return Ok(self.parser.consumed() > start),
            }
            self.parser.bump();
        }
    }

    /// Takes the register, and leaves its colon.
    fn override_segment(&mut self, register: Register) -> Result<(), Problem> {
        let cause = match self.prefixes.segment.replace(register) {
            _ if register.bank != Bank::Segment => OperandError::NotSegment,
            Some(first) => OperandError::SecondSegment { name: first.name() },
            None => {
                self.style.thread_local = register.is_fs_or_gs();
                self.parser.bump();
                return Ok(());
            }
        };
        Err(Problem::error(cause).at(self.parser.pos()))
    }
}
