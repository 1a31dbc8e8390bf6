; Puts the two digits of ecx into a message, and has Rust print it.
default rel
extern print
global greet

section .text
greet:
    mov eax, ecx
    mov cl, 10
    div cl
    add [digits], ax
    mov rcx, [pointer]
    mov edx, end - message
    jmp print

section .rdata
pointer: dq message

section .data
message: db "Hello from ", %str(__?OUTPUT_FORMAT?__), " assembly: "
digits: db "00"
end:
