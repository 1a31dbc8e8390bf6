//! QEMU's debug console and its exit port.

use core::arch::asm;
use core::fmt;

const CONSOLE_PORT: u16 = 0xE9;
const EXIT_PORT: u16 = 0xF4;

macro_rules! println {
    ($($arguments:tt)*) => {{
        use core::fmt::Write;
        let _ = writeln!($crate::console::Console, $($arguments)*);
    }};
}

pub struct Console;

impl fmt::Write for Console {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().for_each(|byte| write_port(CONSOLE_PORT, byte));
        Ok(())
    }
}

/// Ends QEMU with the status `2 * code + 1`, or halts a real machine.
pub fn exit(code: u8) -> ! {
    write_port(EXIT_PORT, code);
    loop {
        // SAFETY: halting changes nothing.
        unsafe { asm!("hlt") };
    }
}

fn write_port(port: u16, byte: u8) {
    // SAFETY: neither of this module's ports touches memory.
    unsafe { asm!("out dx, al", in("dx") port, in("al") byte) };
}
