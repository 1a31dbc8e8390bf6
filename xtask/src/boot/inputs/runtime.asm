; What Rust's Linux target expects of the C library and of `std`. A bare-metal target brings its own.

global memcpy, memset, rust_eh_personality

section .text
memcpy:
    mov rax, rdi
    mov rcx, rdx
    rep movsb
    ret

memset:
    mov r8, rdi
    mov eax, esi
    mov rcx, rdx
    rep stosb
    mov rax, r8
    ret

rust_eh_personality:
    ud2
