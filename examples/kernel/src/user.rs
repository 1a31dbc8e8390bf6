//! A program for ring 3, and the two system calls that it makes.

use rasm::{Code, x86};

use crate::paging::{self, KERNEL_BASE, PAGE_SIZE, Page};
use crate::syscall;
use crate::tasks::{self, Context, Stack};

const WRITE: u32 = 1;
const EXIT: u32 = 2;

/// The program has one page. Its code is at the bottom, and its stack at the top.
const ADDRESS: u64 = 0x40_0000;

const PROGRAM: Code = x86! {
    org const(ADDRESS)
        mov eax, cs
        and al, 3
        add [greeting.ring], al
        mov edi, const(WRITE)
        mov esi, greeting
        mov edx, greeting.end - greeting
        syscall

        push rax
        mov rax, const(KERNEL_BASE)
        mov al, [rax]               // a page fault, since this is the kernel's
        pop rsi

        mov edi, const(EXIT)
        add esi, 42 - (greeting.end - greeting)
        syscall

    greeting: db "hello from ring "
    .ring: db "0"
    .end:
        times const(PAGE_SIZE) - ($ - $$) db 0
};

static mut PAGE: Page<[u8; PAGE_SIZE]> = Page(PROGRAM.to_array());
static mut KERNEL: Context = Context::EMPTY;

/// Runs the program as a task, until it exits.
pub unsafe fn run() {
    static mut STACK: Stack = Stack::EMPTY;

    extern "C" fn start() -> ! {
        // SAFETY: the page is mapped, and traps and system calls have their handlers.
        unsafe { syscall::leave_for(ADDRESS, ADDRESS + PAGE_SIZE as u64) }
    }

    // SAFETY: nothing else uses the page, the stack or the context.
    unsafe {
        paging::map_for_user(ADDRESS, &raw mut PAGE);
        tasks::switch(&raw mut KERNEL, &Context::new(&raw mut STACK, start));
    }
}

pub extern "C" fn serve(call: u32, first: u64, second: usize) -> usize {
    match call {
        WRITE => {
            // SAFETY: the program, which alone changes its page, waits in `syscall`.
            let page = unsafe { PAGE.0 };
            let text = page.get(first.wrapping_sub(ADDRESS) as usize..).and_then(|rest| rest.get(..second));
            let Some(text) = text else { return 0 };
            println!("user: {}", text.escape_ascii());
            text.len()
        }
        EXIT => {
            println!("user: exited with {first}");
            let mut finished = Context::EMPTY;
            // SAFETY: the kernel waits in `run`.
            unsafe { tasks::switch(&raw mut finished, &raw const KERNEL) };
            unreachable!("nothing switches to a program that has exited")
        }
        _ => 0,
    }
}
