//! Functions that use every kind of symbol that a shared library has.

#[unsafe(no_mangle)]
pub static EXPORTED: u64 = 100;
static PRIVATE: u64 = 8;

#[unsafe(no_mangle)]
pub extern "C" fn exported_double(value: u64) -> u64 {
    value * 2
}

unsafe extern "C" {
    fn labs(value: i64) -> i64;
}

rasm::x86_fn! {
    #[unsafe(no_mangle)]
    pub unsafe extern "C" fn compute() -> u64 {
        extern strlen
        push rbx
        lea rdi, [text]
        call strlen
        mov rdi, rax
        neg rdi
        call sym(labs)
        mov rdi, rax
        call sym(exported_double)
        add rax, [sym(PRIVATE)]
        mov rcx, [exported]
        add rax, [rcx]
        add rax, [calls]
        inc qword [calls]
        pop rbx
        ret

        section .rodata align=8
        exported: dq sym(EXPORTED)
        text: db c"ab"
        section .bss
        calls: resq 1
    }
}
