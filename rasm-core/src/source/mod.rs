//! Source files, positions in them, and the chain of includes and macro calls that led to a line.

mod line_starts;
mod lines;
mod locate;
mod text;

use std::cell::OnceCell;
use std::collections::HashMap;
use std::num::NonZeroU32;
use std::path::Path;
use std::sync::Arc;

use self::line_starts::LineStarts;
pub(crate) use self::lines::{LogicalLine, is_utf16};
pub use self::text::{Mapping, SourceText};
use crate::lex::Name;

/// A byte of some file. The files of an assembly lie end to end in one range of positions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Pos(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FileId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TraceId(NonZeroU32);

/// Where a line came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Origin {
    /// The line's first token, in a file or a macro's body.
    pub pos: Pos,
    pub trace: Option<TraceId>,
}

/// One step on the way to a line.
#[derive(Clone, Copy)]
pub(crate) struct Trace {
    pub step: Descent,
    /// The line that took the step.
    pub from: Origin,
}

#[derive(Clone, Copy)]
pub(crate) enum Descent {
    Include,
    Macro(Name),
    /// A call of a `.nolist` macro, whose lines debug information ascribes to the call.
    UnlistedMacro(Name),
}

pub(crate) struct File {
    pub path: Arc<Path>,
    /// The bytes as they were saved, so that a position is also an offset for whoever supplied them.
    pub text: SourceText,
    pub start: Pos,
    /// The text is rasm's own, and diagnostics never point into it.
    pub is_built_in: bool,
    line_starts: OnceCell<LineStarts>,
}

impl File {
    /// The offset of the first line, after any byte order mark.
    pub fn first_line(&self) -> usize {
        lines::first_line(&self.text)
    }
}

/// What a `%line` directive says about itself. Each later line adds `increment`.
pub(crate) struct Renumbering {
    pub path: Arc<Path>,
    pub line: i64,
    pub increment: i64,
}

/// The files' contents alone, each with its first position.
#[derive(Debug)]
pub(crate) struct FileTexts(Vec<(Pos, SourceText)>);

impl FileTexts {
    /// The file that `pos` is in, and its offset there.
    pub fn at(&self, pos: Pos) -> (&SourceText, usize) {
        let (start, text) = &self.0[self.0.partition_point(|file| file.0 <= pos) - 1];
        (text, (pos.0 - start.0) as usize)
    }
}

/// Every file and trace of one assembly.
#[derive(Default)]
pub(crate) struct Sources {
    files: Vec<File>,
    traces: Vec<Trace>,
    /// In the order of their positions.
    renumberings: Vec<(Pos, Renumbering)>,
    /// The file that each name in an `%include` led to, so that it is read once.
    pub included: HashMap<Vec<u8>, FileId>,
}

impl Sources {
    /// The most bytes that all files together may have, since positions have 32 bits.
    pub const CAPACITY: u64 = 1 << 31;

    pub fn add(&mut self, path: &Path, text: impl Into<SourceText>) -> FileId {
        let start = Pos(self.size() as u32);
        let line_starts = OnceCell::new();
        self.files.push(File { path: path.into(), text: text.into(), start, is_built_in: false, line_starts });
        FileId(self.files.len() as u32 - 1)
    }

    pub fn add_built_in(&mut self, text: &str) -> FileId {
        let id = self.add(Path::new("<built-in>"), text.as_bytes());
        self.files[id.0 as usize].is_built_in = true;
        id
    }

    pub fn into_texts(self) -> FileTexts {
        FileTexts(self.files.into_iter().map(|file| (file.start, file.text)).collect())
    }

    /// How many positions the files take.
    pub fn size(&self) -> u64 {
        self.files.last().map_or(0, |last| u64::from(last.start.0) + last.text.len() as u64 + 1)
    }

    #[inline(always)]
    pub fn file(&self, id: FileId) -> &File {
        &(*self.files)[id.0 as usize]
    }

    pub fn add_trace(&mut self, trace: Trace) -> Option<TraceId> {
        self.traces.push(trace);
        u32::try_from(self.traces.len()).ok().and_then(NonZeroU32::new).map(TraceId)
    }

    pub fn size_of_traces(&self) -> usize {
        size_of_val(&*self.traces)
    }

    fn trace(&self, id: TraceId) -> Trace {
        self.traces[id.0.get() as usize - 1]
    }

    /// Records the `%line` directive that ends at `pos`.
    pub fn renumber(&mut self, pos: Pos, renumbering: Renumbering) {
        match self.renumberings.binary_search_by_key(&pos, |known| known.0) {
            Ok(index) => self.renumberings[index].1 = renumbering,
            Err(index) => self.renumberings.insert(index, (pos, renumbering)),
        }
    }
}
