//! Collects problems, and turns them into diagnostics in source order.

use std::collections::HashSet;

use super::problem::ProblemLevel;
use super::{Diagnostic, Problem, Severity, WarningClass, Warnings};
use crate::lex::Names;
use crate::limits::Limit;
use crate::listing::{Listing, Message, RowId};
use crate::sort::SortRarely;
use crate::source::{Origin, Sources};

struct Reported {
    sequence: u32,
    severity: Severity,
    origin: Option<Origin>,
    row: Option<RowId>,
    problem: Problem,
}

pub(crate) struct Reporter {
    /// The settings in force at the line being worked on.
    pub warnings: Warnings,
    /// Orders the problems of different stages: the index of the item being worked on.
    pub sequence: u32,
    entries: Vec<Reported>,
    errors: u64,
    error_cap: u64,
    stopped: bool,
}

impl Reporter {
    /// More warnings than this help nobody, and a `%rep` can make millions.
    const WARNING_CAP: u64 = 10_000;

    pub fn new(warnings: Warnings, error_cap: u64) -> Self {
        Reporter { warnings, sequence: 0, entries: Vec::new(), errors: 0, error_cap, stopped: false }
    }

    /// Reports a problem with the line from `origin`.
    pub fn report(&mut self, origin: Origin, problem: Problem) {
        self.add(Some(origin), None, problem);
    }

    /// The same, for a stage that knows the line's row in the listing.
    pub fn report_in_row(&mut self, origin: Origin, row: Option<RowId>, problem: Problem) {
        self.add(Some(origin), row, problem);
    }

    /// Reports a problem that no one line is to blame for.
    pub fn report_unplaced(&mut self, problem: Problem) {
        self.add(None, None, problem);
    }

    fn add(&mut self, origin: Option<Origin>, row: Option<RowId>, problem: Problem) {
        let severity = match problem.0.level {
            _ if self.stopped => return,
            ProblemLevel::Note => Severity::Note,
            ProblemLevel::Warning(class) if !self.is_enabled(class) => return,
            ProblemLevel::Warning(class) if !self.warnings.get(class).is_error => Severity::Warning,
            _ => Severity::Error,
        };
        if severity == Severity::Error {
            self.errors += 1;
            self.stopped = problem.0.level == ProblemLevel::Fatal || self.errors >= self.error_cap;
        } else if self.entries.len() as u64 - self.errors >= Self::WARNING_CAP {
            return;
        }
        let is_capped = self.stopped && problem.0.level != ProblemLevel::Fatal;
        self.entries.push(Reported { sequence: self.sequence, severity, origin, row, problem });
        if is_capped {
            let problem = Limit::Errors.exceeded(self.error_cap, "there may be more errors");
            self.entries.push(Reported {
                sequence: u32::MAX,
                severity: Severity::Note,
                origin: None,
                row: None,
                problem,
            });
        }
    }

    pub fn is_enabled(&self, class: WarningClass) -> bool {
        self.warnings.is_enabled(class)
    }

    /// Whether so little has been reported that a costly hint will still be read.
    pub fn is_short(&self) -> bool {
        self.entries.len() < 100
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether all that was reported may be dropped, for another run of the front end.
    pub fn may_start_over(&self) -> bool {
        !self.stopped && self.entries.iter().all(|entry| entry.problem.0.level != ProblemLevel::Persistent)
    }

    /// Whether a fatal error, or too many errors, ended the assembly.
    pub fn is_stopped(&self) -> bool {
        self.stopped
    }

    /// Gives the diagnostics, and puts them into the listing.
    pub fn finish(mut self, sources: &Sources, names: &Names, listing: Option<&mut Listing>) -> Vec<Diagnostic> {
        self.entries.sort_rarely(|entry| entry.sequence);
        let mut messages = Vec::new();
        let describe = |Reported { severity, origin, row, problem: Problem(details), .. }| {
            let (span, frames) = origin.map(|origin| sources.locate(origin, details.token, names)).unzip();
            let related = details.related.into_iter();
            let diagnostic = Diagnostic {
                severity,
                class: if let ProblemLevel::Warning(class) = details.level { Some(class) } else { None },
                message: details.cause.to_string(),
                span,
                frames: frames.unwrap_or_default(),
                related: related.map(|(origin, label)| (sources.locate(origin, None, names).0, label)).collect(),
                help: details.help,
            };
            if listing.is_some() {
                messages.push(Message { row, origin, text: diagnostic.headline("") });
            }
            diagnostic
        };
        // A mistake inside `%rep` comes once for each round.
        let mut shown = HashSet::new();
        let is_new = |diagnostic: &Diagnostic| shown.insert(format!("{diagnostic:?}"));
        let diagnostics = self.entries.into_iter().map(describe).filter(is_new).collect();
        if let Some(listing) = listing {
            listing.set_messages(messages, sources);
        }
        diagnostics
    }
}
