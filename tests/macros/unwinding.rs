//! Panics cross the functions of `x86_fn!` and `x86_global!`, with the caller's registers intact.

use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};

use rasm::{x86_fn, x86_global};

type Callback = extern "sysv64-unwind" fn();
type Caller = unsafe extern "sysv64-unwind" fn(Callback);

const NONE: usize = 0;
const SOME: usize = 3;

x86_fn! {
    %macro spoil_and_call 0
        mov ebx, 1; mov r12d, 2; mov r15d, 3
        call rdi
    %endmacro

    unsafe extern "sysv64-unwind" fn pushes(callback: Callback) {
        push rbx; push r12; push r15
        spoil_and_call
        pop r15; pop r12; pop rbx
        ret
    }

    unsafe extern "sysv64-unwind" fn realigned(callback: Callback) {
        push rbx; push r12; push r15
        mov rax, rsp
        and rsp, -64
        sub rsp, 64
        mov [rsp + 8], rax
        call .helper
        mov rsp, [rsp + 8]
        pop r15; pop r12; pop rbx
        ret
    .helper:
        push rax
        spoil_and_call
        pop rax
        ret
    }

    unsafe extern "sysv64-unwind" fn sized<const SIZE: usize, const COUNT: usize>(callback: Callback) {
        push rbp
        mov rbp, rsp
        push rbx; push r12; push r15; push rax
        sub rsp, const(SIZE)
        times const(COUNT) nop
        times const(COUNT) push rax
        and rsp, -16
        spoil_and_call
        lea rsp, [rbp - 24]
        pop r15; pop r12; pop rbx; pop rbp
        ret
    }

    unsafe extern "sysv64-unwind" fn never_returns(callback: Callback) -> ! {
        push rbx; push r12; push r15
        spoil_and_call
    }
}

x86_global! {
    times const(SOME) int3
    global rasm_test_calls_back
    rasm_test_calls_back:
        push rbx
        times const(NONE) mov ebx, 1
        mov ebx, 2
        times const(SOME) add ebx, 1
        call rdi
        pop rbx
        ret
}

unsafe extern "sysv64-unwind" {
    fn rasm_test_calls_back(callback: Callback);
}

extern "sysv64-unwind" fn panics() {
    std::panic::resume_unwind(Box::new("from the callback"));
}

struct AddsOnDrop<'a>(&'a AtomicU64, u64);

impl Drop for AddsOnDrop<'_> {
    fn drop(&mut self) {
        self.0.fetch_add(self.1, Ordering::Relaxed);
    }
}

#[test]
fn a_panic_crosses_each_kind_of_frame_and_runs_the_destructors_behind_it() {
    // SAFETY: it follows its signature.
    unsafe extern "sysv64-unwind" fn diverges(callback: Callback) {
        unsafe { never_returns(callback) }
    }
    let callers: [Caller; 6] =
        [pushes, realigned, sized::<0, NONE>, sized::<4096, SOME>, diverges, rasm_test_calls_back];
    for caller in callers {
        let sum = AtomicU64::new(0);
        let caught = catch_unwind(AssertUnwindSafe(|| {
            let _guards = [1, 20, 300].map(|amount| AddsOnDrop(&sum, black_box(amount)));
            // SAFETY: each function follows its signature.
            unsafe { caller(panics) }
        }));
        assert_eq!((caught.unwrap_err().downcast_ref(), sum.into_inner()), (Some(&"from the callback"), 321));
    }
}
