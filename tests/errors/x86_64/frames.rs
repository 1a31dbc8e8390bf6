#![deny(warnings)]

rasm::x86_fn! {
    pub unsafe extern "win64" fn spoils(x: f64) -> f64 {
        movaps xmm6, x
        addsd x, xmm6
        ret
    }

    pub unsafe extern "sysv64" fn returns() -> ! { ret }

    pub unsafe extern "sysv64" fn on_purpose() {
        [warning -abi]
        xor ebx, ebx
        ret
    }

    pub unsafe extern "win64" fn lost(size: u64, _b: u64, _c: u64, _d: u64, fifth: u64) -> u64 {
        push rbp
        mov rbp, rsp
        sub rsp, size
        mov rax, fifth
        leave
        ret
    }
}

fn main() {}
