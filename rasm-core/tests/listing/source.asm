%use smartalign
extern e
struc pair
.tag:   resb 1
.value: resd 5
endstruc

%macro shown 1
    db %1
%endmacro
%macro hidden 1.nolist
    db %1
    shown 2
%endmacro

a:  db 1, 2, 3, "a long string"
    times 3 db 1, 2
    db 3 dup (1, 2), 4
    dd a, e+5, e-$
    dq a
    mov dword [e+1], a
    call e+2
    times 3 jmp a
    align 8
    shown 1
    hidden 1
%rep 2
    shown 3
%endrep
[list -]
    nop
[list +]
    times 2 incbin "source.asm", 1, 3

section .bss
    resb 100
    resw 2
