//! A 32-bit program whose `main` is in `main.asm`: `cargo run --target i686-unknown-linux-gnu`.

#![no_std]
#![no_main]

#[link(name = "c")]
unsafe extern "C" {
    safe fn abort() -> !;
}

#[unsafe(no_mangle)]
extern "cdecl" fn multiply(a: i32, b: i32) -> i32 {
    a.wrapping_mul(b)
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    abort()
}

/// The prebuilt `core` names this, though nothing unwinds.
#[unsafe(no_mangle)]
extern "C" fn rust_eh_personality() {}
