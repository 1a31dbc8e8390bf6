//! A stub for each of the 256 interrupts, and the handler that they all call.

use core::mem::offset_of;

use crate::segments::KERNEL_CODE;

const VECTORS: usize = 256;
const INVALID_OPCODE: u64 = 6;
const GENERAL_PROTECTION: u64 = 13;
const PAGE_FAULT: u64 = 14;
const FIRST_FREE_VECTOR: u64 = 32;

/// The state of the interrupted code, from the lowest address up.
#[repr(C)]
struct Frame {
    rax: u64,
    /// The other registers that a Rust function may change.
    scratch: [u64; 8],
    vector: u64,
    // The processor pushes the rest. A stub supplies the error code where there is none.
    error_code: u64,
    rip: u64,
    cs: u64,
    rflags: u64,
    rsp: u64,
    ss: u64,
}

// The processor aligns the top of the frame to 16 bytes, and the call counts on the bottom being aligned too.
const _: () = assert!(size_of::<Frame>().is_multiple_of(16));

rasm::x86_global! {
    %define has_error_code(n) (n == 8 || (n >= 10 && n <= 14) || n == 17 || n == 21 || n == 29 || n == 30)

    section .rodata align=8
    global interrupt_stubs:data
    interrupt_stubs:

    %assign vector 0
    %rep 256
        section .rodata
            dq stub%[vector]
        section .text
        stub%[vector]:
            %if !has_error_code(vector)
                push 0
            %endif
            push vector
            jmp dispatch
        %assign vector vector + 1
    %endrep

    dispatch:
        push r11; push r10; push r9; push r8; push rdi; push rsi; push rdx; push rcx; push rax
        mov rdi, rsp
        cld
        call sym(handle)
        pop rax; pop rcx; pop rdx; pop rsi; pop rdi; pop r8; pop r9; pop r10; pop r11
        add rsp, const(offset_of!(Frame, rip) - offset_of!(Frame, vector))
        iretq
}

unsafe extern "C" {
    safe static interrupt_stubs: [u64; VECTORS];
}

static mut GATES: [u128; VECTORS] = [0; VECTORS];

fn gate(stub: u64) -> u128 {
    const PRESENT_INTERRUPT_GATE: u128 = 0x8E;
    let stub = u128::from(stub);
    (stub & 0xFFFF) | u128::from(KERNEL_CODE) << 16 | PRESENT_INTERRUPT_GATE << 40 | (stub >> 16) << 48
}

pub unsafe fn install() {
    // SAFETY: one processor runs, with interrupts off.
    unsafe {
        GATES = interrupt_stubs.map(gate);
        load_gates();
    }
}

extern "C" fn handle(frame: &mut Frame) {
    match frame.vector {
        vector @ (INVALID_OPCODE | GENERAL_PROTECTION | PAGE_FAULT) => {
            println!("interrupts: exception {vector} in ring {}, error code {:#x}", frame.cs & 3, frame.error_code);
            // Each instruction with which this kernel and its program fault takes two bytes.
            frame.rip += 2;
        }
        FIRST_FREE_VECTOR.. => frame.rax += frame.vector,
        vector => panic!("exception {vector} at {:#x}", frame.rip),
    }
}

rasm::x86_fn! {
    unsafe extern "C" fn load_gates() {
        lidt [pointer]
        ret

        section .rodata
        pointer:
            dw const(size_of::<[u128; VECTORS]>()) - 1
            dq sym(GATES)
    }

    /// Raises two exceptions, and then each free vector. Gives what their handlers added up.
    unsafe extern "C" fn raise_all() -> u64 {
        ud2
        mov eax, 0x1230     // no such segment
        mov ds, eax

        xor eax, eax
        %assign vector 32
        %rep 256 - vector
            int vector
            %assign vector vector + 1
        %endrep
        ret
    }
}

pub unsafe fn try_out() {
    // SAFETY: the handler steps over each fault, and changes only `rax`.
    let sum = unsafe { raise_all() };
    println!("interrupts: the vectors from 32 to 255 add up to {sum}");
}
