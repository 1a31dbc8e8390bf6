//! Bounds on the work that one source may cause.

use crate::diagnostic::Problem;

/// Something that a runaway source could use without end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Limit {
    /// Sweeps of the layout.
    Passes,
    /// Sweeps of the layout that bring it no closer to settling.
    StalledPasses,
    /// Depth of nested macros, `%rep` blocks and includes.
    MacroLevels,
    /// Tokens that single-line macros produce for one line.
    MacroTokens,
    /// Multi-line macro calls made by one line of a file.
    MacroCalls,
    /// The count of one `%rep`.
    Rep,
    /// Depth of nesting in one expression.
    Eval,
    /// Lines that the preprocessor goes through, those of macros and `%rep` blocks included.
    Lines,
    /// Lines that reach the assembler, once macros are expanded.
    Statements,
    /// Bytes of output, and of any one input file.
    Bytes,
    /// Bytes that macros, labels and the statements that depend on a label take.
    Memory,
    /// Errors reported before the assembler gives up.
    Errors,
}

impl Limit {
    /// Each limit with the name that follows `--limit-` and `%pragma limit`, and its default.
    const TABLE: [(Limit, &'static str, u64); 12] = [
        (Limit::Passes, "passes", 100_000),
        (Limit::StalledPasses, "stalled-passes", 1_000),
        (Limit::MacroLevels, "macro-levels", 10_000),
        (Limit::MacroTokens, "macro-tokens", 10_000_000),
        (Limit::MacroCalls, "mmacros", 10_000_000),
        (Limit::Rep, "rep", 1_000_000),
        (Limit::Eval, "eval", 1_000_000),
        (Limit::Lines, "lines", 100_000_000),
        (Limit::Statements, "statements", 10_000_000),
        (Limit::Bytes, "bytes", 256 << 20),
        (Limit::Memory, "memory", 448 << 20),
        (Limit::Errors, "errors", 100),
    ];

    pub(crate) fn named(name: &[u8]) -> Option<Limit> {
        Self::TABLE.iter().find(|row| row.1.as_bytes().eq_ignore_ascii_case(name)).map(|row| row.0)
    }

    /// The fatal error for going past this limit while it stands at `value`.
    pub(crate) fn exceeded(self, value: u64, what: &'static str) -> Problem {
        let name = Self::TABLE[self as usize].1;
        Problem::fatal(LimitError::Exceeded { what, name, value })
            .help(format!("if this is intended, raise it with `--limit-{name} N` or `%pragma limit {name} N`"))
    }
}

causes! {
    enum LimitError {
        Exceeded { what: &'static str, name: &'static str, value: u64 } => "{what}: the `{name}` limit is {value}",
    }
}

/// The value of each limit.
#[derive(Clone, Debug)]
pub(crate) struct Limits([u64; Limit::TABLE.len()]);

impl Default for Limits {
    fn default() -> Self {
        Limits(Limit::TABLE.map(|row| row.2))
    }
}

impl Limits {
    #[inline(always)]
    pub fn get(&self, limit: Limit) -> u64 {
        self.0[limit as usize]
    }

    pub fn set(&mut self, limit: Limit, value: u64) {
        self.0[limit as usize] = value;
    }

    /// The fatal error for going past `limit`. `what` says what happened, as in "macros nest too deeply".
    pub fn exceeded(&self, limit: Limit, what: &'static str) -> Problem {
        limit.exceeded(self.get(limit), what)
    }
}
