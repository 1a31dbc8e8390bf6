//! Where the bytes come from.

use std::fs::File;
use std::io::{self, Read, Seek, StdinLock};

pub trait Input: Read {
    /// Passes over `count` bytes, or all that are left.
    fn skip(&mut self, count: u64) -> io::Result<()> {
        read_past(self, count)
    }
}

impl Input for &[u8] {}

impl Input for StdinLock<'_> {}

impl Input for File {
    /// The code of interest may lie gigabytes into a disk image. Only a regular file says how far one can seek.
    fn skip(&mut self, count: u64) -> io::Result<()> {
        let metadata = self.metadata()?;
        let sought = if metadata.is_file() { count.min(metadata.len()) } else { 0 };
        if sought != 0 {
            self.seek_relative(sought.cast_signed())?;
        }
        read_past(self, count - sought)
    }
}

fn read_past(input: impl Read, count: u64) -> io::Result<()> {
    io::copy(&mut input.take(count), &mut io::sink()).map(drop)
}
