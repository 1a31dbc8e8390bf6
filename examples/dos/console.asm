; Writes to the standard output, and counts the characters. Both procedures want dgroup in ds.

global print, print_number, characters

group dgroup data

segment console class=CODE

; Prints the text at ds:si, up to its zero.
print:
    lodsb
    test al, al
    jz .done
    call put
    jmp print
.done:
    retf

; Prints ax in decimal.
print_number:
    mov bx, 10
    xor cx, cx
.divide:
    xor dx, dx
    div bx
    push dx
    inc cx
    test ax, ax
    jnz .divide
.digit:
    pop ax
    add al, '0'
    call put
    loop .digit
    retf

put:
    mov dl, al
    mov ah, 2
    int 0x21
    inc word [characters]
    ret

segment data class=DATA
characters: dw 0
