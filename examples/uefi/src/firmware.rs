//! The parts of the firmware's tables that this program uses, and calls through them.

use core::ffi::c_void;
use core::mem::offset_of;

/// Only the firmware knows what is in one.
pub type Event = c_void;

const NOTIFY_SIGNAL: u32 = 0x200;
const CALLBACK_PRIORITY: usize = 8;
const SHUT_DOWN: u32 = 2;

#[repr(C)]
pub struct System {
    _before_console: [usize; 8],
    console: *const Console,
    _errors: [usize; 2],
    runtime: *const RuntimeServices,
    boot: *const BootServices,
}

#[repr(C)]
struct Console {
    _reset: usize,
    output_string: usize,
}

#[repr(C)]
struct RuntimeServices {
    _before_reset: [usize; 13],
    reset_system: usize,
}

#[repr(C)]
struct BootServices {
    _before_events: [usize; 10],
    create_event: usize,
    _timers: [usize; 2],
    signal_event: usize,
}

// Under `efiapi`, the names of the first four parameters stand for `rcx`, `rdx`, `r8` and `r9`. Each function
// returns the firmware's status, which is 0 for success.
rasm::x86_fn! {
    /// `text` ends in a zero.
    pub unsafe extern "efiapi" fn print(system: &System, text: *const u16) -> usize {
        mov rcx, [system + const(offset_of!(System, console))]
        mov rdx, text
        jmp [rcx + const(offset_of!(Console, output_string))]
    }

    pub unsafe extern "efiapi" fn create_event(
        system: &System,
        event: &mut *mut Event,
        notify: unsafe extern "efiapi" fn(*mut Event, *mut u32),
        context: *mut u32,
    ) -> usize {
        mov rax, [system + const(offset_of!(System, boot))]
        push event          // the fifth argument, above the room for the first four
        sub rsp, 32
        mov ecx, const(NOTIFY_SIGNAL)
        mov edx, const(CALLBACK_PRIORITY)
        mov r8, notify
        mov r9, context
        call [rax + const(offset_of!(BootServices, create_event))]
        add rsp, 40
        ret
    }

    pub unsafe extern "efiapi" fn signal_event(system: &System, event: *mut Event) -> usize {
        mov rax, [system + const(offset_of!(System, boot))]
        mov rcx, event
        jmp [rax + const(offset_of!(BootServices, signal_event))]
    }

    pub unsafe extern "efiapi" fn shut_down(system: &System) -> ! {
        mov rax, [system + const(offset_of!(System, runtime))]
        mov ecx, const(SHUT_DOWN)
        xor edx, edx
        xor r8d, r8d
        xor r9d, r9d
        jmp [rax + const(offset_of!(RuntimeServices, reset_system))]
    }
}
