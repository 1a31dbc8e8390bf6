//! Takes the address of a `sym` operand.
//!
//! Rust spells that differently for a function and a static, and a macro cannot see which one a path names. Its type
//! tells: a function item is `Copy`, has no size and, unlike the markers `()` and `[u8; 0]`, does not implement `Debug`.

use core::fmt::Debug;
use core::marker::PhantomData;

/// The address of a function or a static.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address(pub *const ());

// SAFETY: the pointer is only ever turned into a number.
#[allow(unsafe_code)]
unsafe impl Send for Address {}
// SAFETY: as for `Send`.
#[allow(unsafe_code)]
unsafe impl Sync for Address {}

impl Address {
    pub const NULL: Address = Address(core::ptr::null());

    pub(crate) fn get(self) -> u64 {
        self.0.expose_provenance() as u64
    }
}

/// Method lookup on `&&Probe<T>` tries [`IsStatic`], then [`MayBeFunction`], then [`NotAFunction`].
pub struct Probe<T>(PhantomData<T>);

impl<T> Probe<T> {
    pub fn of(_: &T) -> Self {
        Probe(PhantomData)
    }
}

pub trait IsStatic {
    fn empty_if_function(&self) -> u8 {
        0
    }
}

impl<T: Debug> IsStatic for &Probe<T> {}

pub trait MayBeFunction<T> {
    fn empty_if_function(&self) -> T {
        unreachable!("only the type matters")
    }
}

impl<T: Copy> MayBeFunction<T> for &&Probe<T> {}

pub trait NotAFunction {
    fn empty_if_function(&self) -> u8 {
        0
    }
}

impl<T> NotAFunction for Probe<T> {}

pub const fn is_function<T>(_: &impl Fn() -> T) -> bool {
    size_of::<T>() == 0
}

/// Gives whatever `as *const ()` turns into the address.
pub struct Take<const IS_FUNCTION: bool>;

impl Take<true> {
    pub const fn pointer<T: Copy>(function: &T) -> T {
        *function
    }
}

impl Take<false> {
    pub const fn pointer<T>(variable: &T) -> *const T {
        variable
    }
}

/// The address of a function or a static. With `fn` first, the path is known to be no static's, and may be generic.
#[doc(hidden)]
#[macro_export]
macro_rules! __address_of {
    (fn $($path:tt)*) => {{
        $crate::__refuse_constant!($($path)*);
        $crate::__expansion::Address($($path)* as *const ())
    }};
    ($($path:tt)*) => {{
        use $crate::__expansion::{IsStatic as _, MayBeFunction as _, NotAFunction as _};
        $crate::__refuse_constant!($($path)*);
        // `unsafe` admits `static mut` and `extern` statics, of which only the address is taken.
        #[allow(static_mut_refs, unused_unsafe)]
        let pointer = $crate::__expansion::Take::<
            {
                $crate::__expansion::is_function(&|| {
                    (&&$crate::__expansion::Probe::of(unsafe { &$($path)* })).empty_if_function()
                })
            },
        >::pointer(unsafe { &$($path)* });
        $crate::__expansion::Address(pointer as *const ())
    }};
}

/// A constant has no address of its own. Only `asm!` can tell one from a static, and the closure is never compiled.
#[cfg(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64", target_arch = "riscv64"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __refuse_constant {
    ($($path:tt)*) => {
        let _ = || unsafe { ::core::arch::asm!("/* {} */", sym $($path)*) };
    };
}

#[cfg(not(any(target_arch = "x86", target_arch = "x86_64", target_arch = "aarch64", target_arch = "riscv64")))]
#[doc(hidden)]
#[macro_export]
macro_rules! __refuse_constant {
    ($($path:tt)*) => {};
}
