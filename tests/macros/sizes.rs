//! Rust values that decide sizes.

use rasm::{Code, x86};

/// Holds a source with the operands `N` and `ZERO` against the same with their numbers written in.
macro_rules! assert_same {
    ($source:literal) => {
        let with_operands = x86!(concat!($source, "\nUSED equ N + ZERO"), N = const 3, ZERO = const 0);
        assert_eq!(with_operands, x86!(concat!("%define N 3\n%define ZERO 0\n", $source, "\nUSED equ 3")));
    };
}

#[test]
fn labels_move_with_a_count() {
    const SLOTS: usize = 5;
    const SLED: Code = x86! { times const(SLOTS) nop; end: ret };
    const END: usize = SLED.label("end").unwrap();
    assert_eq!((SLED.bytes(), END), (&[0x90, 0x90, 0x90, 0x90, 0x90, 0xC3][..], 5));
}

#[test]
fn a_boot_sector_is_padded_after_a_count() {
    static SECTOR: [u8; 512] = x86! {
        bits 16
        org const(0x7C00)
        mov si, text
        times const(100) nop
        text: db "hi"
        times 510-($-$$) db 0
        dw 0xAA55
    }
    .to_array();
    assert_eq!(
        (&SECTOR[..3], &SECTOR[103..106], &SECTOR[510..]),
        (&[0xBE, 0x67, 0x7C][..], &b"hi\0"[..], &[0x55, 0xAA][..])
    );
}

#[test]
fn data_repeats() {
    assert_same!(
        "times N db 1, 2\n a: dw N dup (7, ZERO dup 1, 2 dup (N dup 9))\n b: times ZERO dd 1\n times 2 db N dup 5"
    );
    assert_same!("a: times N dd a, $, b - a\n b: times N * 100 dw 0x1234");
}

#[test]
fn instructions_repeat_with_their_own_distances() {
    assert_same!("extern f\n a: times N call f\n times N call b\n times N loop a\n b: times N lea rax, [a]");
    assert_same!(
        "org 0x100\n a: times N mov eax, $\n times N call 0x2000\n times N mov eax, [b]\n section .data\n b: db 1"
    );
}

#[test]
fn reservations_and_alignments_move_sections() {
    assert_same!(
        "nop\n section .data\n db 1\n align 1 << N, db 7\n a: dq b\n section .bss\n resw N\n alignb N + 1\n b: resq N"
    );
    assert_same!("org N\n times N nop\n section .data align=(N + 13)\n a: dw a, b\n section .bss\n b: resb N");
    assert_same!("times N nop\n section .rodata\n db 1\n section .data\n align 2\n dd section..data.start");
}

#[test]
fn a_struc_has_late_offsets() {
    assert_same!("struc s\n .a: resb N\n .b: resd N\n endstruc\n istruc s\n at .b, dd 1\n iend\n dd s_size, s.b");
    assert_same!("absolute N\n a: resb N\n b: resb 1\n section .text\n db a, b");
}

#[test]
fn padding_after_the_first_align_is_known() {
    // The jump is short only if the second `align` has a size that the assembler knows.
    assert_same!("times N nop\n align 16\n jmp a\n align 8\n a: nop\n align 32\n b: dd b - a");
}

#[test]
fn a_condition_chooses_instructions() {
    assert_same!("%if N > 2\n a: nop\n %else\n int3\n %endif\n %ifn ZERO\n hlt\n %endif\n b: dd a, b");
    assert_same!(
        "%if ZERO\n db 1\n %elif N == 2\n db 2\n %elif N == 3\n db 3\n %elif 1\n db 4\n %else\n db 5\n %endif\n a:"
    );
    assert_same!("%if 0\n db 1\n %elifn N\n db 2\n %elifdef N\n db 3\n %endif");
}

#[test]
fn what_is_left_out_has_no_errors_and_no_labels() {
    assert_same!(
        "%if ZERO\n gone: db N * 1000, 1 / ZERO\n times -N nop\n times 1 / ZERO nop\n align 64\n %error no\n %endif\n a: ret"
    );
    assert_same!("%rep ZERO\n times -N dq $, $$\n %endrep\n ret");
}

#[test]
fn a_loop_repeats_its_body() {
    assert_same!(
        "table:\n %rep N\n dd $ - table, end - $, $\n %rep N - 1\n call near end\n dw $ - $$\n %endrep\n %endrep\n end:"
    );
    assert_same!(
        "%macro spin 0\n %%again: dec ecx\n jnz %%again\n %endmacro\n %rep N\n spin\n %if N & 1\n nop\n %endif\n %endrep"
    );
    assert_same!("%assign i 0\n %rep 8\n %if i < N\n stub%[i]: push i\n %endif\n %assign i i + 1\n %endrep");
    assert_same!("%rep ZERO\n extern f\n call f\n %endrep\n %rep 2\n times N db 1\n %endrep");
}

#[test]
fn a_large_count_is_quick_to_fill() {
    static ZEROS: Code = x86! { times const(1 << 22) db 0xAB, 0xCD, 0xEF };
    assert!(ZEROS.bytes().chunks(3).all(|chunk| chunk == [0xAB, 0xCD, 0xEF]));
    assert_eq!(ZEROS.bytes().len(), 3 << 22);
}
