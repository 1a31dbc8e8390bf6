; Frames of every shape. Each runs with `choice` from 0 to 3.
; An unwinder must get through all of them, but may stop in one whose name starts with `lost_`.

function leaf
    lea rax, [rcx + rdx]
    ret

function pushes
    push s1
    push s3
    push s4
    mov s1, rcx
    mov s3, rdx
    xor s4, s4
    call callee
    pop s4
    pop s3
    pop s1
    ret

function frame_pointer
    push rbp
    mov rbp, rsp
    push s1
    mov rdx, [choice]
    shl rdx, 6
    sub rsp, rdx
    and rsp, -16
    mov s1, 1
    call callee
    mov s1, [rbp - W]
    leave
    ret

function enter_leave
    enter 32, 0
    mov [rbp - W], s3
    mov s3, rcx
    call callee
    mov s3, [rbp - W]
    leave
    ret

function saves_by_mov
    sub rsp, 40
    mov [rsp + 8], s1
    mov [rsp + 16], s2
    xor s1, s1
    xor s2, s2
    call callee
    mov s1, [rsp + 8]
    mov s2, [rsp + 16]
    lea rsp, [rsp + 40]
    ret

function several_exits
    cmp dword [choice], 1
    jb .early
    push s1
    mov s1, 1
    ja .late
    pop s1
    ret
.late:
    push s2
    mov s2, 3
.loop:
    push rcx
    pop rax
    dec s2
    jnz .loop
    pop s2
    pop s1
.early:
    ret

function tail_call
    push s4
    mov s4, rcx
    pop s4
    cmp dword [choice], 1
    jb pushes
    jmp callee

function local_subroutine
    push s1
    sub rsp, 32
    call .helper
    push rax
    call .helper
    pop rax
    add rsp, 32
    pop s1
    ret
.helper:
    push s2
    mov s2, 5
    mov s1, s2
    mov [rsp + 3 * W], s2
    pop s2
    ret

function shares_a_tail
    push s1
    push s2
    mov s1, 4
    jmp owns_the_tail.tail

function owns_the_tail
    push s1
    push s2
    mov s2, 8
.tail:
    lea rax, [s1 + s2]
    pop s2
    pop s1
    ret

function jump_table
    push s3
    lea s3, [.table]
    mov rax, [choice]
    movsx rax, word [s3 + rax * 2]
    add rax, s3
    jmp rax
.first:
    pop s3
    ret
.second:
    push s1
    xor s1, s1
    pop s1
.third:
    pop s3
    ret
    align 2
.table:
    dw .first - .table, .second - .table, .third - .table, .first - .table

function continuation
    push s1
    lea rdx, [.rest]
    call .first_half
    pop s1
    ret
.first_half:
    push s2
    xor s1, s1
    jmp rdx
.rest:
    xor s2, s2
    pop s2
    ret

function realigned_in_register
    push s1
    mov rcx, rsp
    sub rsp, 100
    and rsp, -64
    mov s1, 1
    mov [rsp], s1
    call .helper
    mov rsp, rcx
    pop s1
    ret
.helper:
    push rcx
    call callee
    pop rcx
    ret

function realigned_in_slot
    push s1
    push s2
    mov rdx, rsp
    and rsp, ~31
    sub rsp, 160
    mov [rsp + 128], rdx
    mov [rsp + 64], s3
    xor s1, s1
    xor s2, s2
    xor s3, s3
    call callee
    mov s3, [rsp + 64]
    mov rsp, [rsp + 128]
    pop s2
    pop s1
    ret

function probed
    push s3
    %rep 3
        sub rsp, 4096
        or dword [rsp], 0
    %endrep
    mov s3, rdx
    add rsp, 3 * 4096 - 128
    sub rsp, -128
    pop s3
    ret

function flags_and_own_address
    pushf
    pop rax
    call .here
.here:
    pop rax
    ret

function recursive
    mov rcx, [choice]
.again:
    test rcx, rcx
    jz .done
    push s1
    lea s1, [rcx - 1]
    mov rcx, s1
    call .again
    pop s1
