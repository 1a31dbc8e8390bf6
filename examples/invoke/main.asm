; A 32-bit program that calls C and Rust through the cdecl convention.

%ifnidn __?OUTPUT_FORMAT?__, elf32
    %fatal build this example with `--target i686-unknown-linux-gnu`
%endif

; invoke function, arguments...
; Pushes the arguments from last to first, calls the function and removes them. A string is passed by its address.
; The stack stays aligned to 16 bytes if it was before.
%macro invoke 1-*
    %assign %%size 4 * (%0 - 1)
    %assign %%padding -%%size & 15
    sub esp, %%padding
    %assign %%index 0
    %rep %0 - 1
        %rotate -1
        %ifstr %1
            [section .rodata]
            %%string%[%%index]: db %1, 0
            __?SECT?__
            push %%string%[%%index]
        %else
            push dword %1
        %endif
        %assign %%index %%index + 1
    %endrep
    %rotate -1
    call %1
    add esp, %%size + %%padding
%endmacro

extern printf, multiply
global main

section .text
main:
    sub esp, 12
    invoke multiply, 6, 7
    invoke printf, `%s says %d * %d = %d\n`, "cdecl", 6, 7, eax
    add esp, 12
    xor eax, eax
    ret
