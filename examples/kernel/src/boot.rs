//! From the multiboot loader, in 32-bit mode with paging off, to Rust in the higher half.

use crate::cpu::{CR0_PAGING, CR4_PAE, EFER, EFER_LONG_MODE, EFER_SYSCALL};
use crate::paging::{KERNEL_BASE, PAGE_SIZE};
use crate::segments::{GDT, GDT_LIMIT, KERNEL_CODE, KERNEL_DATA};

const MAGIC: u32 = 0x1BAD_B002;
/// QEMU loads a 64-bit ELF file only if the header says where its parts go.
const HAS_ADDRESSES: u32 = 1 << 16;
const STACK_PAGES: usize = 16;

rasm::x86_global! {
    // Every label is in the higher half. Until paging is on, the bytes are this much lower.
    %define physical(address) (address - const(KERNEL_BASE))

    extern image_end, bss_end                       // from link.ld
    extern fill_page_tables, level4                 // from paging.rs
    global KERNEL_BASE, _start:function
    KERNEL_BASE equ const(KERNEL_BASE)

    // Nothing refers to this section, so rasm tells the linker to keep it.
    section .multiboot align=4
    header:
        dd const(MAGIC), const(HAS_ADDRESSES), -(const(MAGIC) + const(HAS_ADDRESSES))
        dd physical(header), physical(header), physical(image_end), physical(bss_end), physical(_start)

    section .text
    bits 32
    _start:
        mov esi, eax                                // the loader's magic number
        mov esp, physical(stack.top)
        cld
        call fill_page_tables

        mov eax, physical(level4)
        mov cr3, eax
        mov eax, const(CR4_PAE)
        mov cr4, eax
        mov ecx, const(EFER)
        rdmsr
        or eax, const(EFER_LONG_MODE) | const(EFER_SYSCALL)
        wrmsr
        mov eax, cr0
        or eax, const(CR0_PAGING)
        mov cr0, eax

        lgdt [physical(low_gdt)]
        jmp const(KERNEL_CODE):physical(.long_mode)

    bits 64
    .long_mode:
        lgdt [high_gdt]
        mov eax, const(KERNEL_DATA)
        mov ss, eax
        mov rsp, stack.top
        mov edi, esi
        mov rax, sym(crate::main)                   // a relative call would stay in the lower half
        call rax

    section .rodata
    low_gdt:
        dw const(GDT_LIMIT)
        dd physical(sym(GDT))
    high_gdt:
        dw const(GDT_LIMIT)
        dq sym(GDT)

    section .bss
    alignb const(PAGE_SIZE)
    stack:
        resb const(STACK_PAGES) * const(PAGE_SIZE)
    .top:
}
