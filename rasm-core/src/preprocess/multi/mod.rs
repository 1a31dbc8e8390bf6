//! Multi-line macros.

mod call;
mod define;

use super::buffer::{Buffer, Range};
use super::directive::Case;
use super::errors::Error;
use super::frames::Visibility;
use super::standard::Builtin;
use crate::diagnostic::Problem;
use crate::lex::{Kind, Name, Token};

/// How many arguments a macro takes.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Arity {
    least: usize,
    most: usize,
    /// The last parameter takes any further arguments, with their commas.
    is_greedy: bool,
}

impl Arity {
    #[inline(always)]
    fn takes(self, count: usize) -> bool {
        self.least <= count && (count <= self.most || self.is_greedy)
    }

    fn overlaps(self, other: Arity) -> bool {
        self.takes(other.least) || other.takes(self.least)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Multi {
    pub name: Name,
    case: Case,
    arity: Arity,
    /// Stored lines.
    body: Range,
    /// What makes the lines of each call instead.
    builtin: Option<Builtin>,
    /// Indices into the preprocessor's `defaults`.
    defaults: Range,
    visibility: Visibility,
    /// The body uses `%00`, so a label before a call is left to it.
    takes_label: bool,
    is_recursive: bool,
    /// How many calls of it are under way. While there is one, its name stands for whatever else it can.
    active: u32,
    /// The next older macro of the same family, or `NONE`.
    older: u32,
}

impl Multi {
    #[inline(always)]
    fn is_enabled(&self) -> bool {
        self.active == 0 || self.is_recursive
    }

    #[inline(always)]
    fn is_named(&self, name: Name) -> bool {
        self.name.0 == name.0 || matches!(self.case, Case::Insensitive)
    }
}

/// A call whose lines are being read.
#[derive(Clone, Copy)]
pub(super) struct Call {
    pub definition: usize,
    /// The macro's name as the call spells it.
    pub name: Name,
    pub label: Option<Token>,
    /// Where its arguments start in the preprocessor's buffers.
    pub first_argument: usize,
    first_token: usize,
    pub count: usize,
    /// Less than `count`.
    pub rotation: usize,
    /// The number in its `%%` names.
    pub unique: u64,
    /// The stored lines that were made for this call alone.
    own_lines: Range,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Argument {
    pub tokens: Range,
    /// There is white space before its closing brace.
    pub space_follows: bool,
}

/// What splitting a list of arguments found, besides the arguments.
struct Split {
    /// The list ends in a comma.
    has_empty_last: bool,
    problem: Option<Problem>,
}

/// Adds an argument for each part of the list that fills `tokens` from `start` on.
fn split(tokens: &mut Buffer<Token>, start: usize, arguments: &mut Buffer<Argument>) -> Split {
    let end = tokens.len;
    let mut found = Split { has_empty_last: false, problem: None };
    let mut next = start;
    while next < end || found.has_empty_last {
        let first = next;
        let mut argument = None;
        if next < end && matches!(tokens[next].kind, Kind::OpenBrace) {
            next = closing_brace(tokens, first);
            let space_follows = next < end && tokens[next].spaced;
            argument = Some(Argument { tokens: Range::new(first + 1, next), space_follows });
            if next == end {
                found.problem =
                    Some(Problem::error(Error::Unclosed { opener: "{", closer: "}" }).at(tokens[first].pos));
            } else if next + 1 < end && !matches!(tokens[next + 1].kind, Kind::Comma) {
                found.problem = Some(Problem::error(Error::TextAfterBraces).at(tokens[next + 1].pos));
            }
        }
        let mut has_brace = false;
        while next < end {
            match tokens[next].kind {
                Kind::Comma => break,
                Kind::OpenBrace | Kind::CloseBrace => has_brace = true,
                _ => {}
            }
            next += 1;
        }
        arguments.push(match argument {
            Some(braced) => braced,
            None if has_brace => {
                Argument { tokens: Range::new(first, unbraced_end(tokens, first)), space_follows: false }
            }
            None => Argument { tokens: Range::new(first, next), space_follows: false },
        });
        if next == end {
            break;
        }
        next += 1;
        found.has_empty_last = next == end;
    }
    found
}

/// Where the text of an argument ends that has braces, but does not start with one. NASM starts another argument at
/// a comma inside them, and yet lets this one run on: in `m a{b,c}`, `%1` is `a{b,c}` and `%2` is `c}`.
fn unbraced_end(tokens: &Buffer<Token>, first: usize) -> usize {
    let mut depth = 0;
    let comma = (first..tokens.len).find(|&at| {
        depth += brace_nesting(tokens[at]);
        depth == 0 && tokens[at].kind == Kind::Comma
    });
    comma.unwrap_or(tokens.len)
}

fn brace_nesting(token: Token) -> isize {
    isize::from(token.kind == Kind::OpenBrace) - isize::from(token.kind == Kind::CloseBrace)
}

/// The index of the brace that closes the one at `opener`, or the end.
fn closing_brace(tokens: &Buffer<Token>, opener: usize) -> usize {
    let mut depth = 0;
    let closer = (opener..tokens.len).find(|&at| {
        depth += brace_nesting(tokens[at]);
        depth == 0
    });
    closer.unwrap_or(tokens.len)
}

/// Whether an argument was written in braces, given where the list starts.
#[inline(always)]
fn is_braced(argument: Argument, tokens: &Buffer<Token>, start: usize) -> bool {
    let first = argument.tokens.start as usize;
    first > start && matches!(tokens[first - 1].kind, Kind::OpenBrace)
}

/// Makes the argument at `greedy` run to the end of the list. One in braces stays as it is, and the rest is lost.
fn absorb_rest(arguments: &mut Buffer<Argument>, greedy: usize, tokens: &Buffer<Token>, start: usize) {
    if !is_braced(arguments[greedy], tokens, start) {
        arguments[greedy].tokens.end = tokens.len as u32;
    }
    arguments.len = greedy + 1;
}

/// Drops the white space before each argument from `first` on that is not in braces.
#[inline(always)]
fn trim(arguments: &Buffer<Argument>, mut first: usize, tokens: &mut Buffer<Token>, start: usize) {
    while first < arguments.len {
        let argument = arguments[first];
        if !argument.tokens.is_empty() && !is_braced(argument, tokens, start) {
            tokens[argument.tokens.start as usize].spaced = false;
        }
        first += 1;
    }
}
