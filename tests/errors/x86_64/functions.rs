rasm::x86_fn! {
    extern "C" fn safe() { ret }
    unsafe fn no_convention() { ret }
    unsafe extern "C" fn wrong_mode() { bits 32; ret }
    unsafe extern "C" fn real_mode() { bits 16; ret }
    unsafe extern "C" fn mixed() { nop; bits 32; ret }
    unsafe extern "C" fn placed() { org 0x1000; ret }
    unsafe extern "C" fn empty() {}
    unsafe extern "C" fn misspelt(value: u32) -> u32 { rett }
    unsafe extern "C" fn addresses() {
        here: mov rax, here
        call 0x1000
        section .rodata
        dd here
    }
    struct Other;
}

fn main() {
    unsafe { misspelt(1) };
}
