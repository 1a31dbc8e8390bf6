//! An error or warning on its way up from the stage that found it.

use std::error::Error;
use std::fmt;

use super::WarningClass;
use crate::source::{Origin, Pos};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ProblemLevel {
    Note,
    Warning(WarningClass),
    Error,
    /// An error that running the front end again must not drop.
    Persistent,
    /// An error after which nothing more is read.
    Fatal,
}

#[derive(Debug)]
pub(super) struct ProblemDetails {
    pub level: ProblemLevel,
    pub cause: Box<dyn Error>,
    pub token: Option<Pos>,
    pub related: Vec<(Origin, String)>,
    pub help: Vec<String>,
}

/// A typed cause, with the token to blame and hints. Boxed, so that a `Result` stays small on the hot paths.
#[derive(Debug)]
pub(crate) struct Problem(pub(super) Box<ProblemDetails>);

impl Problem {
    fn new(level: ProblemLevel, cause: Box<dyn Error>) -> Self {
        Problem(Box::new(ProblemDetails { level, cause, token: None, related: Vec::new(), help: Vec::new() }))
    }

    pub fn note(cause: impl Error + 'static) -> Self {
        Self::new(ProblemLevel::Note, Box::new(cause))
    }

    pub fn warning(class: WarningClass, cause: impl Error + 'static) -> Self {
        Self::new(ProblemLevel::Warning(class), Box::new(cause))
    }

    pub fn error(cause: impl Error + 'static) -> Self {
        Self::new(ProblemLevel::Error, Box::new(cause))
    }

    pub fn fatal(cause: impl Error + 'static) -> Self {
        Self::new(ProblemLevel::Fatal, Box::new(cause))
    }

    /// The same error, after which nothing more is read.
    pub fn into_fatal(mut self) -> Self {
        self.0.level = ProblemLevel::Fatal;
        self
    }

    /// The same error, which keeps the front end from running again.
    pub fn into_persistent(mut self) -> Self {
        self.0.level = ProblemLevel::Persistent;
        self
    }

    /// The same error as a warning, unless it is fatal.
    pub fn into_warning(mut self, class: WarningClass) -> Self {
        if self.0.level != ProblemLevel::Fatal {
            self.0.level = ProblemLevel::Warning(class);
        }
        self
    }

    /// Blames the token at `pos`, unless a more precise place is known already.
    pub fn at(mut self, pos: Pos) -> Self {
        self.0.token.get_or_insert(pos);
        self
    }

    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.0.help.push(text.into());
        self
    }

    /// Adds the hint that `find` comes up with, unless there is one already.
    pub fn or_help(mut self, find: impl FnOnce() -> Option<&'static str>) -> Self {
        if self.0.help.is_empty() {
            self.0.help.extend(find().map(String::from));
        }
        self
    }

    /// Adds "did you mean", if there is a suggestion.
    pub fn suggest(self, suggestion: Option<String>) -> Self {
        match suggestion {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None => self,
        }
    }

    /// Points at a second line, such as an earlier definition.
    pub fn related(mut self, origin: Origin, label: impl Into<String>) -> Self {
        self.0.related.push((origin, label.into()));
        self
    }
}

/// A size as a message gives it.
#[derive(Debug)]
pub(crate) struct ByteCount(pub u64);

impl fmt::Display for ByteCount {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.0, if self.0 == 1 { "byte" } else { "bytes" })
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub(crate) fn nearest<'a>(word: &[u8], candidates: impl IntoIterator<Item = &'a [u8]>) -> Option<String> {
    const LONGEST_COMPARED: usize = 64;
    let allowed = word.len().div_ceil(4).min(2);
    let fold = |text: &[u8]| String::from_utf8_lossy(text).to_ascii_lowercase();
    let folded = fold(word);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len() <= LONGEST_COMPARED && candidate.len().abs_diff(word.len()) <= allowed)
        .map(|candidate| (strsim::osa_distance(&folded, &fold(candidate)), candidate))
        .filter(|&(distance, candidate)| distance <= allowed && distance < word.len() && candidate != word)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| String::from_utf8_lossy(candidate).into_owned())
}
