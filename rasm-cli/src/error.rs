//! What can go wrong outside the source.

use std::path::PathBuf;
use std::{fmt, io};

use rasm_core::flags::FlagError;

use crate::output::Destination;

#[derive(Debug)]
pub enum Error {
    Flag(FlagError),
    NoInput,
    SecondInput(PathBuf, PathBuf),
    SecondOutput(PathBuf, PathBuf),
    Read(PathBuf, io::Error),
    TooLarge(PathBuf, u64),
    Write(Destination, io::Error),
    OverwritesInput(PathBuf),
    WrittenTwice(PathBuf),
    NotForMake(PathBuf),
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Flag(error) => write!(formatter, "{error}"),
            Error::NoInput => write!(formatter, "no file to assemble; `rasm --help` shows the usage"),
            Error::SecondInput(first, second) => {
                write!(
                    formatter,
                    "one run assembles one file, but `{}` follows `{}`",
                    second.display(),
                    first.display()
                )
            }
            Error::SecondOutput(first, second) => {
                write!(formatter, "`-o` is given twice, with `{}` and `{}`", first.display(), second.display())
            }
            Error::Read(path, error) => write!(formatter, "cannot read `{}`: {error}", path.display()),
            Error::TooLarge(path, limit) => write!(
                formatter,
                "`{}` is too large: the `bytes` limit is {limit}, and `--limit-bytes N` raises it",
                path.display()
            ),
            Error::Write(destination, error) => write!(formatter, "cannot write {destination}: {error}"),
            Error::OverwritesInput(path) => {
                write!(formatter, "`{}` is an input of this run, so it is not overwritten", path.display())
            }
            Error::WrittenTwice(path) => write!(formatter, "`{}` is named for two different outputs", path.display()),
            Error::NotForMake(path) => write!(formatter, "a makefile has no way to spell the file name {path:?}"),
        }
    }
}

impl std::error::Error for Error {}
