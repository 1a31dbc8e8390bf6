#![deny(deprecated)]

rasm::x86_fn! {
    unsafe extern "C" fn warns() { mov al, 256; ret }
    unsafe extern "C" fn overflows() { mov al, const(256); ret }
    unsafe extern "sysv64" fn wide_pointer(path: &std::path::Path, next: u64) { mov rax, next; ret }
}

fn main() {}
