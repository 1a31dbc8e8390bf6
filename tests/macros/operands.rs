//! `const` and `sym` operands.

use std::collections::HashMap;
use std::mem::offset_of;

use rasm::{Code, Target, x86};

#[repr(C)]
struct Frame {
    number: u64,
    flags: u32,
}

#[test]
fn a_constant_gives_the_bytes_of_the_number_in_every_field() {
    const SMALL: u8 = 5;
    const LARGE: i32 = 0x1234_5678;
    let with_operands = x86! {
        shl eax, const(SMALL); int const(SMALL); in al, const(SMALL); pshufd xmm0, xmm1, const(SMALL)
        enter const(300), const(SMALL); ret const(300); mov al, const(255); mov ax, const(-2)
        add rax, const(LARGE); imul eax, ebx, const(-LARGE); push const(LARGE); mov rax, const(1 << 40)
        mov dword [rbx + const(LARGE)], const(u32::MAX); vmovaps zmm0, [rax + const(LARGE) - 8]
        add eax, byte const(-3); mov eax, [byte rbx + const(SMALL)]; mov eax, [gs:const(SMALL)]
        mov eax, [abs const(LARGE)]
        db const(SMALL) + 1, 2 + const(SMALL); dw const(SMALL) - 6; dd const(LARGE); dq const(u64::MAX)
        bits 32; mov eax, [ebx + const(0xC000_0000_u32)]; push const(0xC000_0000_u32); jmp const(8):const(LARGE)
        bits 16; mov ax, [bx + const(0x8000)]; mov ax, [const(0xB800)]
    };
    let with_numbers = x86! {
        shl eax, 5; int 5; in al, 5; pshufd xmm0, xmm1, 5
        enter 300, 5; ret 300; mov al, 255; mov ax, -2
        add rax, 0x12345678; imul eax, ebx, -0x12345678; push 0x12345678; mov rax, 1 << 40
        mov dword [rbx + 0x12345678], -1; vmovaps zmm0, [rax + 0x12345670]
        add eax, -3; mov eax, [rbx + 5]; mov eax, [gs:5]
        mov eax, [abs 0x12345678]
        db 6, 7; dw -1; dd 0x12345678; dq -1
        bits 32; mov eax, [ebx + 0xC0000000]; push 0xC0000000; jmp 8:0x12345678
        bits 16; mov ax, [bx + 0x8000]; mov ax, [0xB800]
    };
    assert_eq!(with_operands, with_numbers);
}

#[test]
fn a_small_constant_takes_the_long_form() {
    let code = x86! { add rsp, const(size_of::<Frame>()); mov eax, [rdi + const(offset_of!(Frame, flags))] };
    assert_eq!(code, x86! { add rsp, strict qword 16; mov eax, [dword rdi + 8] });
}

#[test]
fn a_constant_can_be_subtracted() {
    let code = x86! { mov eax, [rbp - const(size_of::<Frame>()) + 4]; db -const(3_u8), 10 - const(1 + 2), 1 - -2 };
    assert_eq!(code, x86! { mov eax, [dword rbp - 12]; db -3, 7, 3 });
}

#[test]
fn a_displacement_that_evex_would_scale_stays_long() {
    assert_eq!(x86! { vmovaps zmm0, [byte rax + const(64)] }, x86! { vmovaps zmm0, [dword rax + 64] });
}

#[test]
fn a_64_bit_mask_fits_a_field_that_is_extended_by_its_sign() {
    assert_eq!(x86! { and rsp, const(!15_u64) }, x86! { and rsp, strict qword -16 });
}

#[test]
fn a_constant_passes_through_macros_and_equ() {
    let code = x86! { STEP equ const(2 + 1) + 1; %assign i 0; %rep 3; db STEP + i; %assign i i + 1; %endrep };
    assert_eq!((code.bytes(), code.constant("STEP")), (&[4, 5, 6][..], Some(4)));
}

#[test]
fn a_constant_as_an_address_is_reached_from_wherever_the_code_lies() {
    const ADDRESS: u64 = 0x9000;
    let fixed: [u8; 11] = x86! { org 0x8000; call const(ADDRESS); mov eax, [const(ADDRESS)] }.to_array();
    assert_eq!(fixed, [0xE8, 0xFB, 0x0F, 0, 0, 0x8B, 0x05, 0xF5, 0x0F, 0, 0]);

    let mut linked = [0; 11];
    x86! { call const(ADDRESS); mov eax, [const(ADDRESS)] }.link_into(&mut linked, 0x8000, |_| None).unwrap();
    assert_eq!(linked, fixed);
}

#[test]
fn named_operands_follow_a_string() {
    let code = x86!(
        "%ifndef SIZE
         %define SIZE 0
         %endif
         .first: db SIZE, SHIFTED, LAST",
        SIZE = const size_of::<HashMap<u8, u8, ()>>() / size_of::<HashMap<u8, u8, ()>>(),
        SHIFTED = const 1 << 3,
        LAST = const <u8>::MAX,
    );
    assert_eq!((code.bytes(), code.label(".first")), (&[1, 8, 255][..], Some(0)));
}

#[test]
fn sym_takes_every_kind_of_function_and_static() {
    extern "C" fn function() {}
    fn generic<T>() -> usize {
        size_of::<T>()
    }
    struct Opaque(#[allow(dead_code)] u8);
    static NUMBER: usize = 1;
    static POINTER: extern "C" fn() = function;
    static OPAQUE: Opaque = Opaque(1);
    static MARKER: [u8; 0] = [];
    static mut VARIABLE: u8 = 0;
    unsafe extern "C" {
        fn abs(value: i32) -> i32;
    }

    static TABLE: Code = x86! {
        dq sym(function), sym(generic::<u16>), sym(abs), sym(NUMBER), sym(POINTER), sym(OPAQUE), sym(VARIABLE) + 1
        dq sym(MARKER)
    };
    let mut bytes = [0; 64];
    TABLE.link_into(&mut bytes, 0, |_| None).unwrap();
    let linked: Vec<u64> = bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
    let expected: [*const (); 8] = [
        function as _,
        generic::<u16> as _,
        abs as _,
        (&raw const NUMBER).cast(),
        (&raw const POINTER).cast(),
        (&raw const OPAQUE).cast(),
        (&raw const VARIABLE).wrapping_add(1).cast(),
        (&raw const MARKER).cast(),
    ];
    assert_eq!(linked, expected.map(|pointer| pointer as u64));
    assert_eq!(TABLE.relocations()[0].target(), Target::Item("function"));
}

#[test]
fn an_operand_binds_an_extern_of_its_name() {
    fn log() {}
    let code = x86!("extern log_line\n call log_line", log_line = sym log);
    assert_eq!(code.relocations()[0].target(), Target::Item("log"));
}
