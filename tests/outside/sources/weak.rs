//! Defaults that a program may replace.

const SKIPPED: usize = 8;

rasm::x86_global! {
    global handler:function weak, value:data weak, kept:function weak, ways
    times const(SKIPPED) int3
    handler: mov eax, 1; ret
    kept: mov eax, 3; ret
    plain: jmp handler
    by_stub: jmp near handler wrt ..plt
    by_table: jmp [handler wrt ..got]
    by_address: mov rax, [address]; mov eax, [rax]; ret

    section .data align=8
    value: dq 0, 1
    address: dq value + const(SKIPPED) wrt ..sym
    ways: dq plain, by_stub, by_table, by_address, handler wrt ..sym, kept wrt ..sym
}
