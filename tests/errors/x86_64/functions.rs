rasm::x86_fn! {
    extern "C" fn safe() { ret }
    unsafe fn no_convention() { ret }
    unsafe extern "C" fn wrong_mode() { bits 32; ret }
    unsafe extern "C" fn placed() { org 0x1000; ret }
    unsafe extern "C" fn empty() {}
    unsafe extern "C" fn misspelt(value: u32) -> u32 { rett }
    unsafe extern "C" fn addresses() {
        here: call 0x1000
        db here
        dd here wrt ..plt
    }
    unsafe extern "C" fn generic<T>() { global label; label: ret }
    unsafe extern "C" fn writable() { section .patched exec write; ret }
    #[unsafe(link_section = ".one")]
    unsafe extern "C" fn two_sections() { section .other exec; ret }
    struct Other;
}

rasm::x86_fn! {
    %define SHARED 1
    nop
    unsafe extern "C" fn after_code() { ret }
}

fn main() {
    unsafe { misspelt(1) };
}
