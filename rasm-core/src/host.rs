//! The assembler's only door to the outside world.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::time::SystemTime;

/// Supplies the files, variables and time that a source asks for.
pub trait Host {
    /// The contents of a file named by `%include` or `incbin`, or its first `limit` bytes if it is longer.
    ///
    /// [`io::ErrorKind::NotFound`] moves the search on to the next include directory.
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>>;

    /// The value of the environment variable that `%!name` reads.
    fn variable(&self, name: &str) -> Option<Vec<u8>> {
        let _ = name;
        None
    }

    /// The time that the date and time macros show.
    fn now(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH
    }
}

/// The host that reads this process's files, environment and clock.
#[derive(Clone, Copy, Debug, Default)]
pub struct FileSystem;

impl Host for FileSystem {
    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let file = File::open(path)?;
        let mut contents = Vec::new();
        contents.try_reserve_exact(file.metadata()?.len().min(limit) as usize)?;
        file.take(limit).read_to_end(&mut contents)?;
        Ok(contents)
    }

    fn variable(&self, name: &str) -> Option<Vec<u8>> {
        std::env::var_os(name).map(|value| value.into_encoded_bytes())
    }

    fn now(&self) -> SystemTime {
        SystemTime::now()
    }
}
