//! The stack of files, macro calls and loops that lines are being read from.

use super::buffer::Range;
use super::code::Block;
use super::errors::{Error, Warning};
use super::table::NONE;
use super::{Outcome, Run, State};
use crate::diagnostic::{Problem, WarningClass};
use crate::lex::{Kind, Token};
use crate::limits::Limit;
use crate::source::{FileId, Origin, Pos, Sources, Step, Trace, TraceId};

#[derive(Clone, Copy)]
pub(super) enum Input {
    File { file: FileId, may_have_nbsp: bool },
    Macro,
    Rep { first: u32, repeats_left: u64 },
}

/// Who sees a frame's lines.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Visibility {
    Listed,
    /// Only diagnostics.
    Unlisted,
    /// Nobody: the lines are rasm's own, and whatever called them takes the blame.
    Hidden,
}

#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub input: Input,
    /// What is left to read: offsets in a file, or indices of stored lines.
    pub rest: Range,
    /// The line being worked on, once there is one.
    pub line: Option<Pos>,
    /// The index of the macro call whose arguments the lines see, or `NONE`.
    pub call: u32,
    /// How many conditions were open at the start.
    conditions: usize,
    /// How many of them belong to outer files, and cannot be closed from here.
    pub outer_conditions: usize,
    pub visibility: Visibility,
    /// The nesting level in the listing, unless this frame or one below it is not listed.
    pub level: Option<u32>,
    /// `%exitrep` or `%exitmacro` has ended the frame.
    exited: bool,
    step: Option<Step>,
    /// The line that started the frame, and the trace of the frame's own lines. Worked out when first needed.
    ancestry: Option<(Origin, Option<TraceId>)>,
}

impl Frame {
    fn origin(&self) -> Origin {
        let (caller, trace) = self.ancestry.unwrap_or_default();
        match self.line {
            Some(pos) if !matches!(self.visibility, Visibility::Hidden) => Origin { pos, trace },
            _ => caller,
        }
    }
}

impl State {
    /// Where the line being worked on came from.
    pub(super) fn origin(&mut self, sources: &mut Sources) -> Origin {
        let frames = &mut self.frames;
        let mut known = frames.len;
        while known > 0 && frames[known - 1].ancestry.is_none() {
            known -= 1;
        }
        let mut origin = if known > 0 { frames[known - 1].origin() } else { Origin { pos: self.start, trace: None } };
        while known < frames.len {
            let frame = &mut frames[known];
            let trace = match frame.step {
                Some(step) if !matches!(frame.visibility, Visibility::Hidden) => {
                    sources.add_trace(Trace { step, from: origin })
                }
                _ => origin.trace,
            };
            frame.ancestry = Some((origin, trace));
            origin = frame.origin();
            known += 1;
        }
        origin
    }
}

impl Run<'_, '_> {
    pub(super) fn enter(&mut self, input: Input, rest: Range, step: Option<Step>, visibility: Visibility) -> Outcome {
        let pp = &mut *self.pp;
        if pp.frames.len as u64 > self.cx.limits.get(Limit::MacroLevels) {
            let what = match input {
                Input::File { .. } => "includes nest too deeply",
                _ => "macros and `%rep` blocks nest too deeply",
            };
            return Err(self.cx.limits.exceeded(Limit::MacroLevels, what));
        }
        let level = match visibility {
            Visibility::Listed if pp.frames.len == 0 => Some(0),
            Visibility::Listed => pp.frames.top().level.map(|level| level + 1),
            _ => None,
        };
        let conditions = pp.conditions.len;
        let (call, outer_conditions) = match input {
            Input::File { .. } => (NONE, conditions),
            Input::Macro => (pp.calls.len as u32, pp.frames.top().outer_conditions),
            Input::Rep { .. } => (pp.frames.top().call, pp.frames.top().outer_conditions),
        };
        let (line, exited, ancestry) = (None, false, None);
        pp.frames.push(Frame {
            input,
            rest,
            line,
            call,
            conditions,
            outer_conditions,
            visibility,
            level,
            exited,
            step,
            ancestry,
        });
        Ok(())
    }

