//! The page tables. Rust constants decide how many there are, and 32-bit code fills them in.

use crate::cpu;

pub const PAGE_SIZE: usize = 4096;
/// Where the kernel sees the first GiB of memory, and with it itself.
pub const KERNEL_BASE: u64 = 0xFFFF_FFFF_8000_0000;
/// Where it sees the first `WINDOW_GIB` of memory, which hold the devices.
const WINDOW: u64 = 0xFFFF_8000_0000_0000;
const WINDOW_GIB: usize = 4;

const ENTRIES: usize = 512;
const PRESENT: u64 = 1 << 0;
const WRITABLE: u64 = 1 << 1;
const USER: u64 = 1 << 2;
const LARGE: u64 = 1 << 7;

#[repr(C, align(4096))]
pub struct Page<T>(pub T);

type Table = Page<[u64; ENTRIES]>;

/// The entry that translates `address` in a table of this level.
const fn index(address: u64, level: usize) -> usize {
    (address >> (3 + 9 * level)) as usize % ENTRIES
}

rasm::x86_global! {
    %define physical(address) (address - const(KERNEL_BASE))
    %define DOWN (const(PRESENT) | const(WRITABLE))

    // fill table, entries, first value, step
    %macro fill 4
        mov edi, physical(%1)
        mov ecx, %2
        mov eax, %3
    %%next:
        stosd
        add edi, 4
        add eax, %4
        loop %%next
    %endmacro

    global fill_page_tables:function, level4:data const(size_of::<Table>())

    bits 32
    fill_page_tables:
        fill level2, const(WINDOW_GIB * ENTRIES), DOWN | const(LARGE), const(ENTRIES * PAGE_SIZE)
        fill window, const(WINDOW_GIB), physical(level2) + DOWN, const(PAGE_SIZE)
        mov dword [physical(kernel) + 8 * const(index(KERNEL_BASE, 3))], physical(level2) + DOWN
        mov dword [physical(level4) + 8 * const(index(KERNEL_BASE, 4))], physical(kernel) + DOWN
        mov dword [physical(level4) + 8 * const(index(WINDOW, 4))], physical(window) + DOWN
        // A processor that turns paging on is still running at a low address.
        mov dword [physical(level4)], physical(window) + DOWN
        ret

    section .bss
    alignb const(PAGE_SIZE)
    level4: resq const(ENTRIES)
    window: resq const(ENTRIES)
    kernel: resq const(ENTRIES)
    level2: resq const(ENTRIES) * const(WINDOW_GIB)
}

unsafe extern "C" {
    #[link_name = "level4"]
    pub static mut LEVEL4: Table;
}

pub fn through_window<T>(physical: u64) -> *mut T {
    (WINDOW + physical) as *mut T
}

/// Replaces the lower half with one page at `address`, which ring 3 may use. No processor can start after this.
pub unsafe fn map_for_user(address: u64, page: *mut Page<[u8; PAGE_SIZE]>) {
    static mut TABLES: [Table; 3] = [const { Page([0; ENTRIES]) }; 3];

    let entry = |target: u64| (target - KERNEL_BASE) | PRESENT | WRITABLE | USER;
    let mut below = page as u64;
    // SAFETY: the kernel itself uses only the higher half.
    unsafe {
        for (level, table) in (1..).zip([&raw mut TABLES[0], &raw mut TABLES[1], &raw mut TABLES[2], &raw mut LEVEL4]) {
            (*table).0[index(address, level)] = entry(below);
            below = table as u64;
        }
        cpu::forget_translations();
    }
}
