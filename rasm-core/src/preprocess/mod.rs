//! The preprocessor: turns files into lines of tokens with every macro expanded.
//!
//! Its state is in [`Parts`], each of which keeps its fields to itself. Three workers borrow them:
//!
//! - The [interpreter] takes the next line from the innermost [input], and carries it out. It may change any part.
//! - The [expander] works out what a line's tokens stand for. It can only read the parts.
//! - The [machine](compile) runs the simple directives of a stored [body] in the interpreter's place. It borrows
//!   the macros, the conditions and the current call to change them, and reports nothing.

#![allow(
    clippy::redundant_pattern_matching,
    clippy::manual_unwrap_or_default,
    clippy::manual_unwrap_or,
    clippy::manual_map,
    clippy::question_mark,
    reason = "unoptimised, a pattern is a comparison where `?` or a method of `Option` is a call"
)]

mod arguments;
mod body;
mod budget;
mod buffer;
mod compile;
mod conditions;
mod contexts;
mod directive;
mod errors;
mod expander;
mod function;
mod input;
mod interpreter;
mod kinds;
mod late;
mod line;
mod paste;
mod serial;
mod session;
mod settings;
mod speller;
mod standard;
mod table;
mod text;
mod token;

pub(crate) use self::late::Opener;
pub(crate) use self::text::to_text;
use self::{interpreter::Interpreter, line::Line};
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

/// What the preprocessor may ask of the stages after it.
pub(crate) trait Assembler {
    /// Evaluates the expression that `tokens` start with, which must be a number known by now.
    /// Gives its value and how many tokens it took. Warnings are added to `warnings`.
    fn evaluate(
        &mut self,
        cx: &mut Context<'_>,
        tokens: &[Token],
        warnings: &mut Vec<Problem>,
    ) -> Result<(i64, usize), Problem>;

    /// The value that NASM goes on with where [`Assembler::evaluate`] fails, if it goes on.
    fn evaluate_leniently(&mut self, cx: &mut Context<'_>, tokens: &[Token]) -> Option<i64>;

    /// Opens a [late] block, if the expression that could not be evaluated is known only after assembly.
    fn open_late(&mut self, cx: &mut Context<'_>, tokens: &[Token], opener: Opener, origin: Origin) -> bool;

    /// Starts the other branch of the innermost late block.
    fn late_else(&mut self);

    fn close_late(&mut self);

    /// Makes it an error if the lines of the open late blocks turn out to count.
    fn late_error(&mut self, message: String, origin: Origin);

    fn bits(&self) -> Bits;

    /// About how many bytes the program so far takes.
    fn memory(&self) -> usize;

    /// Asking makes every later pass run the preprocessor again.
    fn pass(&mut self) -> Pass;
}

pub(crate) struct Preprocessor {
    /// The main file, until the first line is asked for.
    unopened: Option<FileId>,
    parts: Box<Parts>,
    /// The line being worked on.
    line: Line,
}

struct Parts {
    macros: table::MacroTable,
    inputs: input::InputStack,
    conditions: conditions::ConditionStack,
    contexts: contexts::ContextStack,
    late: late::LateBlocks,
    settings: settings::Settings,
    serials: serial::SerialCounter,
    budget: budget::Budget,
    speller: speller::Speller,
    scratch: expander::Scratch,
}

impl Preprocessor {
    /// Starts on the options' prelude and then `main`.
    pub fn new(cx: &Context<'_>, main: FileId) -> Self {
        let (macros, inputs) = (table::MacroTable::new(), input::InputStack::new(cx.sources.file(main).start));
        let (conditions, contexts, late, settings, serials, budget, speller, scratch) = Default::default();
        let parts = Parts { macros, inputs, conditions, contexts, late, settings, serials, budget, speller, scratch };
        Preprocessor { unopened: Some(main), parts: Box::new(parts), line: Line::default() }
    }

    /// Replaces `out` with the next line for the assembler, which is never empty. False at the end, and once the
    /// reporter has stopped. The tokens are the ones that lexing the line's text would give.
    ///
    /// `%pragma` lines for other stages come out as `[pragma …]`.
    pub fn next_line(&mut self, cx: &mut Context<'_>, assembler: &mut dyn Assembler, out: &mut Vec<Token>) -> bool {
        let mut interpreter = Interpreter::new(&mut self.parts, cx, assembler);
        if let Some(main) = self.unopened {
            self.unopened = None;
            interpreter.open_main(main);
        }
        interpreter.next_line(&mut self.line, out)
    }

    /// Where the latest line came from. Traces are only recorded when this asks for them.
    pub fn origin(&self, cx: &mut Context<'_>) -> Origin {
        self.parts.inputs.origin(&mut cx.sources)
    }
}

type Outcome<T = ()> = Result<T, Problem>;
