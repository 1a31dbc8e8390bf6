; The boot sector: reads the second stage from the sectors that follow it. build.rs defines STAGE2_SECTORS.

%include "common.inc"

bits 16
org 7C00h

start:
    xor ax, ax
    mov ds, ax
    mov ss, ax
    mov sp, start
    cld
    push dx                         ; the BIOS passes the boot drive in dl
    say "stage 1: reading ", %str(STAGE2_SECTORS), " sectors"
    pop dx

    mov ah, 42h                     ; extended read
    mov si, packet
    int 13h
    jc .failed
    jmp 0:STAGE2_ADDRESS
.failed:
    say "stage 1: the read failed"
    finish 1

align 4
packet:
    db .end - packet, 0
    dw STAGE2_SECTORS
    dw STAGE2_ADDRESS, 0            ; offset and segment
    dq 1                            ; the first sector
.end:

    times 510-($-$$) db 0
    dw 0AA55h
