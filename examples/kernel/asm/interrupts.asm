; A stub for each of the 256 interrupts. Each builds a `Frame` on the stack and hands it to Rust.
; build.rs defines the offsets, such as `frame.rip`, from src/frame.rs.

default rel

; The processor pushes an error code for these exceptions alone.
%define has_error_code(n) (n == 8 || (n >= 10 && n <= 14) || n == 17 || n == 21 || n == 29 || n == 30)

; Runs a macro on each register that a Rust function may change.
%macro each_register 1-*
    %xdefine %%action %1
    %rep %0 - 1
        %rotate 1
        %%action %1
    %endrep
%endmacro
%macro save 1
    mov [rsp + frame.%1], %1
%endmacro
%macro restore 1
    mov %1, [rsp + frame.%1]
%endmacro

extern handle_interrupt
global interrupt_stubs

section .text
%assign vector 0
%rep 256
stub%[vector]:
    %if !has_error_code(vector)
        push 0
    %endif
    push vector
    jmp dispatch
%assign vector vector + 1
%endrep

dispatch:
    sub rsp, frame.vector
    each_register save, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
    mov rdi, rsp
    sub rsp, 512
    fxsave [rsp]
    cld
    call handle_interrupt
    fxrstor [rsp]
    add rsp, 512
    each_register restore, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
    add rsp, frame.rip
    iretq

section .rodata align=8
interrupt_stubs:
%assign vector 0
%rep 256
    dq stub%[vector]
%assign vector vector + 1
%endrep
