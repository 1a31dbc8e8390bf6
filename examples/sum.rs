//! Sums an array that lies in the constant pages, and scales the sum by a double that the x87 loads from there.

#![allow(unsafe_code)]

use rasm::{Code, LoadError, x86};

static SCALED_SUM: Code = x86! {
    scaled_sum:
        xor eax, eax
        lea rdx, [numbers]
        mov ecx, COUNT
    .next:
        add eax, [rdx + rcx*4 - 4]
        loop .next

        push rax
        fild dword [rsp]
        fmul qword [scale]
        fstp qword [rsp]
        movsd xmm0, [rsp]
        pop rax
        ret

    section .rodata align=8
    scale:   dq 1.5
    numbers: dd 2, 3, 5, 7, 11
    COUNT equ ($ - numbers) / 4
};

fn main() -> Result<(), LoadError> {
    println!("{SCALED_SUM}");

    let loaded = SCALED_SUM.load(|_| None)?;
    // SAFETY: the code takes nothing, gives a double in xmm0, and changes only scratch registers.
    let scaled_sum: extern "C" fn() -> f64 = unsafe { loaded.function("scaled_sum") }.expect("the label exists");
    println!("(2 + 3 + 5 + 7 + 11) * 1.5 = {}", scaled_sum());
    Ok(())
}
