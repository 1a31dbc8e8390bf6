//! What can go wrong.

use std::path::PathBuf;
use std::{fmt, io};

#[derive(Debug)]
pub enum Error {
    Flag(lexopt::Error),
    Value { flag: char, value: String, wanted: &'static str },
    NoInput,
    SecondInput(PathBuf, PathBuf),
    Read(PathBuf, io::Error),
    Write(io::Error),
}

impl From<lexopt::Error> for Error {
    fn from(error: lexopt::Error) -> Self {
        Error::Flag(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Flag(error) => write!(formatter, "{error}; `rdisasm --help` shows the usage"),
            Error::Value { flag, value, wanted } => write!(formatter, "`-{flag}` takes {wanted}, not `{value}`"),
            Error::NoInput => write!(formatter, "no file to disassemble; `rdisasm --help` shows the usage"),
            Error::SecondInput(first, second) => {
                write!(formatter, "one run reads one file, but `{}` follows `{}`", second.display(), first.display())
            }
            Error::Read(path, error) => write!(formatter, "cannot read `{}`: {error}", path.display()),
            Error::Write(error) => write!(formatter, "cannot write the output: {error}"),
        }
    }
}

impl std::error::Error for Error {}
