//! NASM's operators on Rust values.

use rasm::{Code, Target, x86};

const A: u32 = 0x1234;
const B: i8 = -5;
const HIGH: u64 = 0xFFFF_FFFF_8000_0000;

fn linked(code: Code, base: u64) -> Vec<u8> {
    let mut buffer = vec![0; 1024];
    let length = code.link_into(&mut buffer, base, |_| Some(0x5000)).unwrap();
    buffer[..length].to_vec()
}

#[test]
fn every_operator_gives_what_it_does_on_numbers() {
    macro_rules! both_ways {
        ($($line:literal),*) => {$(
            let with_operands = x86!($line, A = const A, B = const B, H = const HIGH);
            let with_numbers = x86!(concat!("%define A 0x1234\n%define B (-5)\n%define H 0xFFFFFFFF80000000\n", $line));
            assert_eq!(with_operands, with_numbers, $line);
        )*};
    }
    both_ways!(
        "dq A + B, A - B, A * B, -A, +B, ~H, !A, !!B, H + H, 3 * A - 2 * B + 1",
        "dq A / 7, H / A, B // 2, H // B, A % 7, H % A, B %% 3, H %% B, 1000 / A",
        "dq A & B, A | H, A ^ B, A << 4, 1 << A, H >> 3, H >>> 3, B <<< 2, A >> B",
        "dq A == B, A != H, A <> A, A < B, A <= A, A > H, B >= H, A <=> B, B <=> A",
        "dq A && B, A && 0, 0 || H, A ^^ B, A ^^ 0, A ? B : H, (A - A) ? B : H, B > 0 ? 1 : A",
        "dq __?ilog2f?__(A), __?ilog2c?__(A), __?ilog2e?__(-H), __?ilog2c?__(B + 6), __?ilog2f?__(B + 5)",
        "db ~(A >> 5), -B, (H >> 56) & 0x0F"
    );
}

#[test]
fn constants_combine_with_registers() {
    let code = x86! { or eax, const(1 << 5) | const(1 << 7); mov rax, [r11 - const(A) + const(B) + rcx*4] };
    assert_eq!(code, x86! { or eax, strict dword 0xA0; mov rax, [dword r11 + rcx*4 - 0x1239] });
}

#[test]
fn a_label_takes_any_constant_expression() {
    let code = x86! { bits 32; mov esp, stack + const(A) * 2 - const(HIGH); jmp stack - const(B); stack: };
    let expected = x86! { bits 32; org 0x100; mov esp, 0x10A + 0x2468; jmp near stack + 5; stack: };
    assert_eq!(linked(code, HIGH + 0x100)[5..], expected.bytes()[5..]);
    assert_eq!(code.relocations()[0].addend(), 10 + 0x2468 + 0x8000_0000);
}

#[test]
fn a_symbol_takes_any_constant_expression() {
    static TABLE: [u64; 4] = [0; 4];
    let code = x86! { mov rax, [sym(TABLE) + const(size_of::<u64>()) * 3]; extern other; dd other - (const(A) & 0xFF) };
    let fields: Vec<_> = code.relocations().iter().map(|field| (field.target(), field.addend())).collect();
    assert_eq!(fields, [(Target::Item("TABLE"), 20), (Target::External("other"), -0x34)]);
}

#[test]
fn an_equ_holds_an_expression() {
    let code = x86! { dw LATER; LATER equ EARLIER | 1; EARLIER equ const(A) * 2; start:; PLACE equ start + const(A) };
    assert_eq!((code.bytes(), code.constant("LATER")), (&[0x69, 0x24][..], Some(0x2469)));
    assert_eq!(code.label("PLACE"), Some(0x1236));
}

#[test]
fn any_rust_expression_is_a_constant() {
    trait Pair<First, Second> {
        const N: u8 = 5;
    }
    impl Pair<u8, u8> for () {}
    let code = x86!("db A, B", A = const 8 % <() as Pair<u8, u8>>::N, B = const if 1 < 2 { 7 } else { 9 });
    assert_eq!(code.bytes(), [3, 7]);
}

#[test]
fn a_static_of_no_size_has_its_own_address() {
    #[repr(C)]
    struct Marker([u8; 0]);
    static LOCAL: Marker = Marker([]);
    unsafe extern "C" {
        #[link_name = "rasm_test_marker"]
        static EXTERNAL: Marker;
    }
    #[unsafe(export_name = "rasm_test_marker")]
    static DEFINITION: u8 = 1;
    let bytes = linked(x86! { dq sym(LOCAL), sym(EXTERNAL) }, 0);
    assert_eq!(bytes, [(&raw const LOCAL) as u64, (&raw const DEFINITION) as u64].map(u64::to_le_bytes).concat());
}
