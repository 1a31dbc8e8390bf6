; Has each `function` add itself to the list that step.c goes through.
%include "machine.inc"
extern callee, choice, stash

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
