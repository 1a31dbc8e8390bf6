//! Generic parameters and `Self` in operands.

use rasm::{Code, x86};

extern "C" fn size<T>() -> usize {
    size_of::<T>()
}

struct Table<const SLOTS: usize>;

impl<const SLOTS: usize> Table<SLOTS> {
    const DOUBLE: usize = 2 * SLOTS;
    const SLED: Code = x86! { extern other; times const(SLOTS) call other; end: db const(Self::DOUBLE) & 0xFF };

    extern "C" fn count() -> usize {
        SLOTS
    }

    fn addresses<T>() -> Code {
        x86! { dq sym(Self::count), sym(size::<T>); db const(size_of::<T>()) }
    }

    #[cfg(target_arch = "x86_64")]
    rasm::x86_fn! {
        unsafe extern "sysv64" fn total<T>() -> usize {
            push rbx
            call sym(Self::count)
            mov rbx, rax
            call sym(size::<T>)
            add rax, rbx
            add rax, [double]
            times const(SLOTS) inc rax
            pop rbx
            ret
            section .rodata
            double: dq const(Self::DOUBLE)
        }
    }
}

#[test]
fn code_has_the_values_of_each_instance() {
    let mut bytes = [0; 17];
    Table::<3>::addresses::<u32>().link_into(&mut bytes, 0, |_| None).unwrap();
    let addresses = [Table::<3>::count as *const () as u64, size::<u32> as *const () as u64];
    assert_eq!((&bytes[..16], bytes[16]), (&addresses.map(u64::to_le_bytes).concat()[..], 4));
}

#[test]
fn a_generic_parameter_decides_a_size() {
    assert_eq!(Table::<2>::SLED, x86! { extern other; times 2 call other; end: db 4 });
    assert_eq!(Table::<900>::SLED, x86! { extern other; times 900 call other; end: db 1800 & 0xFF });
}

#[test]
#[cfg(target_arch = "x86_64")]
fn each_instance_of_a_function_has_its_own_data() {
    // SAFETY: the function follows its signature.
    assert_eq!(unsafe { [Table::<1>::total::<u8>(), Table::<10>::total::<u64>()] }, [5, 48]);
}
