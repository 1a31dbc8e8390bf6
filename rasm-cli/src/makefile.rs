//! Writes the dependencies of an output as a makefile rule.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::error::Error;

/// A rule goes on in a new line rather than pass this column.
const WIDTH: usize = 62;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Posix,
    Watcom,
}

pub enum Target {
    Verbatim(OsString),
    File(PathBuf),
}

/// The form of the rule, as the `-M` flags set it.
#[derive(Default)]
pub struct Rule {
    pub target: Option<Target>,
    pub phony_targets: bool,
    pub dialect: Dialect,
}

impl Rule {
    pub fn text(&self, output: &Path, inputs: &[&Path]) -> Result<Vec<u8>, Error> {
        let (continuation, empty_recipe): (&[u8], &[u8]) = match self.dialect {
            Dialect::Posix => (b" \\\n ", b""),
            Dialect::Watcom => (b" &\n ", b"\t%null\n"),
        };
        let inputs = inputs.iter().map(|path| self.escape(path)).collect::<Result<Vec<_>, _>>()?;
        let mut text = match &self.target {
            Some(Target::Verbatim(text)) => text.as_encoded_bytes().to_vec(),
            Some(Target::File(path)) => self.escape(path)?,
            None => self.escape(output)?,
        };
        text.extend(b" :");
        let mut column = text.len();
        for input in &inputs {
            if column + input.len() > WIDTH {
                text.extend(continuation);
                column = 1;
            }
            text.push(b' ');
            text.extend(input);
            column += 1 + input.len();
        }
        text.extend(b"\n\n");
        if self.phony_targets {
            text.extend(inputs.iter().flat_map(|input| [input, &b" :\n"[..], empty_recipe, b"\n"].concat()));
        }
        Ok(text)
    }

    fn escape(&self, path: &Path) -> Result<Vec<u8>, Error> {
        let name = path.as_os_str().as_encoded_bytes();
        // What follows a line break or a semicolon would be read as a recipe, and no escape holds across makes.
        if name.iter().any(|byte| b"\n\r;".contains(byte)) {
            return Err(Error::NotForMake(path.into()));
        }
        Ok(match self.dialect {
            Dialect::Posix => escape_for_posix(name),
            Dialect::Watcom => escape_for_watcom(name),
        })
    }
}

fn escape_for_posix(name: &[u8]) -> Vec<u8> {
    // On Windows make knows a drive letter's colon, and a name can hold no other.
    let special: &[u8] = if cfg!(windows) { b" \t#" } else { b" \t#:" };
    let mut escaped = Vec::new();
    // Backslashes are literal unless they come before a special character or the end.
    let mut backslashes = 0;
    for &byte in name {
        if special.contains(&byte) {
            escaped.extend(b"\\".repeat(backslashes + 1));
        } else if byte == b'$' {
            escaped.push(b'$');
        }
        escaped.push(byte);
        backslashes = if byte == b'\\' { backslashes + 1 } else { 0 };
    }
    escaped.extend(b"\\".repeat(backslashes));
    escaped
}

fn escape_for_watcom(name: &[u8]) -> Vec<u8> {
    let quote: &[u8] = if name.iter().any(|byte| b" \t&".contains(byte)) { b"\"" } else { b"" };
    let mut escaped = quote.to_vec();
    for &byte in name {
        if b"$#".contains(&byte) {
            escaped.push(b'$');
        }
        escaped.push(byte);
    }
    escaped.extend(quote);
    escaped
}
