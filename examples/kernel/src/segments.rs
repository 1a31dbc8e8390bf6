//! The global descriptor table, and the task state that names the stack for traps from ring 3.

use crate::tasks::Stack;

// `syscall` and `sysret` need the segments in this order.
pub const KERNEL_CODE: u16 = 0x08;
pub const KERNEL_DATA: u16 = 0x10;
const TASK_STATE_SELECTOR: u16 = 0x28;

pub static mut GDT: [u64; 7] = [
    0,
    0x0020_9A00_0000_0000, // 64-bit code, ring 0
    0x0000_9200_0000_0000, // data, ring 0
    0x0000_F200_0000_0000, // data, ring 3
    0x0020_FA00_0000_0000, // 64-bit code, ring 3
    0,                     // the task state, which takes two entries
    0,
];
pub const GDT_LIMIT: usize = size_of::<[u64; 7]>() - 1;

#[repr(C, packed)]
pub struct TaskState {
    reserved: u32,
    pub kernel_stack: *mut Stack,
    /// The processor takes this for the stack of ring 1, which nothing enters. `syscall` keeps ring 3's here.
    pub user_stack: u64,
    unused: [u8; 82],
    port_bitmap: u16,
}

static mut TRAP_STACK: Stack = Stack::EMPTY;

pub static mut TASK_STATE: TaskState = TaskState {
    reserved: 0,
    kernel_stack: Stack::top(&raw mut TRAP_STACK),
    user_stack: 0,
    unused: [0; 82],
    port_bitmap: size_of::<TaskState>() as u16,
};

rasm::x86_fn! {
    pub unsafe extern "C" fn install_task_state() {
        // A descriptor holds its address in pieces, which no relocation can fill in.
        %define descriptor sym(GDT) + const(TASK_STATE_SELECTOR)
        lea rax, [sym(TASK_STATE)]
        mov word [descriptor], const(size_of::<TaskState>()) - 1
        mov [descriptor + 2], eax
        mov word [descriptor + 5], 0x89     // present, and a task state
        shr rax, 24
        mov [descriptor + 7], al
        shr rax, 8
        mov [descriptor + 8], eax

        mov ax, const(TASK_STATE_SELECTOR)
        ltr ax
        ret
    }
}
