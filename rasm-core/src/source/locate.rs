//! Turns positions and traces into the lines and spans that people read.

use std::path::Path;
use std::sync::Arc;

use super::{Descent, File, LineStarts, Origin, Pos, Sources, Trace, lines};
use crate::diagnostic::{Frame, FrameKind, Span};
use crate::lex::{self, Name, Names};

/// How much of a line a span keeps on either side of its token. Generated lines can have megabytes.
const EXCERPT_REACH: usize = 500;
/// How many frames are kept at either end of a chain. A runaway recursion has thousands.
const FRAMES_AT_EACH_END: usize = 32;

impl File {
    fn line_starts(&self) -> &LineStarts {
        self.line_starts.get_or_init(|| LineStarts::of(&self.text))
    }

    /// The line that `pos` is on, counted from 0.
    fn line_index(&self, pos: Pos) -> usize {
        self.line_starts().line_at((pos.0 - self.start.0) as usize)
    }

    /// The offsets of the start and the end of a line.
    fn line_bounds(&self, index: usize) -> (usize, usize) {
        let starts = self.line_starts();
        let start = starts.start_of(index).unwrap_or(self.text.len());
        let Some(next) = starts.start_of(index + 1) else { return (start, self.text.len()) };
        (start, next - if self.text[start..next].ends_with(b"\r\n") { 2 } else { 1 })
    }

    /// Whether `token` lies on the line that `first` is on, or on a continuation of it.
    fn is_on_line(&self, first: Pos, token: Pos) -> bool {
        let is_continued = |index| {
            let (start, end) = self.line_bounds(index);
            lines::is_continued(&self.text, start, end)
        };
        first <= token
            && (token.0 - self.start.0) as usize <= self.text.len()
            && (self.line_index(first)..self.line_index(token)).all(is_continued)
    }
}

impl Sources {
    fn file_at(&self, pos: Pos) -> &File {
        &self.files[self.files.partition_point(|file| file.start <= pos) - 1]
    }

    pub fn path_at(&self, pos: Pos) -> Arc<Path> {
        self.file_at(pos).path.clone()
    }

    /// The file and line of `pos`, as any `%line` directive has changed them.
    pub fn line_at(&self, pos: Pos) -> (&Arc<Path>, u32) {
        let file = self.file_at(pos);
        let index = file.line_index(pos);
        let before = &self.renumberings[..self.renumberings.partition_point(|known| known.0 < pos)];
        let Some(&(directive, ref renumbering)) = before.last().filter(|last| last.0 >= file.start) else {
            return (&file.path, index as u32 + 1);
        };
        let lines = (index - file.line_index(directive)) as i64;
        let line = renumbering.line.saturating_add(renumbering.increment.saturating_mul(lines));
        (&renumbering.path, line.clamp(0, u32::MAX.into()) as u32)
    }

    /// The file and line that debug information and relocations give for `origin`: the innermost line that
    /// is not part of a `.nolist` or built-in macro.
    pub fn line_of(&self, origin: Origin) -> (Arc<Path>, u32) {
        let unlisted = self.chain(origin).filter(|trace| matches!(trace.step, Descent::UnlistedMacro(_)));
        let (path, line) = self.line_at(unlisted.last().map_or(origin.pos, |trace| trace.from.pos));
        (path.clone(), line)
    }

    /// The macro whose call, in a file, led to `origin`, and the line of that call.
    pub fn outermost_call(&self, origin: Origin) -> Option<(Name, Origin)> {
        let call = |trace: Trace| match trace.step {
            Descent::Macro(name) | Descent::UnlistedMacro(name) => Some((name, trace.from)),
            Descent::Include => None,
        };
        self.chain(origin).map_while(call).last()
    }

    /// The steps that led to `origin`, innermost first.
    fn chain(&self, origin: Origin) -> impl Iterator<Item = Trace> {
        let last_step = |origin: Origin| origin.trace.map(|id| self.trace(id));
        std::iter::successors(last_step(origin), move |trace| last_step(trace.from))
    }

    /// Where to point for a problem with the token at `token` on the line from `origin`, and the chain of macro
    /// calls and includes that led there, innermost first.
    ///
    /// A token that was written as a macro's argument is shown where it was written, and then the line that used it.
    pub fn locate(&self, origin: Origin, token: Option<Pos>, names: &Names) -> (Span, Vec<Frame>) {
        let mut chain: Vec<Trace> = self.chain(origin).collect();
        if chain.len() > 2 * FRAMES_AT_EACH_END {
            chain.drain(FRAMES_AT_EACH_END..chain.len() - FRAMES_AT_EACH_END);
        }
        let mut lines = std::iter::once(origin.pos).chain(chain.iter().map(|trace| trace.from.pos));
        let written =
            token.and_then(|token| Some((token, lines.position(|line| self.file_at(line).is_on_line(line, token))?)));
        let (pos, depth) = written.unwrap_or((origin.pos, 0));
        let frame = |step, kind: fn(String) -> FrameKind, pos| Frame {
            kind: match step {
                Descent::Include => FrameKind::Include,
                Descent::Macro(name) | Descent::UnlistedMacro(name) => kind(names.show(name)),
            },
            span: self.span(pos),
        };
        let user = chain[..depth].first().map(|trace| frame(trace.step, FrameKind::Use, origin.pos));
        let callers = chain[depth..].iter().map(|trace| frame(trace.step, FrameKind::Macro, trace.from.pos));
        (self.span(pos), user.into_iter().chain(callers).collect())
    }

    /// The span of the token that starts at `pos`.
    fn span(&self, pos: Pos) -> Span {
        let file = self.file_at(pos);
        let (line_start, line_end) = file.line_bounds(file.line_index(pos));
        let offset = ((pos.0 - file.start.0) as usize).clamp(line_start, line_end);
        let start = line_start.max(offset.saturating_sub(EXCERPT_REACH));
        let text = &file.text[start..line_end.min(offset + EXCERPT_REACH)];
        let column = offset - start;
        let end = if column < text.len() { lex::scan(text, column).1 } else { column };
        let (path, line) = self.line_at(pos);
        Span { path: path.clone(), line, line_text: text.into(), columns: column..end, offset }
    }
}
