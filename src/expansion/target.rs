//! Tells the procedural macro what it cannot see: the target. This crate is compiled for it, so `cfg` here knows.

/// Declares `$name!`, which adds the first word whose condition holds to the target, and passes all on to `$next!`.
macro_rules! describe {
    ($dollar:tt $name:ident => $($next:ident)::+ { $($word:ident if $condition:meta,)* }) => {
        describe!(@each $dollar $name [$($next)::+] [] $($word $condition,)*);
    };
    (@each $dollar:tt $name:ident $next:tt $earlier:tt) => {};
    (@each $dollar:tt $name:ident [$($next:tt)*] [$($earlier:meta),*] $word:ident $condition:meta, $($rest:tt)*) => {
        #[cfg(all($condition, not(any($($earlier),*))))]
        #[doc(hidden)]
        #[macro_export]
        macro_rules! $name {
            ($dollar root:tt $dollar kind:ident ($dollar ($dollar target:ident)*) $dollar input:tt) => {
                $crate::$($next)*! { $dollar root $dollar kind ($dollar ($dollar target)* $word) $dollar input }
            };
        }
        describe!(@each $dollar $name [$($next)*] [$($earlier,)* $condition] $($rest)*);
    };
}

describe!($ __with_system => __with_machine {
    coff if any(windows, target_os = "uefi", target_os = "cygwin"),
    macho if target_vendor = "apple",
    hosted_elf if unix,
    elf if all(),
});

describe!($ __with_machine => __expansion::expand {
    x86 if target_arch = "x86",
    x32 if all(target_arch = "x86_64", target_pointer_width = "32"),
    x86_64 if target_arch = "x86_64",
    other if all(),
});
