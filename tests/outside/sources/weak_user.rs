//! Replaces two of a library's defaults.

use weak as _;

rasm::x86_global! { global handler, value; handler: mov eax, 2; ret; section .data; value: dq 0, 2 }

unsafe extern "C" {
    safe static ways: [extern "C" fn() -> u32; 6];
}

fn main() {
    print!("{:?}", ways.map(|way| way()));
}
