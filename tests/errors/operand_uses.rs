use rasm::{Code, x86};

const N: usize = 4;
static S: u8 = 0;

static ASSIGNED: Code = x86! { %assign twice const(N) * 2 };
static SCALE: Code = x86! { mov eax, [rax * const(N)] };
static SHIFTED_LABEL: Code = x86! { here: dd here << const(N) };
static SCALED_SYMBOL: Code = x86! { TWICE equ sym(S) * 2 };
static FOUR_BITS: Code = x86! { ccmpz const(N), eax, ebx };
static AS_TEXT: Code = x86!("db %str(SIZE)", SIZE = const N);
static NO_PATH: Code = x86! { call sym(main()) };
static EMPTY: Code = x86! { db const() };
static NO_EXPRESSION: Code = x86! { db const(1 +) };
static CONSTANT: Code = x86! { dq sym(N) };
static CIRCULAR: Code = x86! { section .bss; start: resb const(N) + end - start; end: };
static PLACED: Code = x86! { times const(N) nop; section .data start=0x100 };
static TWO_ORIGINS: Code = x86! { org const(N); org 4 };
static SMART: Code = x86! { %use smartalign; times const(N) nop; align 16 };

fn main() {}
