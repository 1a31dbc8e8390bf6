//! A position-independent 32-bit program.

#![no_std]
#![no_main]

use core::ffi::c_char;

#[link(name = "c")]
unsafe extern "C" {
    fn printf(format: *const c_char, ...) -> i32;
    fn abs(value: i32) -> i32;
    fn through_the_plt() -> u32;
}

rasm::x86_fn! {
    unsafe extern "C" fn length(text: *const c_char) -> usize {
        extern strlen
        mov eax, text
        push ebx
        xor ebx, ebx
        sub esp, 4
        push eax
        call strlen
        add esp, 8
        pop ebx
        ret
    }

    unsafe extern "C" fn digits(a: u8, b: u16, c: u32, wide: u64, e: f32, f: i32) -> i32 {
        movzx eax, a
        imul eax, 10; movzx ecx, b; add eax, ecx
        imul eax, 10; add eax, c
        imul eax, 10; movq xmm0, wide; movd ecx, xmm0; add eax, ecx
        imul eax, 10; cvttss2si ecx, e; add eax, ecx
        imul eax, 10; add eax, f
        neg eax
        mov [esp + 4], eax
        jmp sym(abs)
    }

    unsafe extern "C" fn format() -> *const c_char {
        call .here
        .here: pop eax
        add eax, name - .here
        ret
        name: db %str(__?OUTPUT_FORMAT?__), 0
    }
}

rasm::x86_global! {
    extern _GLOBAL_OFFSET_TABLE_, labs
    global through_the_plt:function
    through_the_plt:
        push ebx
        call .here
    .here:
        pop ebx
        add ebx, _GLOBAL_OFFSET_TABLE_ + $$ - .here wrt ..gotpc
        mov eax, [ebx + first wrt ..got]
        mov eax, [eax]
        add eax, [ebx + second wrt ..gotoff]
        push eax
        push eax
        call labs wrt ..plt
        add esp, 8
        pop ebx
        ret

    section .data
        dd 0
    first: dd -40
    second: dd -2
}

#[unsafe(no_mangle)]
extern "C" fn main() -> i32 {
    unsafe {
        printf(c"%s %u %d %u".as_ptr(), format(), length(c"hello".as_ptr()), digits(1, 2, 3, 4, 5.0, 6), through_the_plt())
    };
    0
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
