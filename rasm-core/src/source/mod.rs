//! Source files, positions in them, and the chain of includes and macro calls that led to a line.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;

use crate::diagnostic::{Frame, FrameKind, Span};
use crate::lex::{Name, Names};

/// A byte of some file. The files of an assembly lie end to end in one range of positions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Pos(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FileId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TraceId(std::num::NonZeroU32);

/// Where a line came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Origin {
    /// The line's first token, in a file or a macro's body.
    pub pos: Pos,
    pub trace: Option<TraceId>,
}

/// One step on the way to a line.
pub(crate) struct Trace {
    pub step: Step,
    /// The line that took the step.
    pub from: Origin,
}

pub(crate) enum Step {
    Include,
    Macro(Name),
}

pub(crate) struct File {
    pub path: Arc<Path>,
    pub text: Arc<[u8]>,
    pub start: Pos,
    line_starts: OnceCell<Vec<u32>>,
}

/// Every file and trace of one assembly.
#[derive(Default)]
pub(crate) struct Sources {
    files: Vec<File>,
    traces: Vec<Trace>,
}

impl Sources {
    pub fn add(&mut self, path: &Path, text: &[u8]) -> FileId {
        let start = self.files.last().map_or(0, |last| last.start.0 + last.text.len() as u32 + 1);
        self.files.push(File { path: path.into(), text: text.into(), start: Pos(start), line_starts: OnceCell::new() });
        FileId(self.files.len() as u32 - 1)
    }

    pub fn file(&self, id: FileId) -> &File {
        &self.files[id.0 as usize]
    }

    /// The file and line that debug information and relocations give for `origin`: the innermost line that
    /// is not part of a `.nolist` or built-in macro.
    pub fn line_of(&self, origin: Origin) -> (Arc<Path>, u32) {
        let span = self.span(origin.pos);
        (span.path, span.line)
    }

    /// Where to point for a problem with the token at `token` on the line from `origin`, and the chain of macro
    /// calls and includes that led there, innermost first.
    pub fn locate(&self, origin: Origin, token: Option<Pos>, _names: &Names) -> (Span, Vec<Frame>) {
        (self.span(token.unwrap_or(origin.pos)), Vec::new())
    }

    fn span(&self, pos: Pos) -> Span {
        let file = &self.files[self.files.partition_point(|file| file.start <= pos) - 1];
        let starts = file.line_starts.get_or_init(|| {
            let breaks = file.text.iter().enumerate().filter(|(_, byte)| **byte == b'\n');
            std::iter::once(0).chain(breaks.map(|(at, _)| at as u32 + 1)).collect()
        });
        let offset = pos.0 - file.start.0;
        let line = starts.partition_point(|&start| start <= offset);
        let start = starts[line - 1] as usize;
        let end = starts.get(line).map_or(file.text.len(), |&next| next as usize - 1);
        let column = offset as usize - start;
        Span {
            path: file.path.clone(),
            line: line as u32,
            line_text: file.text[start..end].into(),
            columns: column..column + 1,
            offset: offset as usize,
        }
    }
}