    /// Goes on from a frame that has no lines left: to its next repetition, or to the frame below.
    pub(super) fn finish_frame(&mut self) -> Outcome {
        let frame = self.pp.frames.top();
        if let Input::Rep { first, repeats_left: left @ 1.. } = &mut frame.input
            && !frame.exited
        {
            *left -= 1;
            frame.rest.start = *first;
            return self.charge(1);
        }
        let (input, exited, conditions) = (frame.input, frame.exited, frame.conditions);
        if exited {
            self.close_conditions(conditions);
        }
        match input {
            Input::File { .. } => self.require_closed_conditions(conditions),
            Input::Macro => self.end_call(),
            Input::Rep { .. } => {}
        }
        self.pp.frames.len -= 1;
        Ok(())
    }

    /// Takes the lines up to the end of the block that the current line opens.
    pub(super) fn take_block(&mut self, block: Block, opener: Token) -> Outcome<Range> {
        let frame = *self.pp.frames.top();
        let lines = match frame.input {
            Input::File { .. } => self.read_block(block)?,
            _ => self.pp.code.block_end(block, frame.rest).map(|end| {
                self.skip_to(end + 1);
                Range { start: frame.rest.start, end }
            }),
        };
        self.pp.frames.top().line = frame.line;
        lines.ok_or_else(|| {
            let (opening, closer) = if block == Block::Macro { ("%macro", "%endmacro") } else { ("%rep", "%endrep") };
            Problem::fatal(Error::Unclosed { opener: opening, closer }).at(opener.pos)
        })
    }

    /// Moves on to a later stored line.
    #[inline(always)]
    pub(super) fn skip_to(&mut self, line: u32) {
        let start = std::mem::replace(&mut self.pp.frames.top().rest.start, line);
        if self.pp.listing.is_some() {
            self.list_stored(Range { start, end: line });
        }
    }

    pub(super) fn repeat(&mut self, directive: Token, operands: &[Token]) -> Outcome {
        let (visibility, operands) = match operands {
            [first, rest @ ..] if matches!(first.kind, Kind::Identifier) && self.is_word(*first, ".nolist") => {
                (Visibility::Unlisted, rest)
            }
            _ => (Visibility::Listed, operands),
        };
        let count = self.expand_and_evaluate(operands).unwrap_or_else(|problem| {
            self.report(problem);
            0
        });
        let lines = self.take_block(Block::Rep, directive)?;
        if count < 0 {
            self.warn(WarningClass::PpRepNegative, Warning::NegativeCount { count }, directive.pos);
        } else if count as u64 > self.cx.limits.get(Limit::Rep) {
            return Err(self.cx.limits.exceeded(Limit::Rep, "the count is too large"));
        } else if count > 0 && !lines.is_empty() {
            let visibility = visibility.max(self.pp.frames.top().visibility);
            self.enter(Input::Rep { first: lines.start, repeats_left: count as u64 - 1 }, lines, None, visibility)?;
        }
        Ok(())
    }

    /// Ends the innermost loop or macro of the current file. A macro that a loop called still runs to its end.
    pub(super) fn exit(&mut self, block: Block, directive: Token) -> Outcome {
        let frames = &mut self.pp.frames;
        for index in (0..frames.len).rev() {
            let is_target = match frames[index].input {
                Input::File { .. } => break,
                Input::Macro => block == Block::Macro,
                Input::Rep { .. } => block == Block::Rep,
            };
            if is_target {
                for ended in index..if block == Block::Macro { frames.len } else { index + 1 } {
                    frames[ended].exited = true;
                    frames[ended].rest.start = frames[ended].rest.end;
                }
                return Ok(());
            }
        }
        let construct = if block == Block::Macro { "a macro" } else { "a `%rep` block" };
        Err(Problem::error(Error::Outside { token: self.show(directive), construct }))
    }
}
