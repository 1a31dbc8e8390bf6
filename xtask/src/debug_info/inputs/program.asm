; Counts in eax, through an include, a long gap and a second section. The task names these lines by number.
global main
section .text
main:
    mov eax, 1
    inc eax
%include "included.inc"
    jmp .on
    times 300 nop
.on:
    inc eax
    inc eax ; the line after a long gap
    jmp finish

section SECOND_SECTION
finish:
    xor eax, eax
    ret
