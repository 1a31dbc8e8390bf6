//! A higher-half kernel. It starts in [`boot`], tries out each of its parts, and ends QEMU.

#![no_std]
#![no_main]

#[macro_use]
mod console;

mod boot;
mod cpu;
mod interrupts;
mod paging;
mod segments;
mod smp;
mod syscall;
mod tasks;
mod user;

extern "C" fn main(magic: u32) -> ! {
    assert!(main as *const () as u64 > paging::KERNEL_BASE);
    println!("boot: entered with the magic number {magic:#x}, now in the top 2 GiB");

    // SAFETY: each of these runs once, in this order, on the first processor.
    unsafe {
        segments::install_task_state();
        interrupts::install();
        interrupts::try_out();
        tasks::take_turns();
        smp::start_second_processor();
        syscall::install();
        user::run();
    }
    console::exit(0x10)
}

#[panic_handler]
fn panic(info: &core::panic::PanicInfo) -> ! {
    println!("{info}");
    console::exit(1)
}
