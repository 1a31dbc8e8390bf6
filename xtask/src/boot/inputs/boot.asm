; Takes over from the multiboot loader in 32-bit mode, enters long mode and calls Rust.

PAGE_SIZE    equ 4096
PRESENT      equ 1 << 0
WRITABLE     equ 1 << 1
LARGE        equ 1 << 7
EFER         equ 0C000_0080h
EFER_LONG    equ 1 << 8
CR0_MONITOR  equ 1 << 1
CR0_EMULATE  equ 1 << 2
CR0_PAGING   equ 1 << 31
CR4_PAE      equ 1 << 5
CR4_SSE      equ 11b << 9

extern kernel_main
global start

section .text
bits 32
start:
    mov edi, eax                    ; the loader's magic number, for Rust
    mov esp, stack.top

    ; Map the first GiB to itself, in pages of 2 MiB.
    mov dword [level4], level3 + PRESENT + WRITABLE
    mov dword [level3], level2 + PRESENT + WRITABLE
    mov eax, PRESENT | WRITABLE | LARGE
    xor ecx, ecx
.map:
    mov [level2 + ecx*8], eax
    add eax, 2 << 20
    inc ecx
    cmp ecx, 512
    jne .map
    mov eax, level4
    mov cr3, eax

    mov eax, cr4
    or eax, CR4_PAE | CR4_SSE
    mov cr4, eax
    mov ecx, EFER
    rdmsr
    or eax, EFER_LONG
    wrmsr
    mov eax, cr0
    and eax, ~CR0_EMULATE
    or eax, CR0_PAGING | CR0_MONITOR
    mov cr0, eax

    lgdt [gdt.pointer]
    jmp (gdt.code - gdt):long_mode

bits 64
long_mode:
    mov eax, gdt.data - gdt
    mov ds, eax
    mov es, eax
    mov ss, eax
    mov esp, stack.top
    cld
    call kernel_main

; descriptor access, flags
%macro descriptor 2
    dw 0FFFFh, 0
    db 0, %1, (%2 << 4) | 0Fh, 0
%endmacro

section .data
align 8
gdt:
    dq 0
.code:
    descriptor 9Ah, 1010b
.data:
    descriptor 92h, 1100b
.pointer:
    dw .pointer - gdt - 1
    dd gdt

section .bss
alignb PAGE_SIZE
level4: resb PAGE_SIZE
level3: resb PAGE_SIZE
level2: resb PAGE_SIZE
stack:  resb 16 * PAGE_SIZE
.top:
