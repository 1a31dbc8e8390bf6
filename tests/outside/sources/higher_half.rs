//! The entry of a kernel that is linked into the upper half and loaded low.

#![no_std]
#![no_main]
#![allow(unexpected_cfgs)]

use rasm::x86_global;

const MAGIC: u32 = 0x1BAD_B002;
const FLAGS: u32 = 3;
const STACK_SIZE: usize = 0x4000;
const PAGE_SIZE: usize = 0x1000;
const KERNEL_VMA: u64 = 0xFFFF_FFFF_8000_0000;
const PAE: u32 = 1 << 5;
const PGE: u32 = 1 << 7;

type Frame = [u64; 20];

x86_global! {
    section .multiboot alloc noexec align=8
        dd const(MAGIC), const(FLAGS), -(const(MAGIC) + const(FLAGS))

    section .text.boot exec
    bits 32
    global _start:function
    _start:
        mov esp, stack + const(STACK_SIZE) - const(KERNEL_VMA)
        or eax, const(PAE) | const(PGE)
        #[cfg(feature = "la57")]
        or eax, 1 << 12
        jmp 8:.long - const(KERNEL_VMA)
    bits 64
    .long:
        mov rax, sym(kernel_main)
        call rax

    section .bss
    alignb const(PAGE_SIZE)
    stack: resb const(STACK_SIZE)
}

x86_global!(include_str!("entry.asm"), FRAME = const size_of::<Frame>(), #[cfg(feature = "smp")] CPUS = const 64);

rasm::x86_fn! {
    unsafe extern "C" fn kernel_main() -> ! { cli; hlt; jmp $ }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
