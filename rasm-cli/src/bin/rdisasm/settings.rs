//! The command line.

use std::io;
use std::path::PathBuf;

use lexopt::{Arg, Parser, ValueExt};
use rasm_core::{Mode, Vendor};

use crate::error::Error;

pub enum Task {
    List,
    WriteSource,
    Help,
    Version,
}

/// An address at which an instruction must start, and how many bytes of data come first.
pub struct SyncPoint {
    pub address: u64,
    pub skipped: u64,
}

pub struct Settings {
    pub task: Task,
    pub input: Option<PathBuf>,
    pub mode: Mode,
    pub vendor: Vendor,
    pub origin: u64,
    pub header: u64,
    pub sync_points: Vec<SyncPoint>,
    pub syncs_at_targets: bool,
}

impl Settings {
    pub fn parse(mut parser: Parser) -> Result<Settings, Error> {
        let mut settings = Settings {
            task: Task::List,
            input: None,
            mode: Mode::Bits16,
            vendor: Vendor::Intel,
            origin: 0,
            header: 0,
            sync_points: Vec::new(),
            syncs_at_targets: false,
        };
        while let Some(argument) = parser.next()? {
            // ndisasm takes its letters in either case.
            match if let Arg::Short(letter) = argument { Arg::Short(letter.to_ascii_lowercase()) } else { argument } {
                Arg::Short('h') | Arg::Long("help") => return Ok(Settings { task: Task::Help, ..settings }),
                Arg::Short('r' | 'v') | Arg::Long("version") => {
                    return Ok(Settings { task: Task::Version, ..settings });
                }
                Arg::Long("source") => settings.task = Task::WriteSource,
                Arg::Short('a' | 'i') => settings.syncs_at_targets = true,
                Arg::Short('u') => settings.mode = Mode::Bits32,
                Arg::Short('b') => settings.mode = value(&mut parser, 'b', "16, 32 or 64", mode)?,
                Arg::Short('p') => settings.vendor = value(&mut parser, 'p', "intel, amd, cyrix or idt", vendor)?,
                Arg::Short('o') => settings.origin = value(&mut parser, 'o', "an address", origin)?,
                Arg::Short('e') => settings.header = value(&mut parser, 'e', "a number of bytes", number)?,
                Arg::Short('s') => {
                    let address = value(&mut parser, 's', "an address", number)?;
                    settings.sync_points.push(SyncPoint { address, skipped: 0 });
                }
                Arg::Short('k') => {
                    let wanted = "an address, a comma and a number of bytes";
                    settings.sync_points.push(value(&mut parser, 'k', wanted, skip)?);
                }
                Arg::Value(path) => match settings.input {
                    Some(first) => return Err(Error::SecondInput(first, path.into())),
                    None => settings.input = Some(path.into()),
                },
                argument => return Err(argument.unexpected().into()),
            }
        }
        Ok(settings)
    }

    pub fn unreadable(&self, error: io::Error) -> Error {
        Error::Read(self.input.clone().unwrap_or_default(), error)
    }
}

fn value<T>(parser: &mut Parser, flag: char, wanted: &'static str, read: fn(&str) -> Option<T>) -> Result<T, Error> {
    let value = parser.value()?.string()?;
    read(&value).ok_or(Error::Value { flag, value, wanted })
}

fn mode(text: &str) -> Option<Mode> {
    match text {
        "16" => Some(Mode::Bits16),
        "32" => Some(Mode::Bits32),
        "64" => Some(Mode::Bits64),
        _ => None,
    }
}

fn vendor(text: &str) -> Option<Vendor> {
    match text {
        "intel" | "amd" | "idt" | "centaur" | "winchip" => Some(Vendor::Intel),
        "cyrix" => Some(Vendor::Cyrix),
        _ => None,
    }
}

fn number(text: &str) -> Option<u64> {
    rasm_core::flags::number(text)
}

/// A negative one puts the address 0 inside the file.
fn origin(text: &str) -> Option<u64> {
    text.strip_prefix('-').map_or_else(|| number(text), |text| number(text).map(u64::wrapping_neg))
}

fn skip(text: &str) -> Option<SyncPoint> {
    let (address, skipped) = text.split_once(',')?;
    Some(SyncPoint { address: number(address)?, skipped: number(skipped)? })
}
