//! Links a trampoline to 0x8000, as a kernel does before it wakes another core.

use rasm::{Code, LinkError, include_x86};

const PAGE_TABLE: u32 = 0x1000;
const BASE: u64 = 0x8000;
const KERNEL_ENTRY: u64 = 0xFFFF_FFFF_8010_0000;

static TRAMPOLINE: Code = include_x86!("examples/asm/trampoline.asm", PAGE_TABLE = const PAGE_TABLE);

fn main() -> Result<(), LinkError> {
    println!("{TRAMPOLINE}");

    let mut page = [0; 4096];
    let length = TRAMPOLINE.link_into(&mut page, BASE, |name| (name == "kernel_entry").then_some(KERNEL_ENTRY))?;
    println!("linked to {BASE:#x}:");
    for (row, address) in page[..length].chunks(16).zip((BASE..).step_by(16)) {
        println!("  {address:04x}  {row:02x?}");
    }
    Ok(())
}
