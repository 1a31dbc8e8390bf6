//! A panic crosses one function of each kind. Prints the backtrace from inside, and what happens after.

use std::backtrace::Backtrace;

// The library links what the build script made.
use scratch as _;

type Callback = extern "C-unwind" fn();

unsafe extern "C-unwind" {
    fn from_global(callback: Callback);
}

rasm::x86_global! {
    global from_global
    from_global:
        push r12
        mov r12d, 1
        call from_file
        pop r12
        ret
    extern from_file
}

rasm::x86_fn! {
    unsafe extern "C-unwind" fn from_macro(callback: Callback) {
        sub rsp, 24
        mov [rsp + 8], rbp
        xor ebp, ebp
    .inner_label:
        call sym(from_global)
        mov rbp, [rsp + 8]
        add rsp, 24
        ret
    }
}

#[unsafe(no_mangle)]
extern "C-unwind" fn innermost() {
    println!("{}", Backtrace::force_capture());
    std::panic::resume_unwind(Box::new(()));
}

struct Guard;

impl Drop for Guard {
    fn drop(&mut self) {
        println!("dropped");
    }
}

fn outermost() {
    let _guard = Guard;
    unsafe { from_macro(innermost) };
}

fn main() {
    if std::panic::catch_unwind(outermost).is_err() {
        println!("caught");
    }
}
