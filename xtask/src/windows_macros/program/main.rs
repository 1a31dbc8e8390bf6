//! The Windows program that the task builds and runs.

#![no_std]
#![no_main]

extern crate alloc;

mod portable;
mod runtime;

use core::sync::atomic::{AtomicU64, Ordering};

use rasm::{x86, x86_fn};

const PAGE_NOACCESS: u32 = 0x01;
const PAGE_READONLY: u32 = 0x02;
const PAGE_READWRITE: u32 = 0x04;
const PAGE_EXECUTE_READ: u32 = 0x20;

#[link(name = "kernel32", kind = "raw-dylib")]
unsafe extern "system" {
    fn VirtualQuery(address: *const u8, information: &mut [u64; 6], size: usize) -> usize;
}

static CALLS: AtomicU64 = AtomicU64::new(0);

extern "win64" fn double(value: u64) -> u64 {
    value * 2
}

x86_fn! {
    /// Prints twice the sum of 1, 20 and `value` through the C library, and gives how often it has run.
    unsafe extern "win64" fn report(value: u64) -> u64 {
        extern printf
        sub rsp, 40
        lock inc qword [sym(CALLS)]
        inc qword [runs]
        add [total], rcx
        mov rcx, [total]
        add rcx, const(2 * 10)
        call sym(double)
        mov rdx, rax
        mov rcx, [format_address]
        call printf
        mov rax, [runs]
        add rsp, 40
        ret

        section .rodata align=8
        format_address: dq format
        format: db c"x86_fn! works: %d\n"
        section .data; total: dq 1
        section .bss; runs: resq 1
    }
}

fn protection(address: *const u8) -> u32 {
    let mut information = [0; 6];
    assert_ne!(unsafe { VirtualQuery(address, &mut information, size_of::<[u64; 6]>()) }, 0);
    (information[4] >> 32) as u32
}

fn main() {
    assert_eq!(unsafe { report(0) }, 1);

    let far_code = x86! { entry: lea rax, [rcx + 1]; ret }.load(|_| None).unwrap();
    let code = x86! {
        extern increment
        entry:
            sub rsp, 40
            lock inc qword [sym(CALLS)]
            add rcx, [constant]
            call sym(double)
            mov [variable], rax
            mov rcx, rax
            add rsp, 40
            jmp increment
        section .rodata; constant: dq 10
        section .data; variable: dq 0
    };
    let loaded = code.load(|_| Some(far_code.start() as u64)).unwrap();
    assert!(loaded.start().addr().abs_diff(far_code.start().addr()) > 1 << 31, "the jump needs no stub");
    let entry: extern "win64" fn(u64) -> u64 = unsafe { loaded.function("entry") }.unwrap();
    assert_eq!((entry(5), CALLS.load(Ordering::Relaxed)), (31, 2));

    let pages = ["entry", "constant", "variable"].map(|label| loaded.address(label).unwrap().cast_const());
    assert_eq!(pages.map(protection), [PAGE_EXECUTE_READ, PAGE_READONLY, PAGE_READWRITE]);
    drop(loaded);
    assert_eq!(pages.map(protection), [PAGE_NOACCESS; 3]);
    runtime::print("load works");
    runtime::print(&portable::report());
}
