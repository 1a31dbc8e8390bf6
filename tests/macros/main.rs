//! The macros and `Code`, used as a program uses them.

#![allow(unsafe_code)]

mod arithmetic;
mod code;
mod disassembly;
#[cfg(target_arch = "x86_64")]
mod functions;
mod generics;
#[cfg(target_arch = "x86_64")]
mod global;
#[cfg(target_arch = "x86_64")]
mod jit;
mod link;
#[cfg(target_arch = "x86_64")]
mod load;
mod operands;
#[cfg(target_arch = "x86_64")]
mod parameters;
#[cfg(all(unix, target_arch = "x86_64"))]
mod protection;
#[cfg(target_arch = "x86_64")]
mod reference;
mod sizes;
mod sources;
mod templates;
mod tokens;
#[cfg(target_arch = "x86_64")]
mod unwinding;

#[test]
fn error_messages() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/errors/*.rs");
    if cfg!(target_arch = "x86_64") {
        cases.compile_fail("tests/errors/x86_64/*.rs");
    }
}
