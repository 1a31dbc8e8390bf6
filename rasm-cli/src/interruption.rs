//! Makes Ctrl-C and other requests to stop wait while a file is written, so that they leave no part of one behind.

#![allow(unsafe_code)]

/// Runs `work`. A request to stop that comes meanwhile takes effect after it.
#[cfg(unix)]
pub fn put_off<T>(work: impl FnOnce() -> T) -> T {
    use std::mem::MaybeUninit;

    let (mut all, mut earlier) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: Each set is filled in by one call before the next one reads it. With these arguments none can fail.
    unsafe {
        libc::sigfillset(all.as_mut_ptr());
        libc::pthread_sigmask(libc::SIG_BLOCK, all.as_ptr(), earlier.as_mut_ptr());
    }
    let result = work();
    // SAFETY: `earlier` was filled in above.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, earlier.as_ptr(), std::ptr::null_mut()) };
    result
}

/// Runs `work`. A request to stop that comes meanwhile takes effect after it.
#[cfg(windows)]
pub fn put_off<T>(work: impl FnOnce() -> T) -> T {
    use std::sync::{Mutex, Once};

    static WORKING: Mutex<()> = Mutex::new(());
    static REGISTRATION: Once = Once::new();

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn SetConsoleCtrlHandler(handler: extern "system" fn(u32) -> i32, add: i32) -> i32;
    }

    /// Windows calls this on a new thread, and then the default handler, which ends the process.
    extern "system" fn wait_for_work(_event: u32) -> i32 {
        std::mem::forget(WORKING.lock());
        0
    }

    // SAFETY: The handler has the signature that Windows calls, and lives as long as the process.
    REGISTRATION.call_once(|| _ = unsafe { SetConsoleCtrlHandler(wait_for_work, 1) });
    let _working = WORKING.lock();
    work()
}

/// Runs `work`, on a system that has no requests to stop.
#[cfg(not(any(unix, windows)))]
pub fn put_off<T>(work: impl FnOnce() -> T) -> T {
    work()
}
