//! What every stage of one assembly shares.

use std::collections::HashSet;
use std::hash::Hash;
use std::io;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Problem, Reporter};
use crate::host::Host;
use crate::lex::Names;
use crate::limits::{Limit, Limits};
use crate::listing::Listing;
use crate::options::{Affixes, Options};
use crate::source::{Origin, Sources};

causes! {
    enum InputError {
        NotFound { path: String } => "cannot find `{path}`",
        Unreadable { path: String, error: io::Error } => "cannot read `{path}`: {error}",
    }
}

/// What becomes of all but the output.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Leftovers {
    /// The caller gets the module, and the rest is freed.
    Tidied,
    /// The process is about to end, so nothing is worth copying or freeing.
    Abandoned,
}

pub(crate) struct Context<'a> {
    pub options: &'a Options,
    pub host: &'a dyn Host,
    /// The options' limits, as `%pragma limit` has changed them.
    pub limits: Limits,
    /// The options' affixes, with those that pragmas have added.
    pub affixes: Affixes,
    pub names: Names,
    pub sources: Sources,
    pub reporter: Reporter,
    pub files_read: Distinct<PathBuf>,
    pub variables_read: Distinct<String>,
    /// The bytes that macros took, when the preprocessor last counted them.
    pub macro_memory: usize,
    /// The rows so far, if the options ask for a listing.
    pub listing: Option<Listing>,
    pub leftovers: Leftovers,
}

impl<'a> Context<'a> {
    pub fn new(options: &'a Options, host: &'a dyn Host) -> Self {
        Context {
            options,
            host,
            limits: options.limits.clone(),
            affixes: options.affixes.clone(),
            names: Names::default(),
            sources: Sources::default(),
            reporter: Reporter::new(options.warnings.clone(), options.limits.get(Limit::Errors)),
            files_read: Distinct::default(),
            variables_read: Distinct::default(),
            macro_memory: 0,
            listing: None,
            leftovers: Leftovers::Tidied,
        }
    }

    /// Drops what an earlier run of the front end reported and set.
    pub fn begin_reading(&mut self) {
        self.names.forget_transient();
        (self.limits, self.affixes) = (self.options.limits.clone(), self.options.affixes.clone());
        self.reporter = Reporter::new(self.options.warnings.clone(), self.limits.get(Limit::Errors));
        self.listing = self.options.listing.then(|| Listing::new(self.options.listing_details));
    }

    /// Reports a problem with the line from `origin`. If a line is being read, the listing shows it there.
    pub fn report(&mut self, origin: Origin, problem: Problem) {
        self.reporter.report_in_row(origin, self.listing.as_ref().and_then(Listing::latest_row), problem);
    }

    /// Finds the file that a source names, in the working directory and then in the include directories.
    /// Gives its path and at most `limit` of its bytes.
    pub fn search(&self, name: &[u8], limit: u64) -> Result<(PathBuf, Vec<u8>), Problem> {
        let name = String::from_utf8_lossy(name);
        let directories = self.options.include_directories.iter().map(PathBuf::as_path);
        for path in std::iter::once(Path::new("")).chain(directories).map(|directory| directory.join(&*name)) {
            match self.host.read(&path, limit) {
                Ok(contents) => return Ok((path, contents)),
                Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {}
                Err(error) => {
                    return Err(Problem::error(InputError::Unreadable { path: path.display().to_string(), error }));
                }
            }
        }
        Err(Problem::error(InputError::NotFound { path: name.into_owned() })
            .help("files are looked for in the working directory and the include directories (`-I`)"))
    }

    /// Reads the whole file that a source names, and notes it as an input.
    pub fn read(&mut self, name: &[u8]) -> Result<(PathBuf, Vec<u8>), Problem> {
        self.read_start(name, u64::MAX)
    }

    /// Like [`Context::read`], for no more than the first `length` bytes.
    pub fn read_start(&mut self, name: &[u8], length: u64) -> Result<(PathBuf, Vec<u8>), Problem> {
        let limit = self.limits.get(Limit::Bytes);
        let (path, contents) = self.search(name, length.min(limit.saturating_add(1)))?;
        self.note_input(&path);
        if contents.len() as u64 > limit {
            return Err(self.limits.exceeded(Limit::Bytes, "the file is too large"));
        }
        Ok((path, contents))
    }

    pub fn note_input(&mut self, path: &Path) {
        self.files_read.add(path.into());
    }

    /// Reads an environment variable, and notes it as an input.
    pub fn variable(&mut self, name: &[u8]) -> Option<Vec<u8>> {
        let name = String::from_utf8_lossy(name).into_owned();
        let value = self.host.variable(&name);
        self.variables_read.add(name);
        value
    }

    /// Holds the memory in use against its limit, given the bytes that the program read so far takes.
    pub fn check_memory(&self, program: usize) -> Result<(), Problem> {
        let total = program + self.macro_memory + self.names.size() + self.sources.size_of_traces();
        if total as u64 > self.limits.get(Limit::Memory) {
            return Err(self.limits.exceeded(Limit::Memory, "macros, labels and statements take too much memory"));
        }
        Ok(())
    }
}

/// A list that has each entry once, in the order of their first coming.
#[derive(Default)]
pub(crate) struct Distinct<T> {
    pub entries: Vec<T>,
    known: HashSet<T>,
}

impl<T: Clone + Eq + Hash> Distinct<T> {
    fn add(&mut self, entry: T) {
        if !self.known.contains(&entry) {
            self.entries.push(entry.clone());
            self.known.insert(entry);
        }
    }
}
