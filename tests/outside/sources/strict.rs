//! Calls the macros where little is in scope and little is allowed.

#![forbid(unsafe_code)]
#![deny(warnings, unused, unused_qualifications, trivial_casts, trivial_numeric_casts)]

#[no_implicit_prelude]
mod bare {
    const ONE: i128 = 1;
    static mut VARIABLE: u8 = 0;

    pub static CODE: ::rasm::Code = ::rasm::x86! { org 0; start: db const(ONE), const(2); dq sym(VARIABLE) };
}

fn main() {
    print!("{}", bare::CODE.bytes().len());
}
