use rasm::{Code, x86};

const N: usize = 4;

static CONDITION: Code = x86! { %if const(N); nop; %endif };
static COMPARISON: Code = x86! { db const(N) == 4 };
static COUNT: Code = x86! { times const(N) nop };
static PRODUCT: Code = x86! { mov eax, const(N) * 2 };
static TWO: Code = x86! { table: mov eax, [table + const(N)] };
static NAMED: Code = x86!("resb SIZE", SIZE = const N);
static FOUR_BITS: Code = x86! { ccmpz const(N), eax, ebx };
static IN_EQU: Code = x86! { TWICE equ const(N) * 2; db TWICE };
static AS_TEXT: Code = x86!("db %str(SIZE)", SIZE = const N);
static NO_PATH: Code = x86! { call sym(main()) };
static EMPTY: Code = x86! { db const() };

fn main() {}
