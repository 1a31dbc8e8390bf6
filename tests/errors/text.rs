use rasm::{Code, include_x86, x86};

static STRING: Code = x86!(r"
    mov ah, 0Eh
    jmp nowhere
");

static MISSING_INCLUDE: Code = x86! { %include "missing.inc" };
static NO_PATH: Code = include_x86!(path);
static FROM_A_MACRO: Code = x86!(concat!("nop", format!("\n")));
static NO_FILE: Code = x86!(include_str!("missing.asm"));
static NO_VARIABLE: Code = x86!(env!("NO_SUCH_VARIABLE"));
static NO_STRING: Code = x86!("nop", 1);
static NO_COMMA: Code = x86!("nop" "ret");
static NO_NAME: Code = x86!("db N", const 1);
static TWICE: Code = x86!("db N", N = const 1, N = const 2);
static DEFINED: Code = x86!("N: db N", N = const 1);

fn main() {}
