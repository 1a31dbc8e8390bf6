//! The interrupt descriptor table, and the handler that all 256 stubs call.

use core::arch::asm;

use crate::frame::Frame;

const INVALID_OPCODE: u64 = 6;
const GENERAL_PROTECTION: u64 = 13;
const FIRST_FREE_VECTOR: u64 = 32;
const CODE_SELECTOR: u128 = 8;
const INTERRUPT_GATE: u128 = 0x8E;

unsafe extern "C" {
    safe static interrupt_stubs: [u64; 256];
}

static mut TABLE: [u128; 256] = [0; 256];

#[repr(C, packed)]
struct TablePointer {
    limit: u16,
    base: *const [u128; 256],
}

fn gate(stub: u64) -> u128 {
    let stub = u128::from(stub);
    (stub & 0xFFFF) | CODE_SELECTOR << 16 | INTERRUPT_GATE << 40 | (stub >> 16) << 48
}

pub fn install() {
    let pointer = TablePointer { limit: size_of::<[u128; 256]>() as u16 - 1, base: &raw const TABLE };
    // SAFETY: one processor runs, with interrupts off, and the table is static.
    unsafe {
        TABLE = interrupt_stubs.map(gate);
        asm!("lidt [{}]", in(reg) &pointer);
    }
}

#[unsafe(no_mangle)]
extern "sysv64" fn handle_interrupt(frame: &mut Frame) {
    match frame.vector {
        INVALID_OPCODE | GENERAL_PROTECTION => {
            println!("exception {} with error code {:#x}", frame.vector, frame.error_code);
            // Both of the instructions with which `kernel_main` faults take two bytes.
            frame.rip += 2;
        }
        FIRST_FREE_VECTOR.. => frame.rax += frame.vector,
        vector => panic!("exception {vector} at {:#x}", frame.rip),
    }
}
