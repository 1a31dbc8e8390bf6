; A DOS program in two objects, with far calls between them:
;
;     rasm -f obj main.asm
;     rasm -f obj console.asm
;     wlink format dos name count.exe file main.obj file console.obj

extern print, print_number
extern characters:wrt dgroup            ; ds reaches it, so it needs no segment of its own

group dgroup data

segment code class=CODE
..start:
    mov ax, dgroup
    mov ds, ax
    mov si, greeting
    call far print

    mov ax, [characters]
    call far [report]
    mov si, ending
    call far print

    mov ax, 0x4C00                      ; exit with 0
    int 0x21

segment data class=DATA
greeting: db "Hello from OMF!", 13, 10, 0
ending: db " characters so far", 13, 10, 0
report: dw print_number, seg print_number

segment stack stack align=16 class=STACK
    resb 256