.done:
    ret

function never_comes_back
    cmp dword [choice], 9
    jne .fine
    push rax
    call callee
.fine:
    ret

function callback
    push s1
    lea rax, [.called]
    mov [stash], rax
    call [stash]
    pop s1
    ret
.called:
    push s2
    xor s2, s2
    pop s2
    ret

function private_helper
    push s1
    call callee.changes_s1
    pop s1
    ret

function fence
    push s1
    mov s1, 1
    lock add dword [rsp], 0
    pop s1
    ret

%ifdef WINDOWS
function saves_in_home_space
    sub rsp, 40
    mov [rsp + 16], s1
    mov s1, 1
    mov s1, [rsp + 16]
    call fills_home_space
    nop
    add rsp, 40
    ret

function saves_vectors
    push s1
    movaps [rsp + 16], xmm6
    sub rsp, 64
    movaps [rsp + 32], xmm7
    movups [rsp + 48], xmm15
    pcmpeqb xmm6, xmm6
    pcmpeqb xmm7, xmm7
    pcmpeqb xmm15, xmm15
    call callee
    jmp .restore
    int3
.restore:
    movaps xmm7, [rsp + 32]
    movups xmm15, [rsp + 48]
    add rsp, 64
    movaps xmm6, [rsp + 16]
    pop s1
    ret
%else
function kept_in_a_register
    mov rcx, s3
    mov s3, 9
    mov s3, rcx
    ret

function pops_its_return_address
    pop rcx
    push s1
    xor s1, s1
    pop s1
    jmp rcx

function lost_stack
    mov [stash], rsp
    lea rsp, [stash + 4096]
    push s1
    mov s1, 1
    pop s1
    mov rsp, [stash]
    ret
%endif

%if __?BITS?__ == 32
function pushes_all
    pushad
    xor ebx, ebx
    xor edi, edi
    push eax
    call .takes_its_argument
    popad
    ret
.takes_its_argument:
    ret 4

function stdcall_callee
    push esi
    mov esi, esp
    push eax
    call pops_its_argument
    nop
    mov esp, esi
    pop esi
    ret

function lost_after_stdcall
    enter 0, 0
    push eax
    call pops_its_argument
    push ebx
    xor ebx, ebx
    pop ebx
    leave
    ret
%elifndef WINDOWS
function red_zone
    mov [rsp - 8], s1
    mov s1, 7
    mov s1, [rsp - 8]
    ret
%endif

function lost_depth
    mov rcx, [choice]
    inc rcx
    mov rdx, rcx
.push:
    push rcx
    loop .push
    lea rsp, [rsp + rdx * W]
    ret

function lost_register
    mov [stash], s1
    xor s1, s1
    call callee
    mov s1, [stash]
    ret

function lost_in_bytes
    db 0x53
    xor s1, s1
    db 0x5B
    ret

function lost_in_a_subroutine
    sub rsp, 40
    mov [rsp + 32], rcx
    call .save
    xor s1, s1
    mov s1, [rsp + 32]
    add rsp, 40
    call .push
    xor s3, s3
    pop s3
    ret
.save:
    mov [rsp + W + 32], s1
    ret
.push:
    pop rax
    push s3
    push rax
    ret

function lost_in_a_loop
    push s1
    mov ecx, 2
.again:
    dec ecx
    db 0x31, 0xDB ; xor ebx, ebx
    test ecx, ecx
    jnz .again
    pop s1
    ret

; In `x86_global!` these two are Rust constants, 0 and 3.
%ifdef SOME
function late_padding
    push s1
    times SOME nop
    mov s1, 1
    times NONE nop
    times SOME add s1, 1
    times NONE mov s1, 2
    pop s1
    ret

function lost_late_depth
    push rbp
    mov rbp, rsp
    times NONE push rax
    push s1
    times SOME push rax
    mov s1, 1
    sub rsp, 8 * SOME
    mov s1, [rbp - W]
    leave
    ret
%endif
