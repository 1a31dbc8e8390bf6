use rasm::x86;

const LIMIT: u32 = 150;

static LENGTH: [u8; 2] = x86! { ret }.to_array();
static EXTERNAL: [u8; 5] = x86! { extern log; call log }.to_array();
static ADDRESS: [u8; 2] = x86! { here: dw here }.to_array();

fn main() {
    x86! { mov al, const(LIMIT * 2) };
    x86! { dw const(LIMIT) + 0xFFFF };
    x86! { add rax, const(u32::MAX) };
    x86! { dq const(u128::MAX) };
    x86! { dd const(1.5) };
}
