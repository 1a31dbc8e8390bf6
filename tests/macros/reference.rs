//! What the Rust Reference promises of `global_asm!` and `naked_asm!`, in the forms of `docs/global-asm.md`.

use std::sync::atomic::AtomicU32;

use rasm::{x86_fn, x86_global};

/// A test that LLVM's lines and rasm's put the same bytes into a section of data.
macro_rules! same_bytes {
    ($name:ident: [$($llvm:literal),*] == [$($rasm:literal),*] $(, $operand:ident = $value:expr)*) => {
        mod $name {
            std::arch::global_asm!(
                ".data", ".balign 64", ".globl {start}", "{start}:", ".quad 3f - 2f, 0", "2:", $($llvm,)* "3:", ".text",
                start = sym LLVM, $($operand = const $value,)*
            );
            rasm::x86_global!(
                "section .data align=64",
                concat!("global rasm_", stringify!($name)),
                concat!("rasm_", stringify!($name), ": dq end - start, 0"),
                "start:", $($rasm,)* "end:",
                $($operand = const $value,)*
            );

            unsafe extern "C" {
                #[link_name = concat!("llvm_", stringify!($name))]
                static LLVM: super::Measured;
                #[link_name = concat!("rasm_", stringify!($name))]
                static RASM: super::Measured;
            }

            #[test]
            fn gives_the_same_bytes() {
                // SAFETY: each is followed by as many bytes as it says.
                let [llvm, rasm] = [&raw const LLVM, &raw const RASM].map(|it| unsafe { super::bytes_after(it) });
                assert_eq!((rasm, llvm.is_empty()), (llvm, false));
            }
        }
    };
}

#[repr(C)]
struct Measured {
    length: usize,
    padding: usize,
}

unsafe fn bytes_after(header: *const Measured) -> &'static [u8] {
    // SAFETY: the caller vouches for the length.
    unsafe { std::slice::from_raw_parts(header.add(1).cast(), (*header).length) }
}

same_bytes!(integers:
    [".byte 1, -1", ".2byte 2", ".short 3", ".word 4", ".4byte 5", ".long -6", ".8byte 7", ".quad -8"]
    == ["db 1, -1", "dw 2, 3, 4", "dd 5, -6", "dq 7, -8"]);
