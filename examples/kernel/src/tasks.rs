//! A context switch. The assembly has no offset of its own, so Rust may lay `Context` out as it likes.

use core::mem::offset_of;

const STACK_SIZE: usize = 16 << 10;

#[repr(C, align(16))]
pub struct Stack([u8; STACK_SIZE]);

impl Stack {
    pub const EMPTY: Stack = Stack([0; STACK_SIZE]);

    pub const fn top(stack: *mut Stack) -> *mut Stack {
        stack.wrapping_add(1)
    }
}

/// What a function expects to find unchanged after a call, and where it goes on.
pub struct Context {
    rbx: u64,
    rbp: u64,
    r12: u64,
    r13: u64,
    r14: u64,
    r15: u64,
    rsp: u64,
    rip: u64,
}

impl Context {
    pub const EMPTY: Context = Context { rbx: 0, rbp: 0, r12: 0, r13: 0, r14: 0, r15: 0, rsp: 0, rip: 0 };

    /// A context that enters `body` as if it had been called.
    pub fn new(stack: *mut Stack, body: extern "C" fn() -> !) -> Context {
        Context { rsp: Stack::top(stack) as u64 - 8, rip: body as usize as u64, ..Context::EMPTY }
    }
}

macro_rules! define_switch {
    ($($register:ident),*) => {
        rasm::x86_fn! {
            /// Goes on in `new`, and returns when something switches to `old`.
            pub unsafe extern "C" fn switch(old: *mut Context, new: *const Context) {
                pop qword [old + const(offset_of!(Context, rip))]
                $(
                    mov [old + const(offset_of!(Context, $register))], $register;
                    mov $register, [new + const(offset_of!(Context, $register))];
                )*
                jmp [new + const(offset_of!(Context, rip))]
            }
        }
    };
}

define_switch!(rbx, rbp, r12, r13, r14, r15, rsp);

/// Switches between the caller and a new task, each of which keeps a count in its own registers or stack.
pub unsafe fn take_turns() {
    static mut KERNEL: Context = Context::EMPTY;
    static mut TASK: Context = Context::EMPTY;
    static mut STACK: Stack = Stack::EMPTY;

    extern "C" fn task() -> ! {
        let mut count = 0;
        loop {
            count += 1;
            println!("tasks: the task is at {count}");
            // SAFETY: the kernel waits in `switch`.
            unsafe { switch(&raw mut TASK, &raw const KERNEL) };
        }
    }

    // SAFETY: nothing else uses the contexts or the stack.
    unsafe { TASK = Context::new(&raw mut STACK, task) };
    for count in [10, 20, 30] {
        // SAFETY: the task is new, or waits in `switch`.
        unsafe { switch(&raw mut KERNEL, &raw const TASK) };
        println!("tasks: the kernel is at {count}");
    }
}
