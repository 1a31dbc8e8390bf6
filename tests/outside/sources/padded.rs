//! Branches to other functions at every distance from a 32-byte boundary, under a jump that rasm computed.

extern "sysv64" fn one() -> u32 {
    1
}

extern "sysv64" fn two() -> u32 {
    2
}

macro_rules! choosers {
    ($($padding:literal)*) => {[$({
        rasm::x86_fn! {
            unsafe extern "sysv64" fn choose(value: u32) -> u32 {
                align 32; times $padding nop
                cmp edi, 1; ja .other; je sym(one); jmp sym(two)
                .other: mov eax, 3; ret
            }
        }
        choose as unsafe extern "sysv64" fn(u32) -> u32
    }),*]};
}

fn main() {
    let choosers = choosers!(12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27);
    print!("{}", choosers.iter().all(|choose| [0, 1, 2].map(|value| unsafe { choose(value) }) == [2, 1, 3]));
}
