//! A UEFI program. It prints, has the firmware call it back, and turns the machine off.

#![no_std]
#![no_main]

mod firmware;

use firmware::{Event, System};

const SIGNALS: u32 = 3;

rasm::x86_global! {
    %define text(string) __?utf16?__(string), 13, 10, 0

    // The firmware calls this with a handle for the program, and its own table.
    global efi_main:function
    efi_main:
        mov rcx, rdx
        lea rdx, [messages]
        jmp sym(main)

    // The firmware loads the program where it likes, and corrects these addresses.
    section .rodata align=8
    messages: dq greeting, report, report.digit
    greeting: dw text("Hello from UEFI!")

    section .data
    report: dw __?utf16?__("The firmware called back ")
    .digit: dw text("? times.")
}

#[repr(C)]
struct Messages {
    greeting: *const u16,
    report: *const u16,
    digit: *mut u16,
}

rasm::x86_fn! {
    unsafe extern "efiapi" fn count_call(_event: *mut Event, calls: *mut u32) {
        inc dword [calls]
        ret
    }
}

extern "efiapi" fn main(system: &System, messages: &Messages) -> ! {
    let (mut event, mut calls) = (core::ptr::null_mut(), 0);
    // SAFETY: the texts end in zeros, and the firmware calls back before `signal_event` returns.
    unsafe {
        assert_eq!(firmware::print(system, messages.greeting), 0);
        assert_eq!(firmware::create_event(system, &mut event, count_call, &raw mut calls), 0);
        for _ in 0..SIGNALS {
            assert_eq!(firmware::signal_event(system, event), 0);
        }
        *messages.digit = u16::from(b'0') + calls as u16;
        firmware::print(system, messages.report);
        firmware::shut_down(system)
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
