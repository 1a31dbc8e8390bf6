use rasm::{Code, x86};

const N: u32 = 3;

static DEFINE: Code = x86! { %if const(N); %define X 1; %endif };
static COUNTER: Code = x86! { %assign i 0; %rep const(N); db i; %assign i i + 1; %endrep };
static EQU: Code = x86! { %if const(N); X equ 1; %endif };
static SECTION: Code = x86! { %if const(N); section .data; %endif };
static BOTH_BRANCHES: Code = x86! { %if const(N); here: nop; %else; here: hlt; %endif };
static FROM_OUTSIDE: Code = x86! { %rep const(N); inner: nop; %endrep; jmp inner };
static EXPORTED: Code = x86! { global inner; %rep const(N); inner: nop; %endrep };
static ALIGNED: Code = x86! { %rep const(N); nop; align 4; %endrep };
static UNEVEN: Code = x86! { %rep const(N); db ($ - $$) & 1; %endrep };
static ASSERTION: Code = x86! { %if const(N) > 2; %error "at most two"; %endif };
static LEFT_OUT: Code = x86! { %if const(N) == 0; gone: nop; %endif; jmp gone };
static LAST_COPY: Code = x86! { again:; %rep const(N) * 30; loop again; %endrep };

fn main() {}
