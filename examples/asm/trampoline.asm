; Takes a processor from real mode straight to long mode, as an operating system does to start another core.
; It runs wherever it is linked below 64 KiB. The caller gives PAGE_TABLE, and the address of kernel_entry.

extern kernel_entry

CODE_SELECTOR   equ 8
CR0_PROTECTED   equ 1 << 0
CR0_PAGING      equ 1 << 31
CR4_PAE         equ 1 << 5
EFER            equ 0C0000080h
EFER_LONG_MODE  equ 1 << 8

bits 16
start:
    cli
    xor ax, ax
    mov ds, ax
    lgdt [gdt.pointer]

    mov eax, CR4_PAE
    mov cr4, eax
    mov eax, PAGE_TABLE
    mov cr3, eax
    mov ecx, EFER
    rdmsr
    or eax, EFER_LONG_MODE
    wrmsr
    mov eax, CR0_PAGING | CR0_PROTECTED
    mov cr0, eax
    jmp CODE_SELECTOR:long_mode

bits 64
long_mode:
    mov rax, kernel_entry
    jmp rax

section .rodata align=8
gdt:
    dq 0
    dq 00209A0000000000h    ; present, executable, 64-bit
.pointer:
    dw $ - gdt - 1
    dd gdt
