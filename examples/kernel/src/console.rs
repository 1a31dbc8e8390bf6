//! QEMU's debug console and its exit port.

use core::fmt;

use crate::cpu;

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
        // SAFETY: the console touches no memory.
        text.bytes().for_each(|byte| unsafe { cpu::write_port(CONSOLE_PORT, byte) });
        Ok(())
    }
}

/// Ends QEMU with the status `2 * code + 1`, or halts a real machine.
pub fn exit(code: u8) -> ! {
    // SAFETY: neither touches memory.
    unsafe {
        cpu::write_port(EXIT_PORT, code);
        cpu::halt()
    }
}
