//! The entry point under glibc. Rust's own reads `/proc/self/maps` to name a stack overflow, which takes a twentieth of
//! the time on a small file. It also reopens closed standard descriptors, which rasm can do without: it prints nothing
//! while a file is open for writing.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::process::ExitCode;

#[unsafe(export_name = "main")]
extern "C" fn start() -> c_int {
    // SAFETY: No handler is installed. As in any Rust program, writing to a closed pipe is then an error like others.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    crate::heap::use_huge_pages();
    if crate::main() == ExitCode::SUCCESS { libc::EXIT_SUCCESS } else { libc::EXIT_FAILURE }
}
