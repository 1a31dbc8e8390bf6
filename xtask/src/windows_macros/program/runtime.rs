//! What a Windows program needs in place of `std` and the C runtime's start-up code.

use core::alloc::{GlobalAlloc, Layout};
use core::ffi::c_char;

// The compiler's own calls of these are resolved through the same imports.
#[allow(dead_code)]
#[link(name = "msvcrt", kind = "raw-dylib")]
unsafe extern "C" {
    fn calloc();
    fn exit(status: i32) -> !;
    fn free(block: *mut u8);
    fn malloc(size: usize) -> *mut u8;
    fn memcmp();
    fn memcpy();
    fn memmove();
    fn memset();
    fn printf(format: *const c_char, ...) -> i32;
    fn strlen();
    fn __CxxFrameHandler3();
}

#[allow(dead_code)]
#[link(name = "ntdll", kind = "raw-dylib")]
unsafe extern "C" {
    fn __chkstk();
}

#[unsafe(no_mangle)]
static _fltused: i32 = 0;

struct Heap;

unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        assert!(layout.align() <= 16);
        unsafe { malloc(layout.size()) }
    }

    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        unsafe { free(block) }
    }
}

#[global_allocator]
static HEAP: Heap = Heap;

pub fn print(line: &str) {
    unsafe { printf(c"%.*s\n".as_ptr(), line.len() as i32, line.as_ptr()) };
}

#[panic_handler]
fn panic(panic: &core::panic::PanicInfo) -> ! {
    print(&alloc::format!("{panic}"));
    unsafe { exit(1) }
}

#[unsafe(no_mangle)]
extern "C" fn mainCRTStartup() -> ! {
    crate::main();
    unsafe { exit(0) }
}
