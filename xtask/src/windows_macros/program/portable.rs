//! Assembly that names no register of a convention, and sections that Windows' linker sorts by name.

use alloc::format;
use alloc::string::String;
use core::ffi::{CStr, c_char};

use rasm::{x86_fn, x86_global};

extern "C" fn never() -> u32 {
    0
}

x86_fn! {
    unsafe extern "C" fn digits(a: u64, b: u64, c: u64, d: u64, e: u64, f: u64) -> u64 {
        imul rax, a, 10
        %macro digit 1
            add rax, %1
            imul rax, 10
        %endmacro
        digit b; digit c; digit d; digit e
        add rax, f
        ret
    }

    unsafe extern "C" fn format() -> *const c_char {
        global past_branches:function
        lea rax, [name]
        ret

        align 32
        past_branches:
            times 16 nop
            cmp ecx, 1; ja .other; je sym(never); jmp sym(never)
            .other: mov eax, 3; ret

        section .rodata
        name: db %str(__?OUTPUT_FORMAT?__), 0
        section .table$m rdata align=4
            dd 4
    }
}

x86_global! {
    global table_sum:function
    table_sum:
        xor eax, eax
        lea rcx, [first]
        lea rdx, [end]
    .next:
        add eax, [rcx]
        add rcx, 4
        cmp rcx, rdx
        jb .next
        ret

    section .table$z rdata align=4
        dd 2
    end:
    section .table$a rdata align=4
    first: times const(1) dd 1
}

unsafe extern "C" {
    fn past_branches(value: u32) -> u32;
    fn table_sum() -> u32;
}

pub fn report() -> String {
    unsafe {
        let format = CStr::from_ptr(format()).to_string_lossy();
        format!("{format} {} {} {}", digits(1, 2, 3, 4, 5, 6), past_branches(2), table_sum())
    }
}
