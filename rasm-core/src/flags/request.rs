//! What flags ask of the caller, and what can be wrong with them.

use std::ffi::OsString;
use std::path::PathBuf;
use std::{fmt, io};

use crate::diagnostic::Style;

/// An argument that [`Options`](crate::Options) cannot hold.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Request {
    /// The file to assemble.
    Input(PathBuf),
    /// `-o`: where the output goes.
    Output(PathBuf),
    /// `-l`: where the listing goes.
    Listing(PathBuf),
    /// `-E`: preprocess only.
    Preprocess,
    /// `-M` and `-MG`: write the dependencies and nothing else.
    DependenciesOnly,
    /// `-MD`: write the dependencies as well as the output.
    Dependencies,
    /// `-MF`, or the name after `-MD`: where the dependencies go.
    DependencyFile(PathBuf),
    /// `-MT`: the target of the dependency rule, to be written as it is.
    Target(OsString),
    /// `-MQ`: the target of the dependency rule, to be escaped.
    QuotedTarget(PathBuf),
    /// `-MP`: add an empty rule for each dependency.
    PhonyTargets,
    /// `-MW`: write the dependencies for Watcom's make.
    WatcomMake,
    /// `-X`: how diagnostics look.
    Style(Style),
    /// `-Z`: the file that diagnostics go to.
    MessageFile(PathBuf),
    /// `-s`: diagnostics go to the standard output.
    MessagesToStdout,
    /// `-h`: show the help.
    Help,
    /// `-v`: show the version.
    Version,
    /// A flag was taken, but the user should hear this about it.
    Warning(String),
}

causes! {
    pub(super) enum Cause {
        Unknown { flag: String } => "`{flag}` is not a known flag",
        MissingValue { flag: String } => "`{flag}` needs a value",
        Malformed { error: lexopt::Error } => "{error}",
        Format { name: String, known: String } => "`{name}` is not an output format that rasm writes: choose from {known}",
        DebugFormat { name: String, format: &'static str, own: &'static str } =>
            "`{format}` objects hold `{own}` debug information, not `{name}`",
        NoDebugFormat { name: String, format: &'static str } =>
            "`{format}` output cannot hold `{name}` debug information: choose an object format with `-f`",
        Optimization { level: String } => "`-O{level}` is not an optimisation level: choose from -O0, -O1 and -Ox",
        Style { name: String } => "`-X{name}` is not a message format: choose from -Xgnu and -Xvc",
        PrefixMap { value: String } => "`--debug-prefix-map` takes `OLD=NEW`, and `{value}` has no `=`",
        Tasm => "`-t` asks for TASM's syntax, which rasm does not read",
        ResponseFile { path: String, error: io::Error } => "cannot read the response file `{path}`: {error}",
        NestedResponseFile { path: String } => "the response file `{path}` includes itself",
    }
}

impl From<lexopt::Error> for Cause {
    fn from(error: lexopt::Error) -> Self {
        match error {
            lexopt::Error::MissingValue { option: Some(flag) } => Cause::MissingValue { flag },
            error => Cause::Malformed { error },
        }
    }
}

/// A flag that is unknown or has a bad value.
#[derive(Debug)]
pub struct FlagError(pub(super) Cause);

impl fmt::Display for FlagError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl std::error::Error for FlagError {}
