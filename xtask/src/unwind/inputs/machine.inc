; Names that let one source serve every format. `s1` to `s4` are saved registers, and `W` is their size.
default rel
%ifidn __?OUTPUT_FORMAT?__, win64
    %define WINDOWS
%elifnidn __?OUTPUT_FORMAT?__, macho64
    section .note.GNU-stack noalloc noexec nowrite progbits
%endif
%define s1 rbx
%define s2 rbp
%if __?BITS?__ == 64
    %define W 8
    %define pointer dq
    %define s3 r12
    %ifdef WINDOWS
        %define s4 rsi
    %else
        %define s4 r15
    %endif
%else
    %define W 4
    %define pointer dd
    %define s3 esi
    %define s4 edi
    %define rax eax
    %define rbx ebx
    %define rcx ecx
    %define rdx edx
    %define rbp ebp
    %define rsp esp
%endif

%macro function 1
    align 16
    global %1
    %1:
%endmacro

section .text
