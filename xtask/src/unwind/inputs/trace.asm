; The two ends of a traced call.
%include "machine.inc"

%if __?BITS?__ == 32
    %define SAVED ebx, 3, ebp, 5, esi, 6, edi, 7
    %define ARGUMENT [esp + 5 * 4]
%elifdef WINDOWS
    %define SAVED rbx, 3, rbp, 5, rsi, 6, rdi, 7, r12, 12, r13, 13, r14, 14, r15, 15
    %define ARGUMENT rcx
%else
    %define SAVED rbx, 3, rbp, 6, r12, 12, r13, 13, r14, 14, r15, 15
    %define ARGUMENT rdi
%endif

; Calls its argument with the trap flag set, and with 0x1000 plus its number in each saved register.
%macro trace_with 2-*
    %rep %0 / 2
        push %1
        %rotate 2
    %endrep
    mov rdx, ARGUMENT
    %rep %0 / 2
        mov %1, 0x1000 + %2
        %rotate 2
    %endrep
    sub rsp, 200
    %ifdef WINDOWS
        %assign n 6
        %rep 10
            movups [rsp + 32 + 16 * (n - 6)], xmm %+ n
            mov eax, 0x2000 + n
            movd xmm %+ n, eax
            %assign n n + 1
        %endrep
    %endif
    mov [caller_sp], rsp
    pushf
    or dword [rsp], 0x100
    popf
global trace_call, trace_return
trace_call:
    call rdx
trace_return:
    %ifdef WINDOWS
        %rep 10
            %assign n n - 1
            movups xmm %+ n, [rsp + 32 + 16 * (n - 6)]
        %endrep
    %endif
    add rsp, 200
    %rep %0 / 2
        %rotate -2
        pop %1
    %endrep
    ret
%endmacro

function trace
    trace_with SAVED

; What the functions call in another module. It takes all that the convention allows it.
function callee
    push s1
    mov s1, 1
    xor eax, eax
    xor ecx, ecx
    xor edx, edx
%if __?BITS?__ == 64
    xor r10d, r10d
    xor r11d, r11d
%endif
    pop s1
    ret

global callee.changes_s1
callee.changes_s1:
    mov s1, 1
    ret

function fills_home_space
    mov [rsp + 3 * W], rcx
    ret

function pops_its_argument
    ret W

section .bss
global caller_sp, choice, stash
caller_sp: resq 1
choice: resq 1
stash: resq 1024
