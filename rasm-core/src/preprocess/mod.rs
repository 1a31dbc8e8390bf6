//! The preprocessor: turns files into lines of tokens with every macro expanded.

use crate::context::Context;
use crate::diagnostic::Problem;
use crate::isa::Bits;
use crate::lex::Token;
use crate::source::{FileId, Origin};

/// The value of `__?PASS?__`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pass {
    Preparatory = 1,
    Final = 2,
    PreprocessOnly = 3,
}

/// What the preprocessor may ask about the program so far.
pub(crate) trait Program {
    /// Evaluates the expression that `tokens` start with, which must be a number known by now.
    /// Gives its value and how many tokens it took. Warnings are added to `warnings`.
    fn evaluate(
        &mut self,
        cx: &mut Context<'_>,
        tokens: &[Token],
        warnings: &mut Vec<Problem>,
    ) -> Result<(i64, usize), Problem>;

    fn bits(&self) -> Bits;

    /// Asking makes every later pass run the preprocessor again.
    fn pass(&mut self) -> Pass;
}

pub(crate) struct Preprocessor {}

impl Preprocessor {
    /// Starts on the standard macros, the format's macros, the options' prelude and then `main`.
    pub fn new(_cx: &mut Context<'_>, _main: FileId) -> Self {
        Preprocessor {}
    }

    /// Replaces `line` with the next line for the assembler, which is never empty. False at the end, and once the
    /// reporter has stopped. The tokens are the ones that lexing the line's text would give.
    ///
    /// `%pragma` lines for other stages come out as `[pragma …]`.
    pub fn next_line(&mut self, _cx: &mut Context<'_>, _program: &mut dyn Program, _line: &mut Vec<Token>) -> bool {
        false
    }

    /// Where the latest line came from. Traces are only recorded when this asks for them.
    pub fn origin(&mut self, _cx: &mut Context<'_>) -> Origin {
        Origin::default()
    }
}
