//! Parses a line of tokens: a directive, or a label and a statement.

mod advice;
mod data;
mod directive;
pub(crate) mod instruction {
    use crate::diagnostic::Problem;
    use crate::expr::{Expr, Parser, Value, Word};
    use crate::isa::{Instruction, Prefixes};

    pub(crate) enum InstructionSyntax {}

    pub(crate) fn starts_here(parser: &Parser<'_>) -> bool {
        matches!(parser.word(), Word::Mnemonic(_) | Word::Prefix(_))
    }

    pub(crate) fn parse_prefixes(_: &mut Parser<'_>, _: &mut Prefixes) -> Result<(), Problem> {
        Ok(())
    }

    pub(crate) fn parse(parser: &mut Parser<'_>, _: Prefixes) -> Result<InstructionSyntax, Problem> {
        Err(parser.unexpected("data"))
    }

    impl InstructionSyntax {
        pub fn resolve(
            &self,
            _: &mut dyn FnMut(Expr) -> Result<Value, Problem>,
            _: &mut Vec<Problem>,
        ) -> Result<Instruction, Problem> {
            match *self {}
        }
    }
}
mod statement;

pub(crate) use advice::{advise, undefined_symbol};
pub(crate) use data::{Count, Data, Piece, Repeater, overflow};
pub(crate) use directive::{DirectiveLine, spelling};
pub(crate) use statement::{Label, Statement, label, statement};

pub(crate) use crate::expr::{Keyword, Parser, Word};
