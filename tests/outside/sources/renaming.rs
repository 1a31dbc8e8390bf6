//! A library that knows rasm by another name, and calls it from a macro of its own.

pub use assembler;

pub static OWN: assembler::Code = assembler::x86! { times const(1) nop };

#[macro_export]
macro_rules! pushes {
    ($register:ident, $count:expr) => {
        $crate::assembler::x86! {
            times const($count) push $register
            #[cfg(all())]
            ret
        }
    };
}
