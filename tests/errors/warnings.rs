#![deny(deprecated)]

use rasm::{Code, x86};

static TOKENS: Code = x86! { db 1, 256 };
static STRING: Code = x86!("%warning look here");
static UNUSED: Code = x86!("nop", N = const 1);

fn main() {}