same_bytes!(octa: [".octa 0x0102030405060708090A0B0C0D0E0F10"] == ["dq 0x090A0B0C0D0E0F10, 0x0102030405060708"]);
same_bytes!(floats: [".float 0.1, -2", ".double 1e100"] == ["dd 0.1, -2.0", "dq 1.0e100"]);
same_bytes!(strings:
    [r#".ascii "a\n{{}}""#, r#".asciz "b""#, r#".string "c""#] == [r"db `a\n{}`", "db 'b', 0", "db 'c', 0"]);
same_bytes!(filling:
    [".fill 3, 2, 0x1234", ".skip {N}, 0xCC", ".space 2", ".zero 1"]
    == ["times 3 dw 0x1234", "times N db 0xCC", "times 2 db 0", "db 0"], N = 5);
same_bytes!(alignment:
    [".byte 1", ".balign 4", ".byte 2", ".p2align 3, 0xCC", ".byte 3", ".balign {N}"]
    == ["db 1", "align 4, db 0", "db 2", "align 1 << 3, db 0xCC", "db 3", "align N, db 0"], N = 32);
same_bytes!(alignment_with_a_pattern:
    [".short 1", ".balignw 8, 0x1234", ".long 2", ".balignl 32, 0x56789ABC"]
    == ["dw 1", "times (-($ - $$) & 7) / 2 dw 0x1234", "dd 2", "times (-($ - $$) & 31) / 4 dd 0x56789ABC"]);
same_bytes!(origin: [".byte 1", ".org 2b + 9", ".byte 2"] == ["db 1", "times 9 - ($ - start) db 0", "db 2"]);
same_bytes!(constants:
    [".equiv fixed, {N} + 1", ".set counter, 1", ".byte counter", ".equ counter, counter + 1", ".byte counter, fixed"]
    == ["fixed equ N + 1", "%assign counter 1", "db counter", "%assign counter counter + 1", "db counter, fixed"],
    N = 6);
same_bytes!(every_type_of_constant:
    [".quad {A}, {B}, {C}, {D}, {E}"] == ["dq A, B, C, D, E"],
    A = i8::MIN, B = u64::MAX, C = isize::MIN + 1, D = 1_u128 << 63, E = -1_i128);
same_bytes!(leb128:
[".uleb128 0, 127, 128, 624485", ".sleb128 63, 64, -64, -65, -123456"]
== [
    "%macro leb128 3
            %assign %%rest %1
            %rep 10
                %if %%rest >= %2 && %%rest <= %3
                    db %%rest & 127
                    %exitrep
                %endif
                db %%rest & 127 | 128
                %assign %%rest %%rest >>> 7
            %endrep
        %endmacro",
    "leb128 0, 0, 127", "leb128 127, 0, 127", "leb128 128, 0, 127", "leb128 624485, 0, 127",
    "leb128 63, -64, 63", "leb128 64, -64, 63", "leb128 -64, -64, 63", "leb128 -65, -64, 63",
    "leb128 -123456, -64, 63"
]);
same_bytes!(modes:
    [".code16", "mov eax, 1", ".code32", "mov ax, 1", "inc eax", ".code64", "inc eax"]
    == ["bits 16", "mov eax, 1", "bits 32", "mov ax, 1", "inc eax", "bits 64", "inc eax"]);
same_bytes!(nops: [".nops 1", ".nops 3"] == ["nop", "nop dword [rax]"]);
same_bytes!(operands:
    ["4: mov eax, dword ptr [rip + 4b]", "movaps xmm0, xmmword ptr [rax]", "mov rax, fs:[0]", "movabs rax, 1",
     "jnz 4b", "jmp 5f", ".long 5f - .", "5: sysretq", "retfq", "fadd st, st(1)"]
    == [".back: mov eax, [.back]", "movaps xmm0, [rax]", "mov rax, [fs:0]", "mov rax, strict qword 1",
        "jnz .back", "jmp .on", "dd .on - $", ".on: o64 sysret", "retfq", "fadd st0, st1"]);
same_bytes!(look_alikes:
    [".byte 010, 1 + 2 << 3, 1 | 2 + 3, -4 / 2", r#".ascii "\\n""#, "mov eax, [0x1000]", "nop; ret"]
    == ["db 010 - 2, 1 + (2 << 3), (1 | 2) + 3, -4 // 2", r#"db "\n""#, "mov eax, [abs 0x1000]", "nop ; ret", "ret"]);
same_bytes!(repetition:
    [".macro pair a, b=9", r".byte \a, \b", ".endm", "pair 1", ".purgem pair", ".rept {N}", ".byte 2", ".endr",
     ".irp register, rax, r8", r"push \register", ".endr", ".if 1 < 2", ".byte 3", ".else", ".byte 4", ".endif"]
    == ["%macro pair 1-2 9", "db %1, %2", "%endmacro", "pair 1", "%unmacro pair 1-2", "times N db 2",
        "%macro each 1-*", "%rep %0", "push %1", "%rotate 1", "%endrep", "%endmacro", "each rax, r8",
        "%if 1 < 2", "db 3", "%else", "db 4", "%endif"],
    N = 2);

x86_global! {
    %macro remember 1
        [section .rodata]
        %%text: db %1
        __?SECT?__
        movzx eax, byte [%%text]
    %endmacro

    global reference_pushed, reference_counted
    reference_pushed: remember "x"; ret
    reference_counted: inc dword [count]; mov eax, [count]; ret

    section .bss
    count: resd 1
}

unsafe extern "C" {
    safe fn reference_pushed() -> u32;
    safe fn reference_counted() -> u32;
    safe fn reference_exported() -> u32;
    safe fn reference_renamed() -> u32;
}

#[test]
fn a_section_in_brackets_is_left_again() {
    assert_eq!(reference_pushed(), u32::from(b'x'));
}

#[test]
fn private_space_starts_as_zeros() {
    assert_eq!([reference_counted(), reference_counted()], [1, 2]);
}

mod three_ways {
    const LIMIT: u32 = 7;

    rasm::x86_fn! { unsafe extern "C" fn check() -> u32 { inc eax; ret } }

    std::arch::global_asm!(".globl {f}", "{f}:", "mov eax, {N}", "jmp {next}", N = const LIMIT, next = sym check, f = sym limit_0);
    rasm::x86_global!("global limit_1", "limit_1:", "mov eax, N", "jmp next", N = const LIMIT, next = sym check);
    rasm::x86_global! { global limit_2; limit_2: mov eax, const(LIMIT); jmp sym(check) }

    unsafe extern "C" {
        safe fn limit_0() -> u32;
        safe fn limit_1() -> u32;
        safe fn limit_2() -> u32;
    }

    #[test]
    fn give_the_same_function() {
        assert_eq!([limit_0(), limit_1(), limit_2()], [8; 3]);
    }
}

#[test]
fn cfg_attr_may_give_a_condition() {
    let among_tokens = rasm::x86! {
        #[cfg_attr(all(), cfg(any()))] db 9
        #[cfg_attr(any(), cfg(any()))] db 1
        #[cfg_attr(test, cfg(test), cfg_attr(test, cfg(not(test))),)] db 9
        #[cfg_attr(true, )] db 2
    };
    let in_strings = rasm::x86!(
        #[cfg_attr(test, cfg(false))]
        "db 9",
        "db 1, N",
        #[cfg_attr(test, cfg(false))] N = const 9,
        #[cfg_attr(test, cfg(true))] N = const 2,
    );
    assert_eq!([among_tokens.bytes(), in_strings.bytes()], [[1, 2], [1, 2]]);
}

trait Answer {
    extern "C" fn answer() -> u32;
}

impl Answer for u8 {
    x86_fn! {
        #[unsafe(naked)]
        extern "C" fn answer() -> u32 { mov eax, 42; ret }
    }
}

#[test]
fn a_function_that_is_marked_naked_may_be_safe() {
    assert_eq!(u8::answer(), 42);
}

static SEVEN: AtomicU32 = AtomicU32::new(7);

x86_fn! {
    #[unsafe(no_mangle)]
    #[cold]
    unsafe extern "C" fn reference_no_mangle() -> u32 { mov eax, [sym(SEVEN)]; ret }

    #[unsafe(export_name = "reference_renamed")]
    unsafe extern "C" fn renamed() -> u32 { mov eax, 8; ret }

    #[cfg(any())]
    unsafe extern "C" fn renamed() -> u32 { no such instruction }
}

x86_global! {
    extern reference_no_mangle
    global reference_exported
    reference_exported: jmp reference_no_mangle
}

#[test]
fn a_function_takes_the_attributes_of_a_naked_one() {
    assert_eq!((reference_exported(), reference_renamed()), (7, 8));
}

#[cfg(target_os = "linux")]
mod elf {
    use rasm::{x86_fn, x86_global};

    x86_global! {
        global reference_small, reference_default:function weak
        reference_small equ 0x21
        reference_default: mov eax, 3; ret
    }

    x86_fn! {
        #[unsafe(link_section = "reference_code")]
        unsafe extern "C" fn placed() -> u32 {
            extern reference_small, reference_default
            push rbx
            call [reference_default wrt ..got]
            pop rbx
            add al, reference_small
            ret
        }
    }

    unsafe extern "C" {
        static __start_reference_code: u8;
    }

    #[test]
    fn the_linker_fills_in_a_byte_and_a_table_entry() {
        assert_eq!(std::hint::black_box(placed as *const u8), &raw const __start_reference_code);
        // SAFETY: the function follows its signature.
        assert_eq!(unsafe { placed() }, 0x24);
    }
}
