use rasm::{x86_fn, x86_global};

x86_global!("mov eax, {limit}", limit = const 1);
x86_global!("mov eax, {}", const 1);
x86_global!("movl $1, %eax", options(att_syntax));
x86_global!("nop", value = in(reg) 1);
x86_global!(".octa 1", ".uleb128 2", ".eqv a, 3");

x86_global! {
    #[cfg_attr(all(), inline)]
    nop
}

x86_global!("mov eax, const(LIMIT)", "mov eax, LIMIT", "call main");
x86_global! { mov eax, const LIMIT; mov eax, LIMIT; call main }
x86_global! { global a:weak, b:weak; a:; b: call b wrt ..plt }
x86_global! { global c:weak; c: jmp c wrt ..plt }

x86_fn! {
    unsafe extern "sysv64" fn instruction(port: u16, out: u8) { mov dx, port; mov al, out; out dx, al; ret }
    unsafe extern "win64" fn in_memory(_a: u8, _b: u8, _c: u8, _d: u8, e: &u8) { mov al, [e]; ret }
    unsafe extern "sysv64" fn reserved(to: *mut u8, byte: u8, sp: u64, rcx: u64) {
        mov al, [to]
        mov al, byte
        mov rsp, sp
        mov al, rcx
        ret
    }

    #[unsafe(naked)]
    fn no_convention() { ret }
}

fn main() {}
