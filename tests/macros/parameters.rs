//! Parameters by name, and the macros that a block of functions shares.

use std::arch::x86_64::__m128i;
use std::ptr::NonNull;

use rasm::x86_fn;

struct Opaque {
    value: u32,
}

/// The same functions in each convention, with a test of them.
macro_rules! in_convention {
    ($module:ident, $convention:literal) => {
        mod $module {
            use super::*;

            x86_fn! {
                %macro accumulate 1-*
                    xor eax, eax
                    %rep %0
                        imul rax, 10
                        add rax, %1
                        %rotate 1
                    %endrep
                %endmacro

                unsafe extern $convention fn digits(a: u64, b: i64, c: usize, d: u64, e: u64, f: u64, g: u64, h: u64) -> u64 {
                    accumulate a, b, c, d, e, f, g, h
                    ret
                }

                unsafe extern $convention fn narrow(a: u8, b: i16, c: &Opaque, out: Option<NonNull<u32>>, e: bool) -> u32 {
                    movzx eax, a
                    movsx r10d, b
                    add eax, r10d
                    add eax, [c]
                    movzx r10d, e
                    mov [out], r10d
                    ret
                }

                unsafe extern $convention fn framed(a: u64, _b: u64, _c: u64, _d: u64, _e: u64, _f: u64, g: u64, h: u64) -> u64 {
                    mov rax, g
                    push rbx
                    mov rbx, h
                    sub rsp, 200
                    push g
                    pop h
                    imul rax, h
                    add rsp, 200
                    test a, a
                    jz .done
                    push rbx
                    add rax, g
                    pop rbx
                .done:
                    lea rax, [rax + rbx * 8]
                    pop rbx
                    ret
                }

                unsafe extern $convention fn mixed(n: u32, x: f64, m: u32, y: f32, z: f64) -> f64 {
                    cvtsi2sd xmm4, n
                    mulsd xmm4, x
                    cvtsi2sd xmm5, m
                    addsd xmm4, xmm5
                    cvtss2sd xmm5, y
                    addsd xmm4, xmm5
                    subsd xmm4, z
                    movaps xmm0, xmm4
                    ret
                }

                #[allow(improper_ctypes_definitions)]
                unsafe extern $convention fn first_lane(offset: u32, vector: __m128i) -> u32 {
                    movdqa xmm4, vector
                    movd eax, xmm4
                    add eax, offset
                    ret
                }
            }

            #[test]
            fn each_parameter_is_where_its_name_says() {
                let (opaque, mut flag) = (Opaque { value: 100 }, 0);
                // SAFETY: each function follows its signature, and any bits are a vector.
                unsafe {
                    assert_eq!(digits(1, 2, 3, 4, 5, 6, 7, 8), 12_345_678);
                    assert_eq!((narrow(200, -1, &opaque, NonNull::new(&raw mut flag), true), flag), (199 + opaque.value, 1));
                    assert_eq!([0, 1].map(|a| framed(a, 0, 0, 0, 0, 0, 3, 1000)), [8009, 8012]);
                    assert_eq!(mixed(3, 1.5, 10, 0.25, 2.0), 12.75);
                    assert_eq!(first_lane(1, std::mem::transmute::<[u32; 4], __m128i>([8, 0, 0, 0])), 9);
                }
            }
        }
    };
}

in_convention!(system_v, "sysv64");
in_convention!(windows, "win64");
in_convention!(firmware, "efiapi");
in_convention!(native, "C");

#[repr(C)]
struct Wide(u64, u64, u64);

x86_fn! {
    #[allow(deprecated, reason = "`rsi` hides a parameter")]
    unsafe extern "sysv64" fn shadowed(rsi: u64, label: u64, defined: u64, add: u64, free: u64) -> u64 {
        %define defined 1000
        mov rax, rsi
        add rax, [label]
        add rax, defined
        add rax, free
        ret
        label: dq 100
    }

    unsafe extern "sysv64" fn before_an_unknown(known: u64, _unknown: Wide) -> u64 { mov rax, known; ret }

    unsafe extern "win64" fn after_an_unknown(_unknown: Wide, known: u64) -> u64 { "mov rax, known", "ret" }
}

impl Opaque {
    x86_fn! {
        unsafe extern "C" fn plus<'a>(&'a self, other: &'a Self) -> u32 { mov eax, [self]; add eax, [other]; ret }
    }
}

#[test]
fn a_name_that_means_something_else_keeps_that_meaning() {
    // SAFETY: the function follows its signature.
    assert_eq!(unsafe { shadowed(1, 2, 3, 4, 50) }, 2 + 100 + 1000 + 50);
}

#[test]
fn an_unknown_type_spoils_only_the_places_that_depend_on_it() {
    // SAFETY: each function follows its signature.
    assert_eq!(unsafe { [before_an_unknown(1, Wide(0, 0, 0)), after_an_unknown(Wide(0, 0, 0), 2)] }, [1, 2]);
}

#[test]
fn a_parameter_on_the_stack_takes_the_short_form_where_it_can() {
    x86_fn! {
        unsafe extern "win64" fn fifth(_a: u64, _b: u64, _c: u64, _d: u64, e: u32) -> u32 {
            mov eax, e; push rax; mov eax, e; pop rcx; ret
        }
    }
    // SAFETY: the function has this many bytes, and follows its signature.
    let (bytes, result) = unsafe { (*(fifth as *const [u8; 9]), fifth(0, 0, 0, 0, 5)) };
    assert_eq!((bytes, result), ([0x8B, 0x44, 0x24, 40, 0x50, 0x8B, 0x44, 0x24, 48], 5));
}

#[test]
fn a_method_names_its_receiver() {
    // SAFETY: the function follows its signature.
    assert_eq!(unsafe { Opaque { value: 1 }.plus(&Opaque { value: 2 }) }, 3);
}

#[test]
fn a_parameter_that_is_left_out_takes_no_place() {
    x86_fn! {
        unsafe extern "C" fn last(
            #[cfg(any())] a: u64,
            #[cfg_attr(test, allow(unused), cfg(not(test)))] b: u64,
            #[cfg(test)] _c: u64,
            #[allow(unused)] d: u64,
        ) -> u64 { mov rax, d; ret }
    }
    // SAFETY: the function follows its signature.
    assert_eq!(unsafe { last(1, 2) }, 2);
}

#[test]
fn a_name_is_a_place_and_no_variable() {
    x86_fn! {
        unsafe extern "win64" fn moved(_a: u64, b: u64, _c: u64, _d: u64, e: u64) -> u64 {
            %ifnidn b, rcx
                mov rcx, b
            %endif
            xor edx, edx
            lea rax, [rcx + b]
            enter 32, 0; pushfq
            add rax, e
            popfq; leave
            %rep const(2)
                push rbx; add rax, e; pop rbx
            %endrep
            ret
        }
    }
    // SAFETY: the function follows its signature.
    assert_eq!(unsafe { moved(0, 1, 0, 0, 10) }, 31);
}
