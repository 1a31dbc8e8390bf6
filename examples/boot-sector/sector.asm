; A boot sector that prints a message on the screen and on QEMU's debug console.

bits 16
org 7C00h

DEBUG_CONSOLE equ 0E9h
DEBUG_EXIT    equ 0F4h
MESSAGE_SIZE  equ 80

start:
    xor ax, ax
    mov ds, ax
    cld
    mov si, message
.print:
    lodsb
    test al, al
    jz .done
    out DEBUG_CONSOLE, al
    mov ah, 0Eh                     ; the BIOS's teletype
    xor bx, bx
    int 10h
    jmp .print
.done:
    mov al, 10h
    out DEBUG_EXIT, al
.halt:
    hlt
    jmp .halt

message:
    times MESSAGE_SIZE db 0         ; filled in by main.rs
    db 0

    times 510-($-$$) db 0
    dw 0AA55h
