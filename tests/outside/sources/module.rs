//! A library whose Rust never mentions its assembly.

pub mod header {
    rasm::x86_global! {
        section .header alloc
        db "a header that nothing refers to"
    }
}

fn private() -> u64 {
    std::hint::black_box(20)
}

extern "C" fn wrapper() -> u64 {
    private()
}

rasm::x86_global! {
    extern supplied_by_the_program
    global from_the_library:function
    from_the_library:
        push rbx
        call sym(wrapper)
        mov rdi, rax
        call supplied_by_the_program
        add rax, [value]
        pop rbx
        ret
    section .rodata
    value: dq const(1 + 2)
}
