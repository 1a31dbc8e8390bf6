//! `x86_fn!`.

use std::mem::offset_of;
use std::sync::atomic::{AtomicU64, Ordering};

use rasm::x86_fn;

#[repr(C)]
struct Pair {
    first: u64,
    second: u64,
}

static TOTAL: AtomicU64 = AtomicU64::new(0);

extern "sysv64" fn triple(value: u64) -> u64 {
    value * 3
}

x86_fn! {
    /// Attributes and visibility pass through.
    #[must_use]
    pub(crate) unsafe extern "sysv64" fn add(a: u64, b: u64) -> u64 { lea rax, [rdi + rsi]; ret }

    unsafe extern "sysv64" fn second(pair: &Pair) -> u64 {
        mov rax, [rdi + const(offset_of!(Pair, second))]
        add rax, const(-1)
        ret
    }

    unsafe extern "sysv64" fn call_rust(value: u64) -> u64 {
        push rbx
        call sym(triple)
        pop rbx
        lock add [sym(TOTAL)], rax
        mov rdi, rax
        cmp rax, 3
        jne sym(triple)
        ret
    }

    unsafe extern "sysv64" fn count_down(value: u64) -> u64 {
        dec rdi
        jnz sym(count_down)
        jmp .over
        jmp sym(count_down)
        .over: mov eax, 7
        ret
    }

    unsafe extern "sysv64" fn next_ticket() -> u64 {
        mov rax, [step]; add [ticket], rax; inc qword [calls]
        mov rax, [ticket]; add rax, [calls]
        ret
        section .rodata; step: dq const(1000)
        section .data; ticket: dq 5000
        section .bss; calls: resq 1
    }

    unsafe extern "sysv64" fn choose(index: u64, value: u64) -> u64 {
        lea rax, [absolute_table]
        xchg rdi, rsi
        jmp [rax + rsi*8]
        by_distance:
            lea rax, [relative_table]
            movsxd rcx, dword [rax + 4]
            add rax, rcx
            jmp rax
        section .text.cold
        cold: mov eax, 9; ret
        section .rodata align=8
        absolute_table: dq by_distance, sym(triple)
        relative_table: dd 0, cold - relative_table
    }

    unsafe extern "sysv64" fn aligned_addresses() -> u64 {
        lea rax, [code]; lea rcx, [data]; or rax, rcx; ret
        align 64; code: ret
        section .rodata; db 1; align 64; data: db 1
    }

    unsafe extern "C" fn absolute_value(value: i32) -> i32 { "extern $abs\n jmp $abs ; the C library's" }

    unsafe extern "win64" fn scaled(value: u64) -> u64 { "imul rax, rcx, FACTOR\n ret", FACTOR = const 6 }
}

impl Pair {
    x86_fn! {
        unsafe extern "sysv64" fn sum(&self) -> u64 { mov rax, [rdi]; add rax, [rdi + 8]; ret }
    }
}

#[test]
fn functions_take_arguments_and_constants() {
    let pair = Pair { first: 1, second: 20 };
    // SAFETY: each function follows its signature.
    assert_eq!(unsafe { [add(2, 3), second(&pair), pair.sum(), scaled(7)] }, [5, 19, 21, 42]);
}

#[test]
fn functions_call_rust_and_c() {
    // SAFETY: each function follows its signature.
    assert_eq!(unsafe { (call_rust(1), call_rust(2), absolute_value(-4)) }, (3, 18, 4));
    assert_eq!(TOTAL.load(Ordering::Relaxed), 9);
}

#[test]
fn a_jump_to_a_nearby_symbol_keeps_its_length() {
    // SAFETY: the function follows its signature.
    assert_eq!(unsafe { count_down(3) }, 7);
}

#[test]
fn a_function_has_constants_and_variables_of_its_own() {
    // SAFETY: no other test calls the function.
    assert_eq!(unsafe { [next_ticket(), next_ticket()] }, [6001, 7002]);
}

#[test]
fn tables_point_into_the_code() {
    // SAFETY: the indices are in the table.
    assert_eq!(unsafe { [choose(0, 0), choose(1, 5)] }, [9, 15]);
}

#[test]
fn sections_keep_their_alignment() {
    // SAFETY: the function follows its signature.
    assert_eq!(unsafe { aligned_addresses() } % 64, 0);
}

#[test]
fn a_function_can_be_local_and_come_from_a_macro() {
    macro_rules! constant_function {
        ($visibility:vis $name:ident = $value:expr) => {
            x86_fn! {
                $visibility unsafe extern "sysv64" fn $name() -> u32 {
                    mov eax, [value]
                    ret
                    section .rodata
                    value: dd const($value)
                }
            }
        };
    }
    constant_function!(one = 1);
    constant_function!(pub two = 1 + 1);
    // SAFETY: each function follows its signature.
    assert_eq!(unsafe { [one(), two()] }, [1, 2]);
}

#[test]
fn the_output_format_is_the_targets() {
    x86_fn! {
        unsafe extern "C" fn format() -> *const std::ffi::c_char {
            lea rax, [name]; ret
            name: db %str(__?OUTPUT_FORMAT?__), " ", %str(__OUTPUT_FORMAT__), 0
        }
    }
    let expected = match std::env::consts::OS {
        "windows" => c"win64 win64",
        "macos" => c"macho64 macho64",
        _ => c"elf64 elf64",
    };
    // SAFETY: the function gives a string that ends in a zero.
    assert_eq!(unsafe { std::ffi::CStr::from_ptr(format()) }, expected);
}

#[test]
fn rust_values_decide_a_functions_instructions() {
    const STEPS: u32 = 4;
    x86_fn! {
        #[cfg(test)]
        %define STEP const(STEPS * 10)

        unsafe extern "sysv64" fn count(index: usize) -> u32 {
            lea rcx, [table]
            mov eax, [rcx + index*4]
            %rep const(STEPS)
                add eax, STEP
            %endrep
            %if const(STEPS) > 3
                inc eax
            %else
                ud2
            %endif
            ret
            table:
            %rep const(STEPS)
                dd ($ - table) * 250
            %endrep
        }
    }
    // SAFETY: the index is in the table.
    assert_eq!(unsafe { [count(0), count(3)] }, [161, 3161]);
}
