//! Writes results so that nothing is lost: a file is replaced whole or not at all, and never if it is an input.

use std::borrow::Cow;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf, absolute};

use rasm_core::Assembly;

use crate::error::Error;
use crate::interruption;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Destination {
    Stdout,
    #[default]
    Stderr,
    File(PathBuf),
}

impl Destination {
    /// Where the name in a `[map]` directive leads.
    pub fn of_map(name: &Path) -> Self {
        match name.to_str() {
            Some("stdout") => Destination::Stdout,
            Some("stderr") => Destination::Stderr,
            _ => Destination::File(name.into()),
        }
    }

    /// Refuses a file that is one of `inputs`, under any name.
    pub fn check_against(&self, inputs: &[&Path]) -> Result<(), Error> {
        let Destination::File(path) = self else { return Ok(()) };
        // Comparing opens both files, which would block on a pipe.
        let is_same = |input: &&Path| input.is_file() && same_file::is_same_file(path, input).unwrap_or(false);
        if path.is_file() && inputs.iter().any(is_same) { Err(Error::OverwritesInput(path.clone())) } else { Ok(()) }
    }

    pub fn write(&self, contents: &[u8]) -> Result<(), Error> {
        self.write_contents(&Contents::Bytes(contents.into()))
    }

    fn write_contents(&self, contents: &Contents<'_>) -> Result<(), Error> {
        let written = match self {
            Destination::Stdout => contents.write_to(&mut io::stdout()).and_then(|()| io::stdout().flush()),
            Destination::Stderr => contents.write_to(&mut io::stderr()),
            Destination::File(path) => write_file(path, contents),
        };
        written.map_err(|error| Error::Write(self.clone(), error))
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Destination::Stdout => formatter.write_str("to the standard output"),
            Destination::Stderr => formatter.write_str("to the standard error"),
            Destination::File(path) => write!(formatter, "`{}`", path.display()),
        }
    }
}

enum Contents<'a> {
    Bytes(Cow<'a, [u8]>),
    /// A listing can be far larger than its source, so it is made as it is written.
    Listing(&'a Assembly),
}

impl Contents<'_> {
    fn write_to(&self, output: &mut dyn Write) -> io::Result<()> {
        match self {
            Contents::Bytes(bytes) => output.write_all(bytes),
            Contents::Listing(assembly) => assembly.write_listing(output),
        }
    }

    fn bytes(&self) -> &[u8] {
        match self {
            Contents::Bytes(bytes) => bytes,
            Contents::Listing(assembly) => assembly.listing().unwrap_or_default(),
        }
    }
}

/// The results of one run. All destinations are checked before the first is written.
pub struct Outputs<'a> {
    inputs: &'a [&'a Path],
    pending: Vec<(Destination, Contents<'a>)>,
}

impl<'a> Outputs<'a> {
    pub fn new(inputs: &'a [&'a Path]) -> Self {
        Outputs { inputs, pending: Vec::new() }
    }

    pub fn add(&mut self, destination: Destination, contents: impl Into<Cow<'a, [u8]>>) -> Result<(), Error> {
        self.add_contents(destination, Contents::Bytes(contents.into()))
    }

    pub fn add_listing(&mut self, destination: Destination, assembly: &'a Assembly) -> Result<(), Error> {
        self.add_contents(destination, Contents::Listing(assembly))
    }

    fn add_contents(&mut self, destination: Destination, contents: Contents<'a>) -> Result<(), Error> {
        destination.check_against(self.inputs)?;
        self.check_unused(&destination)?;
        self.pending.push((destination, contents));
        Ok(())
    }

    /// Refuses a file that one of the results goes to.
    pub fn check_unused(&self, destination: &Destination) -> Result<(), Error> {
        let Destination::File(path) = destination else { return Ok(()) };
        let is_same = |(earlier, _): &(Destination, _)| matches!(earlier, Destination::File(earlier) if absolute(earlier).ok() == absolute(path).ok());
        if self.pending.iter().any(is_same) && !is_stream(path) {
            Err(Error::WrittenTwice(path.clone()))
        } else {
            Ok(())
        }
    }

    pub fn write(self) -> Result<(), Error> {
        self.pending.iter().try_for_each(|(destination, contents)| destination.write_contents(contents))
    }
}

/// Whether `path` is a device, a pipe or an open descriptor, which must be written in place.
fn is_stream(path: &Path) -> bool {
    // `/dev/stdout` may lead to an ordinary file, but whoever holds it open would not see a replacement.
    let names_descriptor = (path.starts_with("/dev") || path.starts_with("/proc")) && path.is_symlink();
    let is_windows_device = cfg!(windows) && absolute(path).is_ok_and(|full| full.starts_with(r"\\.\"));
    names_descriptor || is_windows_device || fs::metadata(path).is_ok_and(|metadata| !metadata.is_file())
}

fn write_file(path: &Path, contents: &Contents<'_>) -> io::Result<()> {
    if is_stream(path) {
        return contents.write_to(&mut File::options().append(true).open(path)?);
    }
    if let Ok(target) = fs::read_link(path) {
        // Stops at a cycle of links, which is the only error besides a missing target.
        fs::exists(path)?;
        return write_file(&path.with_file_name(target), contents);
    }
    let earlier = open_earlier(path)?;
    interruption::put_off(|| match (replace(path, contents), earlier) {
        // The folder takes no new file, or the file is mounted where it is.
        (Err(error), Some(file))
            if matches!(
                error.kind(),
                ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem | ErrorKind::ResourceBusy
            ) =>
        {
            overwrite(file, contents.bytes())
        }
        (result, _) => result,
    })
}

/// Opens the file that is at `path` already. A rename would not ask whether it may be written.
fn open_earlier(path: &Path) -> io::Result<Option<File>> {
    if fs::metadata(path).is_ok_and(|metadata| metadata.permissions().readonly()) {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
    }
    match File::options().write(true).open(path) {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Err(error),
        opened => Ok(opened.ok()),
    }
}

/// Writes a file in place. What makes it longer comes first, so that a full disk leaves it as it was.
fn overwrite(mut file: File, contents: &[u8]) -> io::Result<()> {
    let length = file.seek(SeekFrom::End(0))?;
    let (start, growth) = contents.split_at(length.min(contents.len() as u64) as usize);
    file.write_all(growth).inspect_err(|_| _ = file.set_len(length))?;
    file.rewind()?;
    file.write_all(start)?;
    file.set_len(contents.len() as u64)
}

fn replace(path: &Path, contents: &Contents<'_>) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    let mut draft = tempfile::Builder::new().prefix(".rasm-").make_in(folder, |draft| File::create_new(draft))?;
    contents.write_to(draft.as_file_mut())?;
    if let Ok(earlier) = fs::metadata(path) {
        draft.as_file().set_permissions(earlier.permissions())?;
    }
    draft.persist(path)?;
    Ok(())
}
