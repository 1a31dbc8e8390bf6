//! Errors and warnings: how a stage raises one, and what the caller gets.

mod problem;
mod render;
mod reporter;
mod warnings;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

pub(crate) use problem::{ByteCount, Problem, nearest};
pub use render::Style;
pub(crate) use reporter::Reporter;
pub use warnings::WarningClass;
pub(crate) use warnings::Warnings;

/// How bad a diagnostic is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// A remark that the source asked for.
    Note,
    /// The output is still produced.
    Warning,
    /// There is no output.
    Error,
}

/// A stretch of one source line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub(crate) path: Arc<Path>,
    pub(crate) line: u32,
    pub(crate) line_text: Box<[u8]>,
    /// Byte offsets into `line_text`.
    pub(crate) columns: Range<usize>,
    /// The offset of the stretch in its file.
    pub(crate) offset: usize,
}

impl Span {
    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The line, counted from 1.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// The stretch as byte offsets into the file.
    pub fn bytes(&self) -> Range<usize> {
        self.offset..self.offset + self.columns.len()
    }
}

/// What kind of step a [`Frame`] is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FrameKind {
    /// An `%include`.
    Include,
    /// A call of the macro with this name.
    Macro(String),
    /// The line of the macro with this name that used the offending argument.
    Use(String),
}

/// An include, a macro call or a macro's line that led to a diagnostic's line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    pub(crate) kind: FrameKind,
    pub(crate) span: Span,
}

impl Frame {
    /// What the step was.
    pub fn kind(&self) -> &FrameKind {
        &self.kind
    }

    /// Where the step was taken.
    pub fn span(&self) -> &Span {
        &self.span
    }
}

/// An error or a warning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    severity: Severity,
    class: Option<WarningClass>,
    message: String,
    span: Option<Span>,
    frames: Vec<Frame>,
    /// Other places that explain the problem, each with a label.
    related: Vec<(Span, String)>,
    help: Vec<String>,
}

impl Diagnostic {
    /// How bad it is.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The class of a warning, also of one that was promoted to an error.
    pub fn class(&self) -> Option<WarningClass> {
        self.class
    }

    /// The cause, in one line.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The offending text, unless the problem lies with the source as a whole.
    pub fn span(&self) -> Option<&Span> {
        self.span.as_ref()
    }

    /// The macro calls and includes that led to the span, innermost first.
    pub fn frames(&self) -> &[Frame] {
        &self.frames
    }

    /// For the macros alone: other places that explain the problem, each with a label.
    #[doc(hidden)]
    pub fn related(&self) -> &[(Span, String)] {
        &self.related
    }

    /// Hints on how to fix the problem.
    pub fn help(&self) -> &[String] {
        &self.help
    }
}
