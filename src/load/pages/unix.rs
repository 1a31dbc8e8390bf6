//! Pages on Linux, macOS and other Unix systems.

use core::ptr;

use super::Protection;

pub fn page_size() -> usize {
    // SAFETY: the call has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// New writable zeros, at `hint` if that is free.
pub fn map(hint: usize, size: usize) -> Option<*mut u8> {
    let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANON);
    // SAFETY: without `MAP_FIXED`, no existing mapping is touched.
    let start = unsafe { libc::mmap(ptr::without_provenance_mut(hint), size, access, flags, -1, 0) };
    (start != libc::MAP_FAILED).then_some(start.cast())
}

/// # Safety
///
/// The range must be whole pages from [`map`] that nothing writes any more.
pub unsafe fn protect(start: *mut u8, size: usize, protection: Protection) -> bool {
    let access = match protection {
        Protection::Read => libc::PROT_READ,
        Protection::Execute => libc::PROT_READ | libc::PROT_EXEC,
    };
    // SAFETY: the caller owns the range.
    unsafe { libc::mprotect(start.cast(), size, access) == 0 }
}

/// # Safety
///
/// The range must be all that one call of [`map`] gave, and no longer in use.
pub unsafe fn unmap(start: *mut u8, size: usize) {
    // SAFETY: the caller owns the range.
    unsafe { libc::munmap(start.cast(), size) };
}
