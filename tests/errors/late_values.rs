use rasm::x86;

const N: i32 = 200;

fn main() {
    x86! { db const(N) * 2 };
    x86! { dd 1 / (const(N) - 200) };
    x86! { dq const(u128::MAX) + const(N) };
    x86! { dd __?ilog2e?__(const(N)) };
    x86! { times -const(N) nop };
    x86! { times const(N) * 3 nop; times 510-($-$$) db 0 };
    x86! { times const(N) << 40 nop };
    x86! { align const(N) };
    x86! { again: times const(N) nop; loop again };
    x86! { org const(0xFFFF); nop; here: dw here };
    x86!("nop\n db N - 1000", N = const N);
}
