//! A multiboot kernel. `asm/boot.asm` enters long mode and calls [`kernel_main`], which tries out the interrupts.

#![no_std]
#![no_main]

#[macro_use]
mod console;
mod frame;
mod interrupts;

use core::arch::asm;

#[unsafe(no_mangle)]
extern "sysv64" fn kernel_main(magic: u32) -> ! {
    println!("long mode, entered with the magic number {magic:#x}");
    interrupts::install();

    let mut sum = 0_u64;
    // SAFETY: the handler steps over each fault, and changes only `rax`.
    unsafe {
        asm!("ud2");
        asm!("mov ds, eax", in("eax") 0x1230);
        asm!(".set vector, 32", ".rept 224", "int vector", ".set vector, vector + 1", ".endr", inout("rax") sum);
    }
    println!("the vectors from 32 to 255 add up to {sum}");
    console::exit(0x10)
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    println!("{info}");
    console::exit(1)
}
