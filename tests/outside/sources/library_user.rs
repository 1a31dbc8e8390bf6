//! Calls the library's function twice as linked in, and twice as loaded at run time.

use std::ffi::{CString, c_char, c_void};

unsafe extern "C" {
    fn dlopen(path: *const c_char, flags: i32) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> Option<extern "C" fn() -> u64>;
}

const RTLD_NOW: i32 = 2;

rasm::x86_fn! {
    /// Its labels meet the library's when LTO merges the crates.
    unsafe extern "C" fn own() -> u64 { mov rax, [value]; ret; section .rodata; value: dq 7 }
}

fn main() {
    let path = CString::new(std::env::var("LIBRARY").unwrap()).unwrap();
    unsafe {
        let shared = dlsym(dlopen(path.as_ptr(), RTLD_NOW), c"compute".as_ptr()).unwrap();
        print!("{:?}", [functions::compute(), functions::compute(), shared(), shared(), own()]);
    }
}
