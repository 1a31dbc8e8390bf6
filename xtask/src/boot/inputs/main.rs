#![no_std]
#![no_main]

use core::arch::asm;
use core::fmt::{self, Write};

struct Console;

impl Write for Console {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().for_each(|byte| write_port(0xE9, byte));
        Ok(())
    }
}

fn write_port(port: u16, byte: u8) {
    // SAFETY: neither QEMU's console nor its exit port touches memory.
    unsafe { asm!("out dx, al", in("dx") port, in("al") byte) };
}

fn exit(code: u8) -> ! {
    loop {
        write_port(0xF4, code);
    }
}

#[unsafe(no_mangle)]
extern "sysv64" fn kernel_main(magic: u32) -> ! {
    let _ = writeln!(Console, "long mode, entered with the magic number {magic:#x}");
    exit(0x10)
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    exit(1)
}
