; One function for each way to refer to something, position-independent where the format asks for it.
%substr family %str(__?OUTPUT_FORMAT?__) 1, 3

extern twice, from_c

%if family == 'elf'
    global calls:function, reads:function, counts:function, picks:function, shares:function
    common shared 4:4
    %define PLT wrt ..plt
    %define GOT wrt ..got
    section .note.GNU-stack noalloc
%else
    global calls, reads, counts, picks, shares
    %ifnidn __?OUTPUT_FORMAT?__, win64
        %define shared _shared  ; `--prefix` leaves common names alone
    %endif
    common shared 4
    %define PLT
    %define GOT wrt ..gotpcrel
%endif

; Each puts an address into the accumulator: of a label in this file, and of a symbol that may be in another module.
%if __?BITS?__ == 64
    default rel
    %define accumulator rax
    %macro own 1
        lea rax, [%1]
    %endmacro
    %macro foreign 1
        %if family == 'win'
            lea rax, [%1]
        %else
            mov rax, [%1 GOT]
        %endif
    %endmacro
%elif family == 'elf'
    extern _GLOBAL_OFFSET_TABLE_
    %define accumulator eax
    %macro find_got 1
        call %%here
    %%here:
        pop %1
        add %1, _GLOBAL_OFFSET_TABLE_ + $$ - %%here wrt ..gotpc
    %endmacro
    %macro own 1
        find_got eax
        lea eax, [eax + %1 wrt ..gotoff]
    %endmacro
    %macro foreign 1
        find_got eax
        mov eax, [eax + %1 GOT]
    %endmacro
%else
    %define accumulator eax
    %macro own 1
        mov eax, %1
    %endmacro
    %define foreign own
    safeseh reads
%endif

section .text
calls:
%if __?BITS?__ == 64
    mov %cond(family == 'win', ecx, edi), 21
    jmp twice PLT
%else
    push ebx
    %if family == 'elf'
        find_got ebx
    %endif
    push eax
    push 21
    call twice PLT
    add esp, 8
    pop ebx
    ret
%endif

reads:
    foreign from_c
    mov eax, [accumulator]
    ret

counts:
    own counter
    inc dword [accumulator]
    mov eax, [accumulator]
    ret

picks:
    own choices
    jmp [accumulator]
.wrong:
    ud2
.right:
    mov eax, 30
    ret

shares:
    foreign shared
    mov dword [accumulator], 5
    ret

section .data
    dq 0
choices:
%if __?BITS?__ == 64
    dq picks.right
%else
    dd picks.right
%endif

section .bss
    resd 3
counter:
    resd 1
