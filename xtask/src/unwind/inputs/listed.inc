; Has each `function` add itself to the list that step.c goes through.
%include "machine.inc"
extern callee, callee.changes_s1, fills_home_space, pops_its_argument, choice, stash

; In 32-bit code another module's function might take arguments off the stack, which would hide a later save.
%if W == 8
    %define plain_callee callee
%else
plain_callee:
    xor eax, eax
    xor ecx, ecx
    xor edx, edx
    ret
%endif

section .data
global functions
functions:

%unmacro function 1
%macro function 1
    section .data
    pointer %%name, %1
    section .text
    %%name: db %str(%1), 0
    align 16
    global %1
    %1:
%endmacro
