; What both stages know.

STAGE2_ADDRESS equ 8000h
DEBUG_CONSOLE  equ 0E9h
DEBUG_EXIT     equ 0F4h

; Prints a line on QEMU's debug console, in 16-bit or 32-bit code.
%macro say 1+
    jmp %%print
%%text:
    db %1, `\n`
%%print:
    mov esi, %%text
    mov ecx, %%print - %%text
    mov dx, DEBUG_CONSOLE
    rep outsb
%endmacro

; Ends QEMU with the status 2 * %1 + 1, or halts a real machine.
%macro finish 1
    mov al, %1
    out DEBUG_EXIT, al
%%halt:
    hlt
    jmp %%halt
%endmacro
