//! The shape of a line: `label: times count prefixes statement`.

use super::instruction::{self, InstructionSyntax};
use super::{Count, Data, DataPiece, Repeater, advice, data};
use crate::diagnostic::Problem;
use crate::expr::{Expr, Keyword, Parser, Pseudo, Word};
use crate::isa::Prefixes;
use crate::lex::{Kind, Token};
use crate::source::Pos;

causes! {
    enum StatementError {
        EquWithoutName => "`equ` needs a name in front of it",
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Label {
    pub token: Token,
    pub has_colon: bool,
    /// NASM 2.16.03 does not reserve the name, but later releases do.
    pub is_recent_register: bool,
}

pub(crate) enum Statement {
    /// The instruction is in the caller's [`InstructionSyntax`].
    Instruction { times: Option<Count> },
    /// The contents are in the caller's [`Data`].
    Data { element_size: u8 },
    /// The caller's [`Data`] is to get the file's bytes, and then to close the repeat, if any.
    Incbin { file: Vec<u8>, pos: Pos, skip: Option<Expr>, length: Option<Expr>, repeat: Option<usize> },
}

/// Takes the label that the line starts with, if it has one.
pub(crate) fn label(parser: &mut Parser<'_>) -> Result<Option<Label>, Problem> {
    let has_colon = matches!(parser.peek_at(1), Some(Token { kind: Kind::Colon, .. }));
    let word = parser.word();
    let is_label = match word {
        Word::Symbol => true,
        Word::Mnemonic(_) | Word::Pseudo(_) if has_colon => true,
        Word::Mnemonic(mnemonic) => matches!(parser.word_at(1), Word::Pseudo(_)) && mnemonic.is_recent(),
        Word::Register(register) => register.is_recent(),
        _ => false,
    };
    let Some(token) = parser.peek().filter(|_| is_label) else { return Ok(None) };
    let whole_line = parser.rest();
    parser.bump();
    if !parser.eat(Kind::Colon) && !parser.is_at_end() && !starts_statement(parser) {
        return Err(advice::unknown_instruction(whole_line, parser.names()));
    }
    Ok(Some(Label { token, has_colon, is_recent_register: matches!(word, Word::Register(_)) }))
}

fn starts_statement(parser: &Parser<'_>) -> bool {
    matches!(parser.word(), Word::Pseudo(_) | Word::Keyword(Keyword::Times)) || instruction::starts_here(parser)
}

/// Parses what follows the label, which is not an `equ`.
pub(crate) fn statement(
    parser: &mut Parser<'_>,
    syntax: &mut InstructionSyntax,
    data: &mut Data,
) -> Result<Statement, Problem> {
    let (mut prefixes, mut times) = (Prefixes::default(), None);
    let start = parser.consumed();
    let mut has_prefixes = false;
    while !matches!(parser.word(), Word::Mnemonic(_)) {
        let before = parser.consumed();
        instruction::parse_prefixes(parser, &mut prefixes)?;
        has_prefixes |= parser.consumed() > before;
        if !parser.eat_keyword(Keyword::Times) {
            break;
        }
        let pos = parser.pos();
        times = Some(Count { expression: parser.expression()?, repeater: Repeater::Times, pos });
    }
    match parser.word() {
        Word::Pseudo(pseudo) => pseudo_instruction(parser, pseudo, times, data),
        word if matches!(word, Word::Mnemonic(_)) || has_prefixes && parser.is_at_end() => {
            instruction::parse(parser, prefixes, syntax)?;
            Ok(Statement::Instruction { times })
        }
        Word::Symbol => Err(advice::unknown_instruction(parser.rest(), parser.names())),
        _ if parser.consumed() == start => Err(advice::bad_start(parser)),
        _ => Err(parser.unexpected("an instruction")),
    }
}

fn pseudo_instruction(
    parser: &mut Parser<'_>,
    pseudo: Pseudo,
    times: Option<Count>,
    data: &mut Data,
) -> Result<Statement, Problem> {
    let keyword_pos = parser.pos();
    parser.bump();
    let pos = parser.pos();
    data.clear();
    let repeat = times.map(|count| data.open(count));
    let element_size = match pseudo {
        Pseudo::Data(width) => data::parse(parser, width, data).map(|()| width)?,
        Pseudo::Reserve(width) => {
            let reservation = data.open(Count { expression: parser.expression()?, repeater: Repeater::Reserve, pos });
            data.push(DataPiece::Reserve(width));
            data.close(reservation);
            parser.expect_end()?;
            width
        }
        Pseudo::Incbin => {
            let file = parser.string()?.ok_or_else(|| parser.unexpected("a file name in quotes"))?;
            let mut argument = || parser.eat(Kind::Comma).then(|| parser.expression()).transpose();
            let (skip, length) = (argument()?, argument()?);
            parser.expect_end()?;
            return Ok(Statement::Incbin { file, pos, skip, length, repeat });
        }
        Pseudo::Equ => return Err(Problem::error(StatementError::EquWithoutName).at(keyword_pos)),
    };
    if let Some(repeat) = repeat {
        data.close(repeat);
    }
    Ok(Statement::Data { element_size })
}
