//! Takes the address of a `sym` operand.
//!
//! Rust spells that differently for a function and a static, and a macro cannot see which one a path names. Its type
//! tells: a function item has no size and, unlike the markers `()` and `[u8; 0]`, does not implement `Debug`.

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

/// Method lookup on `&Probe<T>` prefers [`IsStatic`], and falls back on [`MayBeFunction`].
pub struct Probe<T>(PhantomData<T>);

impl<T> Probe<T> {
    pub fn of(_: &T) -> Self {
        Probe(PhantomData)
    }
}

pub trait IsStatic {
    fn empty_if_function(&self) -> Option<u8> {
        None
    }
}

impl<T: Debug> IsStatic for Probe<T> {}

pub trait MayBeFunction<T> {
    fn empty_if_function(&self) -> T {
        unreachable!("only the type matters")
    }
}

impl<T> MayBeFunction<T> for &Probe<T> {}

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

#[doc(hidden)]
#[macro_export]
macro_rules! __address_of {
    ($item:path) => {{
        use $crate::__expansion::{IsStatic as _, MayBeFunction as _};
        // `unsafe` admits `static mut` and `extern` statics, of which only the address is taken.
        #[allow(static_mut_refs, unused_unsafe)]
        let pointer = $crate::__expansion::Take::<
            {
                $crate::__expansion::is_function(&|| {
                    (&$crate::__expansion::Probe::of(unsafe { &$item })).empty_if_function()
                })
            },
        >::pointer(unsafe { &$item });
        $crate::__expansion::Address(pointer as *const ())
    }};
}
