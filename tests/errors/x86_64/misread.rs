#![deny(deprecated)]

const LIMIT: u32 = 1;

rasm::x86_global!("xor eax, eax; ret", "ret ; add a comment", "db ';nop', 1; no instruction");

rasm::x86_fn! {
    unsafe extern "sysv64" fn hidden(ch: u8) -> u32 { movzx eax, ch; ret }
    unsafe extern "sysv64" fn moved(dx: u16, al: u8) { mov dx, di; mov al, sil; out dx, al; ret }
    unsafe extern "sysv64" fn own(rdi: u32) -> u32 { lea eax, [rdi]; ret }
    unsafe extern "win64" fn wide_result(name: usize) -> &'static std::ffi::CStr { mov rax, name; ret }
    unsafe extern "sysv64" fn constant() -> u32 { mov eax, [sym(LIMIT)]; ret }
}

fn main() {}
