//! Code that `load` put on executable pages.

use std::sync::atomic::{AtomicU32, Ordering};

use rasm::{Code, LinkError, LoadError, Loaded, x86};

pub fn call(loaded: &Loaded, argument: u64) -> u64 {
    // SAFETY: each `entry` of these tests has this signature.
    let entry: extern "sysv64" fn(u64) -> u64 = unsafe { loaded.function("entry") }.unwrap();
    entry(argument)
}

fn load(code: Code) -> Loaded {
    code.load(|_| None).unwrap()
}

#[test]
fn each_load_has_its_own_variables() {
    let code = x86! {
        entry: mov rax, [step]; add [total], rax; inc qword [calls]; mov rax, [total]; ret
        section .rodata; step: dq 10
        section .data; total: dq 100
        section .bss align=8; calls: resq 1
    };
    let (first, second) = (load(code), load(code));
    assert_eq!([call(&first, 0), call(&first, 0), call(&second, 0)], [110, 120, 110]);
    // SAFETY: the label is that of an aligned quadword.
    assert_eq!(unsafe { first.address("calls").unwrap().cast::<u64>().read() }, 2);
}

#[test]
fn only_code_is_an_entry_point() {
    let loaded = load(x86! { entry: ret; section .rodata; data: db 0 });
    // SAFETY: no function is called.
    let found =
        ["entry", "data", "missing"].map(|label| unsafe { loaded.function::<extern "C" fn()>(label) }.is_some());
    assert_eq!(found, [true, false, false]);
    assert_eq!(loaded.address("entry"), Some(loaded.start().cast_mut()));
}

#[test]
fn branches_reach_targets_more_than_2_gib_away() {
    extern "sysv64" fn double(value: u64) -> u64 {
        value * 2
    }
    // The absolute address keeps this code in the lowest 2 GiB, and the other code lies wherever the system likes.
    let far = load(x86! { entry: lea rax, [rdi + 1]; ret });
    let code = x86! {
        extern increment
        entry:
            push entry
            call increment; mov rdi, rax
            call sym(double); mov rdi, rax
            pop rax
            cmp rdi, 2; je increment
            jmp sym(double)
    };
    let near = code.load(|_| Some(far.start() as u64)).unwrap();
    if cfg!(target_os = "linux") {
        assert!(near.start().addr().abs_diff(far.start().addr()) > 1 << 31);
    }
    assert_eq!([call(&near, 0), call(&near, 4)], [3, 20]);
}

#[test]
fn pages_are_placed_within_reach_of_a_static() {
    static COUNTER: AtomicU32 = AtomicU32::new(0);
    let code = x86! { entry: lock add dword [sym(COUNTER)], 2; ret };
    let all: Vec<Loaded> = (0..1000).map(|_| load(code)).collect();
    all.iter().for_each(|loaded| _ = call(loaded, 0));
    assert_eq!(COUNTER.load(Ordering::Relaxed), 2000);
}

#[test]
fn a_jump_table_holds_absolute_addresses() {
    let loaded = load(x86! {
        entry: lea rax, [table]; jmp [rax + rdi*8]
        .zero: mov eax, 10; ret
        .one: mov eax, 11; ret
        section .rodata; table: dq entry.zero, entry.one
    });
    assert_eq!([call(&loaded, 0), call(&loaded, 1)], [10, 11]);
}

#[test]
fn an_alignment_may_exceed_a_page() {
    let loaded = load(x86! { ret; section .bss align=0x100000; block: resb 1 });
    assert_eq!(loaded.address("block").unwrap().addr() % 0x10_0000, 0);
}

#[test]
fn what_cannot_be_linked_is_not_loaded() {
    let error = |code: Code| code.load(|name| (name == "distant").then_some(1 << 62)).unwrap_err();
    let unknown = error(x86! { extern missing; call missing });
    assert!(matches!(unknown, LoadError::Link(LinkError::UnknownSymbol { symbol, .. }) if symbol == "missing"));
    let distant = error(x86! { extern distant; mov eax, [distant] });
    assert!(matches!(distant, LoadError::Link(LinkError::Overflow { symbol, .. }) if symbol == "distant"));
    assert!(matches!(error(x86! { org 0x1000; ret }), LoadError::Link(LinkError::FixedOrigin { origin: 0x1000, .. })));
    assert_eq!(error(x86! { section .bss align=1<<62; resb 1 }), LoadError::OutOfMemory);
}
