//! The preprocessor: turns files into lines of tokens with every macro expanded.
//!
//! A line comes from the innermost [frame](frames): a file, or the [stored lines](code) of a macro or a loop. It gets
//! the call's arguments [substituted](substitute), and is then either a [directive](dispatch), or has its
//! [single-line macros](single) expanded and is a call of a [multi-line macro](multi) or goes [out](output).

#![allow(
    clippy::redundant_pattern_matching,
    clippy::manual_unwrap_or_default,
    reason = "unoptimised, a pattern is a comparison where a method of `Option` is a call"
)]

mod budget;
mod buffer;
mod code;
mod conditions;
mod contexts;
mod directive;
mod dispatch;
mod errors;
mod frames;
mod includes;
mod memo;
mod multi;
mod operands;
mod output;
mod paste;
mod reader;
mod settings;
mod single;
mod standard;
mod strings;
mod substitute;
mod table;

pub(crate) use output::to_text;

use self::buffer::{Buffer, Tokens};
use crate::context::Context;
use crate::diagnostic::Problem;
use crate::isa::Bits;
use crate::lex::{Name, Token};
use crate::listing::Listing;
use crate::source::{FileId, Origin, Pos};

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

    /// The value that NASM goes on with where [`Program::evaluate`] fails, if it goes on.
    fn evaluate_leniently(&mut self, cx: &mut Context<'_>, tokens: &[Token]) -> Option<i64>;

    fn bits(&self) -> Bits;

    /// About how many bytes it takes.
    fn memory(&self) -> usize;

    /// Asking makes every later pass run the preprocessor again.
    fn pass(&mut self) -> Pass;
}

pub(crate) struct Preprocessor {
    state: Box<State>,
    /// A line before and after its single-line macros are expanded.
    lines: [Tokens; 2],
}

impl Preprocessor {
    /// Starts on the format's macros, the options' prelude and then `main`.
    pub fn new(cx: &mut Context<'_>, main: FileId) -> Self {
        let state = State {
            unopened: Some(main),
            start: cx.sources.file(main).start,
            follows_aliases: true,
            listing: cx.options.listing.then(Listing::default),
            ..State::default()
        };
        Preprocessor { state: Box::new(state), lines: Default::default() }
    }

    /// Replaces `line` with the next line for the assembler, which is never empty. False at the end, and once the
    /// reporter has stopped. The tokens are the ones that lexing the line's text would give.
    ///
    /// `%pragma` lines for other stages come out as `[pragma …]`.
    pub fn next_line(&mut self, cx: &mut Context<'_>, program: &mut dyn Program, line: &mut Vec<Token>) -> bool {
        let [written, expanded] = &mut self.lines;
        Run { pp: &mut self.state, cx, program }.next_line(written, expanded, line)
    }

    /// Where the latest line came from. Traces are only recorded when this asks for them.
    pub fn origin(&mut self, cx: &mut Context<'_>) -> Origin {
        self.state.origin(&mut cx.sources)
    }

    /// The rows so far, if the options ask for a listing.
    pub fn listing(&mut self) -> &mut Option<Listing> {
        &mut self.state.listing
    }
}

type Outcome<T = ()> = Result<T, Problem>;

/// The preprocessor at work: its state, with what the assembler lends it for one line.
struct Run<'r, 'a> {
    pp: &'r mut State,
    cx: &'r mut Context<'a>,
    program: &'r mut dyn Program,
}

#[derive(Default)]
struct State {
    /// The main file, until the first line is asked for.
    unopened: Option<FileId>,
    /// Where the main file starts.
    start: Pos,
    frames: Buffer<frames::Frame>,
    conditions: Buffer<conditions::OpenCondition>,
    /// The innermost condition leaves the current lines out.
    is_skipping: bool,
    code: code::Code,

    table: table::Table,
    singles: Vec<single::Single>,
    expander: single::Expander,
    memo: memo::Memo,
    multis: Buffer<multi::Multi>,
    defaults: Buffer<multi::Argument>,
    default_tokens: Buffer<Token>,
    calls: Buffer<multi::Call>,
    arguments: Buffer<multi::Argument>,
    argument_tokens: Buffer<Token>,
    contexts: Vec<contexts::Scope>,
    stack_frame: contexts::StackFrame,
    /// How many numbers have gone into the names of calls and contexts.
    uniques: u64,

    standard: standard::Standard,
    /// The files that `%require` does not read again.
    included: std::collections::BTreeSet<Pos>,
    /// `%aliases`
    follows_aliases: bool,
    /// `%pragma preproc sane_empty_expansion`
    keeps_empty_arguments: bool,
    /// The lines become text, not code.
    is_text_only: bool,
    /// What the last `[bits]` of such a text said, since no assembler follows it.
    text_mode: Option<u64>,
    listing: Option<Listing>,

    /// Lines so far, with a long one counted as several.
    work: u64,
    /// The limits are next looked at when `work` gets here.
    next_check: u64,
    calls_from_line: u64,
    /// What single-line macros take up.
    stored_bytes: usize,

    // Kept only to be used again.
    small_numbers: Buffer<Option<Name>>,
    pasted: Buffer<paste::Pasted>,
    unpasted: Buffer<Token>,
    spelling: Vec<u8>,
    spare_lines: Vec<Tokens>,
    warnings: Vec<Problem>,
}

impl State {
    fn next_unique(&mut self) -> u64 {
        self.uniques += 1;
        self.uniques - 1
    }

    /// An empty line, which has room already if one was returned.
    #[inline(always)]
    fn take_spare(&mut self) -> Tokens {
        match self.spare_lines.pop() {
            Some(line) => line,
            None => Tokens::default(),
        }
    }

    #[inline(always)]
    fn return_spare(&mut self, mut line: Tokens) {
        line.clear();
        self.spare_lines.push(line);
    }
}
