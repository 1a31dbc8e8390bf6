//! Starts a second processor. It wakes in real mode, so its first code is copied to a page below 1 MiB.

use core::hint::spin_loop;
use core::sync::atomic::{AtomicBool, Ordering};

use rasm::{Code, x86};

use crate::cpu::{self, CR0_PAGING, CR0_PROTECTED, CR4_PAE, EFER, EFER_LONG_MODE};
use crate::paging::{self, KERNEL_BASE, LEVEL4, PAGE_SIZE};
use crate::segments::{GDT, GDT_LIMIT, KERNEL_CODE};
use crate::tasks::Stack;

const TRAMPOLINE_ADDRESS: u64 = 0x8000;

// The local APIC's registers, and two of its commands.
const APIC_ID: u64 = 0xFEE0_0020;
const APIC_COMMAND: u64 = 0xFEE0_0300;
const APIC_DESTINATION: u64 = 0xFEE0_0310;
const INIT: u32 = 0x4500;
const START_UP: u32 = 0x4600;

static mut STACK: Stack = Stack::EMPTY;
static HAS_STARTED: AtomicBool = AtomicBool::new(false);

/// Goes from real mode straight to long mode. `x86!` makes it data, which can be linked to any address.
static TRAMPOLINE: Code = x86! {
    bits 16
        cli
        xor ax, ax
        mov ds, ax
        o32 lgdt [gdt_pointer]

        mov eax, sym(LEVEL4) - const(KERNEL_BASE)
        mov cr3, eax
        mov eax, const(CR4_PAE)
        mov cr4, eax
        mov ecx, const(EFER)
        rdmsr
        or eax, const(EFER_LONG_MODE)
        wrmsr
        mov eax, const(CR0_PAGING) | const(CR0_PROTECTED)
        mov cr0, eax
        jmp const(KERNEL_CODE):long_mode

    bits 64
    long_mode:
        mov rsp, sym(STACK) + const(size_of::<Stack>())
        mov rax, sym(second_main)
        call rax

    gdt_pointer:
        dw const(GDT_LIMIT)
        dd sym(GDT) - const(KERNEL_BASE)
};

pub unsafe fn start_second_processor() {
    println!("smp: processor {} starts processor 1", processor());
    // SAFETY: neither the firmware nor the kernel uses this page.
    let page = unsafe { &mut *paging::through_window::<[u8; PAGE_SIZE]>(TRAMPOLINE_ADDRESS) };
    TRAMPOLINE.link_into(page, TRAMPOLINE_ADDRESS, |_| None).unwrap();

    // A real machine needs a pause after each command, and its tables say which processors there are.
    for command in [INIT, START_UP | (TRAMPOLINE_ADDRESS / PAGE_SIZE as u64) as u32] {
        // SAFETY: the command reaches only the second processor, whose code is in place.
        unsafe {
            paging::through_window::<u32>(APIC_DESTINATION).write_volatile(1 << 24);
            paging::through_window::<u32>(APIC_COMMAND).write_volatile(command);
        }
    }
    while !HAS_STARTED.load(Ordering::Acquire) {
        spin_loop();
    }
}

extern "C" fn second_main() -> ! {
    let id = processor();
    assert!(((&raw const STACK).addr()..Stack::top(&raw mut STACK).addr()).contains(&(&raw const id).addr()));
    println!("smp: processor {id} is in long mode, on a stack of its own");
    HAS_STARTED.store(true, Ordering::Release);
    // SAFETY: nothing else waits for this processor.
    unsafe { cpu::halt() }
}

fn processor() -> u32 {
    // SAFETY: each processor sees its own APIC at this address.
    unsafe { paging::through_window::<u32>(APIC_ID).read_volatile() >> 24 }
}
