//! The `rdisasm` command: disassembles a flat binary, and takes ndisasm's flags.

mod error;
mod input;
mod listing;
mod settings;
mod walk;

use std::fs::File;
use std::io::{self, Read, Write};
use std::process::ExitCode;

use crate::error::Error;
use crate::input::Input;
use crate::listing::Listing;
use crate::settings::{Settings, Task};
use crate::walk::{Piece, walk};

/// Scripts look for ndisasm's name and version at the start of this line.
const VERSION: &str = concat!("NDISASM version 2.16.03 compatible (rdisasm ", env!("CARGO_PKG_VERSION"), ")\n");
const HELP: &str = include_str!("help.txt");

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        // The reader has seen enough, as `head` does.
        Err(Error::Write(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            // With no way to report, the status must do.
            _ = writeln!(io::stderr(), "rdisasm: error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), Error> {
    let settings = Settings::parse(lexopt::Parser::from_env())?;
    match settings.task {
        Task::Help => print(HELP),
        Task::Version => print(VERSION),
        Task::List => {
            let mut listing = Listing::new(io::stdout().lock(), settings.mode);
            let walked = walk(&mut *open(&settings)?, &settings, |address, piece| listing.add(address, piece));
            walked.and(listing.flush())
        }
        Task::WriteSource => {
            let (mut bytes, mut instructions) = (Vec::new(), Vec::new());
            open(&settings)?.read_to_end(&mut bytes).map_err(|error| settings.unreadable(error))?;
            walk(&mut &bytes[..], &settings, |_, piece| {
                if let Piece::Instruction(instruction, _) = piece {
                    instructions.push(*instruction);
                }
                Ok(())
            })?;
            print(&rasm_core::to_source(&bytes, settings.mode, settings.origin, &instructions))
        }
    }
}

/// The input, after its header.
fn open(settings: &Settings) -> Result<Box<dyn Input>, Error> {
    let mut input: Box<dyn Input> = match settings.input.as_ref().ok_or(Error::NoInput)? {
        path if path.as_os_str() == "-" => Box::new(io::stdin().lock()),
        path => Box::new(File::open(path).map_err(|error| settings.unreadable(error))?),
    };
    input.skip(settings.header).map_err(|error| settings.unreadable(error))?;
    Ok(input)
}

fn print(text: &str) -> Result<(), Error> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).map_err(Error::Write)
}
