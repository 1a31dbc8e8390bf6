//! Reads the source file. A long one is mapped, so that only the part being read takes memory.

use std::path::Path;

use rasm_core::{FileSystem, Host, SourceText};

use crate::error::Error;

pub fn read(path: &Path, limit: u64) -> Result<SourceText, Error> {
    let text = match mapping::of_long_file(path) {
        Some(text) => text,
        None => FileSystem.read(path, limit.saturating_add(1)).map_err(|error| Error::Read(path.into(), error))?.into(),
    };
    if text.len() as u64 > limit { Err(Error::TooLarge(path.into(), limit)) } else { Ok(text) }
}

#[cfg(unix)]
#[allow(unsafe_code)]
mod mapping {
    use std::fs::{self, File};
    use std::path::Path;

    use memmap2::{Mmap, UncheckedAdvice};
    use rasm_core::{Mapping, SourceText};

    const LONG: u64 = 4 << 20;

    struct MappedFile(Mmap);

    impl Mapping for MappedFile {
        fn bytes(&self) -> &[u8] {
            &self.0
        }

        fn release_pages(&self) {
            // SAFETY: Nothing was written to the pages, so they come back from the file as they were.
            _ = unsafe { self.0.unchecked_advise(UncheckedAdvice::DontNeed) };
        }
    }

    pub fn of_long_file(path: &Path) -> Option<SourceText> {
        fs::metadata(path).ok().filter(|metadata| metadata.is_file() && metadata.len() >= LONG)?;
        // SAFETY: rasm never writes to its input, and the manual asks the same of others while it runs.
        let pages = unsafe { Mmap::map(&File::open(path).ok()?) }.ok()?;
        Some(SourceText::Mapped(Box::new(MappedFile(pages))))
    }
}

#[cfg(not(unix))]
mod mapping {
    pub fn of_long_file(_: &std::path::Path) -> Option<rasm_core::SourceText> {
        None
    }
}
