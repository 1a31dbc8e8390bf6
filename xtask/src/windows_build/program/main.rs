//! Calls assembly that calls back into Rust. It has no `std`, which would need Microsoft's libraries.

#![no_std]
#![no_main]

const STANDARD_OUTPUT: i32 = -11;

#[link(name = "kernel32", kind = "raw-dylib")]
unsafe extern "system" {
    safe fn ExitProcess(code: u32) -> !;
    safe fn GetStdHandle(which: i32) -> usize;
    fn WriteFile(file: usize, bytes: *const u8, length: u32, written: &mut u32, overlapped: usize) -> i32;
}

unsafe extern "C" {
    safe fn triple(number: u32) -> u32;
    fn greet(number: u32);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn print(bytes: *const u8, length: u32) {
    // SAFETY: the caller passes `length` bytes.
    unsafe { WriteFile(GetStdHandle(STANDARD_OUTPUT), bytes, length, &mut 0, 0) };
}

#[unsafe(no_mangle)]
extern "C" fn mainCRTStartup() -> ! {
    // SAFETY: the number has two digits, and there is one thread.
    unsafe { greet(triple(14)) };
    ExitProcess(0)
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    ExitProcess(1)
}
