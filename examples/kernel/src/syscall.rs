//! The way into ring 3, and the way back through `syscall`.

use core::mem::offset_of;

use crate::segments::{KERNEL_CODE, KERNEL_DATA, TASK_STATE, TaskState};
use crate::{cpu, user};

const SEGMENTS_MSR: u32 = 0xC000_0081;
const ENTRY_MSR: u32 = 0xC000_0082;
const FLAG_MASK_MSR: u32 = 0xC000_0084;
const KERNEL_GS_MSR: u32 = 0xC000_0102;

pub unsafe fn install() {
    // SAFETY: boot.rs has enabled `syscall`, and the segments are in the order that it needs.
    unsafe {
        cpu::write_msr(SEGMENTS_MSR, u64::from(KERNEL_DATA | 3) << 48 | u64::from(KERNEL_CODE) << 32);
        cpu::write_msr(ENTRY_MSR, entry as *const () as u64);
        cpu::write_msr(FLAG_MASK_MSR, u32::MAX.into());
        cpu::write_msr(KERNEL_GS_MSR, &raw const TASK_STATE as u64);
    }
}

rasm::x86_fn! {
    /// Jumps to ring 3, with interrupts off.
    pub unsafe extern "C" fn leave_for(code: u64, stack: u64) -> ! {
        mov rcx, code
        xor r11d, r11d      // the flags
        mov rsp, stack
        o64 sysret
    }

    /// `syscall` comes here on the program's stack, with its `rip` in `rcx` and its flags in `r11`. The program
    /// passes and keeps registers as for a C function.
    unsafe extern "C" fn entry() -> ! {
        swapgs
        mov [gs:const(offset_of!(TaskState, user_stack))], rsp
        mov rsp, [gs:const(offset_of!(TaskState, kernel_stack))]
        push rcx
        push r11
        call sym(user::serve)
        pop r11
        pop rcx
        mov rsp, [gs:const(offset_of!(TaskState, user_stack))]
        swapgs
        o64 sysret
    }
}
