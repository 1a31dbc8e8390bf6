//! Pages from the operating system.
//!
//! The crates that wrap these calls either take no preferred address or map over whatever lies there.

#![allow(unsafe_code)]

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use core::ops::{Range, RangeInclusive};
use core::sync::atomic::{AtomicU32, Ordering};

pub(super) use system::page_size;

use super::LoadError;

/// Windows hands out addresses in these steps, and no system maps the first one.
const GRANULE: usize = 1 << 16;
const PLACEMENT_ATTEMPTS: usize = 64;

/// What pages allow besides reading, once they are filled.
#[derive(Clone, Copy)]
pub(super) enum Protection {
    Read,
    Execute,
}

/// One mapping, released on drop.
#[derive(Debug)]
pub(super) struct Pages {
    mapping: *mut u8,
    mapped_size: usize,
    /// The aligned part of the mapping.
    used: Range<usize>,
}

// SAFETY: the mapping belongs to no thread, and a shared `Pages` gives out nothing but raw pointers.
unsafe impl Send for Pages {}
// SAFETY: as for `Send`.
unsafe impl Sync for Pages {}

impl Pages {
    /// Writable zeros, which start at one of the `preferred` addresses if the system has room there.
    pub fn allocate(size: usize, alignment: usize, preferred: RangeInclusive<usize>) -> Result<Pages, LoadError> {
        let anywhere = Pages::map(0, size, alignment).ok_or(LoadError::OutOfMemory)?;
        let is_preferred = |pages: &Pages| preferred.contains(&pages.start().addr());
        if is_preferred(&anywhere) {
            return Ok(anywhere);
        }
        let mut attempts = (0..PLACEMENT_ATTEMPTS).filter_map(|_| Pages::map(scatter(&preferred), size, alignment));
        Ok(attempts.find(is_preferred).unwrap_or(anywhere))
    }

    fn map(hint: usize, size: usize, alignment: usize) -> Option<Pages> {
        let mapped_size = size.checked_add(alignment - page_size())?;
        let mapping = system::map(hint, mapped_size)?;
        let start = mapping.addr().wrapping_neg() % alignment;
        Some(Pages { mapping, mapped_size, used: start..start + size })
    }

    pub fn start(&self) -> *mut u8 {
        self.mapping.wrapping_add(self.used.start)
    }

    /// Has `write` fill the pages, given their address, and then takes writing away from the `protected` ranges.
    pub fn fill(
        self,
        write: impl FnOnce(&mut [u8], u64) -> Result<(), LoadError>,
        protected: [(Range<usize>, Protection); 2],
    ) -> Result<Filled, LoadError> {
        // SAFETY: the range is mapped and still writable, and nothing else refers to it.
        let bytes = unsafe { core::slice::from_raw_parts_mut(self.start(), self.used.len()) };
        write(bytes, self.start().expose_provenance() as u64)?;
        #[cfg(feature = "disassemble")]
        let read_only = protected.iter().fold(0, |end, (range, _)| if range.start == end { range.end } else { end });
        for (range, protection) in protected {
            let part = &mut bytes[range];
            // SAFETY: the part lies in this mapping, and is not written again.
            if !part.is_empty() && !unsafe { system::protect(part.as_mut_ptr(), part.len(), protection) } {
                return Err(LoadError::Protection);
            }
        }
        Ok(Filled {
            pages: self,
            #[cfg(feature = "disassemble")]
            read_only,
        })
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: this is the whole of a mapping that `self` owns.
        unsafe { system::unmap(self.mapping, self.mapped_size) }
    }
}

/// Pages that have their final protection.
#[derive(Debug)]
pub(super) struct Filled {
    pages: Pages,
    /// So many bytes at the start can no longer be written.
    #[cfg(feature = "disassemble")]
    read_only: usize,
}

impl Filled {
    pub fn start(&self) -> *mut u8 {
        self.pages.start()
    }

    #[cfg(feature = "disassemble")]
    pub fn read_only(&self) -> &[u8] {
        // SAFETY: these bytes are mapped for as long as `self` lives, and their protection lets nothing write them.
        unsafe { core::slice::from_raw_parts(self.start(), self.read_only) }
    }
}

/// An address in `range`. Successive calls spread evenly over it, so that few of them hit pages that are taken.
fn scatter(range: &RangeInclusive<usize>) -> usize {
    const GOLDEN_RATIO: u32 = 0x9E37_79B9;
    static FRACTION: AtomicU32 = AtomicU32::new(GOLDEN_RATIO);
    let fraction = FRACTION.fetch_add(GOLDEN_RATIO, Ordering::Relaxed);
    let distance = ((range.end() - range.start()) as u128 * u128::from(fraction)) >> 32;
    ((range.start() + distance as usize) / GRANULE).max(1) * GRANULE
}
