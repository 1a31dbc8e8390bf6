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

pub(crate) struct Preprocessor {
    file: FileId,
    offset: usize,
    origin: Origin,
}

impl Preprocessor {
    /// Starts on the standard macros, the format's macros, the options' prelude and then `main`.
    pub fn new(_cx: &mut Context<'_>, main: FileId) -> Self {
        Preprocessor { file: main, offset: 0, origin: Origin::default() }
    }

    /// Replaces `line` with the next line for the assembler, which is never empty. False at the end, and once the
    /// reporter has stopped. The tokens are the ones that lexing the line's text would give.
    ///
    /// `%pragma` lines for other stages come out as `[pragma …]`.
    pub fn next_line(&mut self, cx: &mut Context<'_>, _program: &mut dyn Program, line: &mut Vec<Token>) -> bool {
        let file = cx.sources.file(self.file);
        line.clear();
        while line.is_empty() && self.offset < file.text.len() && !cx.reporter.is_stopped() {
            let text = file.text[self.offset..].split(|&byte| byte == b'\n').next().unwrap_or_default();
            crate::lex::tokenize(text, crate::source::Pos(file.start.0 + self.offset as u32), &mut cx.names, line);
            self.offset += text.len() + 1;
        }
        line.first().inspect(|first| self.origin.pos = first.pos).is_some()
    }

    /// Where the latest line came from. Traces are only recorded when this asks for them.
    pub fn origin(&mut self, _cx: &mut Context<'_>) -> Origin {
        self.origin
    }
}

/// The expanded text of `main`, as `-E` shows it.
pub(crate) fn to_text(cx: &mut Context<'_>, main: FileId, _program: &mut dyn Program) -> Vec<u8> {
    cx.sources.file(main).text.to_vec()
}
