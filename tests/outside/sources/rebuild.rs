//! Prints one byte from each thing that the assembler read.

#[cfg(target_arch = "x86_64")]
rasm::x86_fn! {
    unsafe extern "C" fn digit() -> u8 { mov al, [value]; ret; value: ; %include "asm/function.inc" }
}

#[cfg(not(target_arch = "x86_64"))]
unsafe fn digit() -> u8 {
    0
}

fn main() {
    let file = rasm::include_x86!("asm/main.asm").bytes();
    let tokens = rasm::x86! { %include "asm/tokens.inc" }.bytes();
    let variable = rasm::x86! { db %!RASM_TEST_DIGIT }.bytes();
    print!("{:?}", [file, tokens, &[unsafe { digit() }], variable].concat());
}
