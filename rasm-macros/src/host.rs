//! What the assembler sees of the world while a crate is compiled.

use std::cell::Cell;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rasm_core::{FileSystem, Host};

use crate::input::{Source, crate_folder};

/// The variable with which reproducible builds fix the time.
pub const BUILD_TIME: &str = "SOURCE_DATE_EPOCH";

pub struct CrateHost<'a> {
    /// Paths are relative to it.
    pub folder: PathBuf,
    source: &'a Source,
    pub was_asked_the_time: Cell<bool>,
}

impl<'a> CrateHost<'a> {
    pub fn new(source: &'a Source) -> Self {
        CrateHost { folder: crate_folder(), source, was_asked_the_time: Cell::new(false) }
    }
}

/// `None` if the variable is set to something else than a number of seconds.
pub fn build_time() -> Option<SystemTime> {
    let Some(value) = std::env::var_os(BUILD_TIME) else { return Some(SystemTime::now()) };
    SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(value.to_str()?.parse().ok()?))
}

impl Host for CrateHost<'_> {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        match self.source.part(path) {
            Some(part) => Ok(part.text.iter().copied().take(limit.try_into().unwrap_or(usize::MAX)).collect()),
            None => FileSystem.read(&self.folder.join(path), limit),
        }
    }

    fn variable(&self, name: &str) -> Option<Vec<u8>> {
        FileSystem.variable(name)
    }

    fn now(&self) -> SystemTime {
        self.was_asked_the_time.set(true);
        build_time().unwrap_or(SystemTime::UNIX_EPOCH)
    }
}
