//! Absolute addresses of each width, which only a program at a fixed address can have.

extern "sysv64" fn seven() -> u64 {
    7
}

rasm::x86_fn! {
    unsafe extern "sysv64" fn through_register() -> u64 { mov rax, sym(seven); jmp rax }

    unsafe extern "sysv64" fn from_table(index: usize) -> u64 {
        mov rax, [table + index*8]
        mov ecx, table
        add rax, [rcx]
        ret
        section .rodata
        table: dq 2, 20
    }

    unsafe extern "sysv64" fn agrees() -> u64 {
        xor eax, eax
        here: lea rcx, [here]
        cmp rcx, here
        sete al
        ret
    }
}

fn main() {
    print!("{:?}", unsafe { [through_register(), from_table(1), agrees()] });
}
