//! Prints the bytes of an `x86!` and calls a SIMD function from an `.asm` file.

use rasm::{Code, x86};

static ZERO: Code = x86! { xor eax, eax; ret };

#[cfg(target_arch = "x86_64")]
unsafe extern "sysv64" {
    safe fn dot(a: &[i16; 8], b: &[i16; 8]) -> i32;
}

fn main() {
    println!("x86! {{ xor eax, eax; ret }} = {:02X?}", ZERO.bytes());

    #[cfg(target_arch = "x86_64")]
    {
        let (a, b) = ([1, 2, 3, 4, 5, 6, 7, 8], [8, 7, 6, 5, 4, 3, 2, 1]);
        println!("dot({a:?}, {b:?}) = {}", dot(&a, &b));
    }
}
