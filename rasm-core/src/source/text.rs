//! The bytes of a file, in memory or mapped.

use std::fmt;
use std::ops::Deref;
use std::panic::{RefUnwindSafe, UnwindSafe};

/// So many bytes of a mapped file are read before its pages are released.
const WINDOW: usize = 1 << 20;

/// For the command alone: a file that the operating system pages in.
#[doc(hidden)]
pub trait Mapping: Send + Sync + UnwindSafe + RefUnwindSafe {
    fn bytes(&self) -> &[u8];

    /// Frees the memory of the pages that were read. They come back if they are read again.
    fn release_pages(&self);
}

/// For the command alone: a file's bytes as they were saved.
#[doc(hidden)]
pub enum SourceText {
    Owned(Box<[u8]>),
    Mapped(Box<dyn Mapping>),
}

impl SourceText {
    /// Says that a pass through the text has moved on from one offset to another.
    #[inline(always)]
    pub(crate) fn note_progress(&self, from: usize, to: usize) {
        if let SourceText::Mapped(mapping) = self
            && from / WINDOW != to / WINDOW
        {
            mapping.release_pages();
        }
    }

    pub(crate) fn has_byte(&self, byte: u8) -> bool {
        (0..).step_by(WINDOW).zip(self.chunks(WINDOW)).any(|(start, window)| {
            self.note_progress(start, start + window.len());
            window.contains(&byte)
        })
    }
}

impl Deref for SourceText {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        match self {
            SourceText::Owned(bytes) => bytes,
            SourceText::Mapped(mapping) => mapping.bytes(),
        }
    }
}

impl From<Vec<u8>> for SourceText {
    fn from(bytes: Vec<u8>) -> Self {
        SourceText::Owned(bytes.into())
    }
}

impl From<&[u8]> for SourceText {
    fn from(bytes: &[u8]) -> Self {
        SourceText::Owned(bytes.into())
    }
}

impl fmt::Debug for SourceText {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.deref().fmt(formatter)
    }
}
