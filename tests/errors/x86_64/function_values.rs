#![deny(deprecated)]

rasm::x86_fn! {
    unsafe extern "C" fn warns() { mov al, 256; ret }
    unsafe extern "C" fn overflows() { mov al, const(256); ret }
}

fn main() {}
