; The second stage: enters protected mode, and checks that all of its sectors arrived.

%include "common.inc"

bits 16
org STAGE2_ADDRESS

PAYLOAD_WORDS equ 300

start:
    say "stage 2: real mode"
    cli
    lgdt [gdt.pointer]
    mov eax, cr0
    or al, 1
    mov cr0, eax
    jmp (gdt.code - gdt):protected

bits 32
protected:
    mov ax, gdt.data - gdt
    mov ds, ax
    say "stage 2: protected mode"

    xor eax, eax
    mov ecx, PAYLOAD_WORDS
.sum:
    add eax, [payload + ecx*4 - 4]
    loop .sum
    cmp eax, PAYLOAD_WORDS * (PAYLOAD_WORDS + 1) / 2
    jne .damaged
    say "stage 2: the payload is whole"
    finish 10h
.damaged:
    say "stage 2: the payload is damaged"
    finish 1

align 8
gdt:
    dq 0
.code:
    dq 00CF_9A00_0000_FFFFh         ; 4 GiB from address 0
.data:
    dq 00CF_9200_0000_FFFFh
.pointer:
    dw .pointer - gdt - 1
    dd gdt

align 4
payload:
%assign number 1
%rep PAYLOAD_WORDS
    dd number
%assign number number + 1
%endrep

align 512, db 0
