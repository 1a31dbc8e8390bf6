//! Pages on Windows.

use core::ptr;

use windows_link::link;

use super::Protection;

link!("kernel32.dll" "system" fn VirtualAlloc(address: *mut u8, size: usize, kind: u32, access: u32) -> *mut u8);
link!("kernel32.dll" "system" fn VirtualProtect(address: *mut u8, size: usize, access: u32, old: *mut u32) -> i32);
link!("kernel32.dll" "system" fn VirtualFree(address: *mut u8, size: usize, kind: u32) -> i32);
link!("kernel32.dll" "system" fn FlushInstructionCache(process: isize, address: *const u8, size: usize) -> i32);

const MEM_COMMIT: u32 = 0x1000;
const MEM_RESERVE: u32 = 0x2000;
const MEM_RELEASE: u32 = 0x8000;
const PAGE_READONLY: u32 = 0x02;
const PAGE_READWRITE: u32 = 0x04;
const PAGE_EXECUTE_READ: u32 = 0x20;
const CURRENT_PROCESS: isize = -1;

pub fn page_size() -> usize {
    4096
}

/// New writable zeros. A `hint` other than 0 must be free.
pub fn map(hint: usize, size: usize) -> Option<*mut u8> {
    // SAFETY: with `MEM_RESERVE`, the call fails if any of the range is in use.
    let start =
        unsafe { VirtualAlloc(ptr::without_provenance_mut(hint), size, MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE) };
    (!start.is_null()).then_some(start)
}

/// # Safety
///
/// The range must be whole pages from [`map`] that nothing writes any more.
pub unsafe fn protect(start: *mut u8, size: usize, protection: Protection) -> bool {
    let access = match protection {
        Protection::Read => PAGE_READONLY,
        Protection::Execute => PAGE_EXECUTE_READ,
    };
    // SAFETY: the caller owns the range.
    unsafe {
        VirtualProtect(start, size, access, &mut 0) != 0 && FlushInstructionCache(CURRENT_PROCESS, start, size) != 0
    }
}

/// # Safety
///
/// The range must be all that one call of [`map`] gave, and no longer in use.
pub unsafe fn unmap(start: *mut u8, _size: usize) {
    // SAFETY: the caller owns the range.
    unsafe { VirtualFree(start, 0, MEM_RELEASE) };
}
