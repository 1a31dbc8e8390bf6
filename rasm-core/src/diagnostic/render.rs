//! Turns a diagnostic into text.

use super::{Diagnostic, Severity};

/// A way to show a diagnostic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Style {
    /// With source excerpts.
    Plain,
    /// With source excerpts and ANSI colours.
    Colored,
    /// One line, as `file:line: error: cause`.
    Gnu,
    /// One line, as `file(line) : error: cause`.
    VisualC,
}

impl Diagnostic {
    /// The diagnostic as text, without a final line break.
    pub fn render(&self, _style: Style) -> String {
        let place = self.span.as_ref().map(|span| format!("{}:{}: ", span.path.display(), span.line));
        let severity = if self.severity == Severity::Error { "error" } else { "warning" };
        format!("{}{severity}: {}", place.unwrap_or_default(), self.message)
    }
}
