//! Calls a library's assembly, which calls back.

use module as _;

#[unsafe(no_mangle)]
extern "C" fn supplied_by_the_program(value: u64) -> u64 {
    value * 2
}

// Its labels meet the library's when LTO merges the crates.
rasm::x86_global! { global own; own: mov rax, [value]; ret; section .rodata; value: dq 5 }

unsafe extern "C" {
    safe fn from_the_library() -> u64;
    safe fn own() -> u64;
}

fn main() {
    print!("{:?}", [from_the_library(), own()]);
}
