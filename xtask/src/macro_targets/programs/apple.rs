//! A library for macOS. Its static lies in another object than the code that uses it.

#![no_std]

mod elsewhere {
    #[unsafe(no_mangle)]
    pub static mut COUNTER: [u32; 2] = [1, 2];
}

rasm::x86_fn! {
    unsafe extern "C" fn constant<const VALUE: u32>() -> u32 {
        mov eax, [value]
        ret
        section .rodata
        value: dd const(VALUE)
    }

    #[unsafe(no_mangle)]
    unsafe extern "C" fn unused() -> u32 { mov eax, [value]; ret; section .rodata; value: dd 0x33333333 }
}

rasm::x86_global! {
    extern puts, environ
    global entry:function
    entry:
        lea rdi, [table]
        inc dword [sym(elsewhere::COUNTER)]
        mov eax, [sym(elsewhere::COUNTER) + const(4)]
        mov rsi, [rel environ wrt ..gotpcrel]
        call sym(constant::<0x1111_1111>)
        call sym(constant::<0x2222_2222>)
    .tail:
        jmp puts

    section .data
        dq 0
    table: times const(2) dq entry.tail

    section .entries
        dd 42
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
