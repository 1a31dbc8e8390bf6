//! The task stops at lines 8 and 17.

rasm::x86_fn! {
    unsafe extern "C" fn count() -> u32 {
        mov eax, 1
        times const(3) inc eax
    .again:
        add eax, 10
        ret
    }
}

rasm::x86_global!(
    "global finish:function
     finish:
        mov eax, edi
        ret"
);

unsafe extern "C" {
    fn finish(value: u32) -> u32;
}

fn main() {
    unsafe { finish(count()) };
}
