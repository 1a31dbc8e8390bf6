//! What can go wrong in a build.

use std::path::{Path, PathBuf};
use std::{fmt, io, process};

use rasm_core::flags::FlagError;

/// Why a build failed. Its text is ready to show, and holds every error of every file.
pub struct Error(Cause);

pub(crate) enum Cause {
    /// The rendered diagnostics of a source.
    Source(String),
    Several(Vec<Error>),
    Read(PathBuf, io::Error),
    Write(PathBuf, io::Error),
    Unset {
        variable: &'static str,
        method: &'static str,
    },
    Malformed {
        variable: &'static str,
        value: String,
        expected: &'static str,
    },
    NotX86(String),
    Flag(FlagError),
    UselessFlag(&'static str),
    Name(String),
    FileCount {
        product: &'static str,
        count: usize,
    },
    FlatInLibrary,
    ObjectAsFlat(&'static str),
    ArchiveTooLarge,
    UnreadableArchive(PathBuf),
    Archiver(cc::Error),
}

impl Error {
    pub(crate) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Error {
        move |error| Cause::Write(path.into(), error).into()
    }

    /// Ends the build script. A panic would bury the message under a backtrace.
    pub(crate) fn exit(self) -> ! {
        eprintln!("{self}");
        process::exit(1)
    }
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Error(cause)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let message = match &self.0 {
            Cause::Source(text) => return formatter.write_str(text),
            Cause::Several(errors) => {
                return formatter.write_str(&errors.iter().map(Error::to_string).collect::<Vec<_>>().join("\n\n"));
            }
            Cause::Read(path, error) => format!("cannot read `{}`: {error}", path.display()),
            Cause::Write(path, error) => format!("cannot write `{}`: {error}", path.display()),
            Cause::Unset { variable, method } => {
                format!("`{variable}` is not set: outside a build script, call `Build::{method}`")
            }
            Cause::Malformed { variable, value, expected } => format!("`{variable}` is `{value}`, not {expected}"),
            Cause::NotX86(target) => format!(
                "cannot make x86 objects for the target `{target}`\n\
                 help: assemble only if `CARGO_CFG_TARGET_ARCH` is `x86` or `x86_64`; `Build::flat` works for any target"
            ),
            Cause::Flag(error) => error.to_string(),
            Cause::UselessFlag(reason) => format!("`Build::flag` does not take {reason}"),
            Cause::Name(name) => {
                format!("{name:?} cannot name an output: use letters, digits, `_`, `-`, `+` and `.`, with no directory")
            }
            Cause::FileCount { product, count } => {
                format!("{product} is made from one file, but this `Build` has {count}")
            }
            Cause::FlatInLibrary => "a library cannot hold flat binaries: call `Build::flat` for `-f bin`".into(),
            Cause::ObjectAsFlat(format) => {
                format!("`-f {format}` is not a flat binary: call `Build::compile` or `Build::compile_objects`")
            }
            Cause::ArchiveTooLarge => "the library would be larger than 4 GiB: split it in two".into(),
            Cause::UnreadableArchive(path) => {
                format!("cannot add to `{}`: it is not a static library with an index", path.display())
            }
            Cause::Archiver(error) => {
                format!("the archiver that `AR` or `Build::archiver` names failed; rasm needs neither: {error}")
            }
        };
        write!(formatter, "error: {message}")
    }
}

/// The same text as `Display`, because build scripts `unwrap` their errors or return them from `main`.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Error {}
