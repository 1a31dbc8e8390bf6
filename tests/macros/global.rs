//! `x86_global!`.

use std::sync::atomic::{AtomicU64, Ordering};

use rasm::x86_global;

const ENTRIES: usize = 3;
static COUNTER: AtomicU64 = AtomicU64::new(40);

#[unsafe(no_mangle)]
extern "sysv64" fn global_test_double(value: u64) -> u64 {
    value * 2
}

x86_global! {
    extern global_test_double, global_test_second
    global global_test_first:function, global_test_table:data, global_test_space, global_test_space_end
    global_test_first:
        mov rdi, [sym(COUNTER)]
        add rdi, [private]
        push rbx
        call global_test_double
        pop rbx
        mov rdi, rax
        jmp global_test_second

    section .data align=8
    private: dq 1
    global_test_table:
        times const(ENTRIES) dq private + const(ENTRIES)
        dq private

    section .bss
        resb 1
    alignb const(1 << 10)
    global_test_space: resq const(ENTRIES) * 2
    global_test_space_end:
}

// Its private labels have the same names as those of the call above.
x86_global!(
    "global global_test_second:function hidden
     global_test_second: lea rax, [rdi + STEP]
                         add rax, [private]
                         ret
     section .rodata
     private: dq 100",
    STEP = const 1000,
);

unsafe extern "sysv64" {
    safe fn global_test_first() -> u64;
    safe static global_test_table: [usize; ENTRIES + 1];
    safe static global_test_space: [u64; 0];
    safe static global_test_space_end: [u64; 0];
}

#[test]
fn calls_reach_each_other_and_rust() {
    assert_eq!(global_test_first(), (COUNTER.load(Ordering::Relaxed) + 1) * 2 + 1100);
}

#[test]
fn rust_values_size_and_align_its_data() {
    let [entries @ .., private] = global_test_table;
    assert_eq!(entries, [private + ENTRIES; ENTRIES]);
    let (start, end) = ((&raw const global_test_space).addr(), (&raw const global_test_space_end).addr());
    assert_eq!((std::hint::black_box(start) % 1024, std::hint::black_box(end) - start), (0, 48));
}

#[cfg(target_os = "linux")]
mod elf {
    use rasm::{x86_fn, x86_global};

    x86_global! {
        global global_test_started, global_test_local:function, global_test_absent, global_test_mixed
        extern global_test_nowhere:weak
        common global_test_common 16:16

        start: mov dword [global_test_started], 7; ret
        global_test_local:
            mov rcx, [rel local wrt ..gottpoff]
            inc dword [fs:rcx]
            mov eax, [fs:rcx]
            ret
        global_test_mixed:
            bits 16; mov ax, 1
            bits 32; inc eax

        section .init_array; dq start
        section .tdata; dd 0; local: dd 20
        section .data; global_test_started: dd 0
        section .data.rel.ro; global_test_absent: dq global_test_nowhere, global_test_common
        section rasm_entries align=4; dd 1
    }

    x86_fn! {
        unsafe extern "C" fn with_sections() -> u32 {
            global global_test_inner:function
            mov eax, [started]
            mov rcx, [rel local wrt ..gottpoff]
            add eax, [fs:rcx]
            ret
            global_test_inner: mov eax, 5; ret
            start: mov dword [started], 300; ret

            section .init_array; dq start
            section .data; started: dd 0
            section .tdata; local: dd 40
            section rasm_entries nowrite align=4; dd 2
        }

        unsafe extern "C" fn elsewhere() -> *const u8 {
            section rasm_code exec
            lea rax, [$]
            ret
        }
    }

    unsafe extern "C" {
        safe static global_test_started: u32;
        safe static global_test_absent: [usize; 2];
        safe static global_test_mixed: [u8; 4];
        safe fn global_test_local() -> u32;
        safe fn global_test_inner() -> u32;
        safe static __start_rasm_entries: [u32; 2];
        safe static __start_rasm_code: u8;
    }

    #[test]
    fn the_loader_finds_initialisers_and_thread_locals() {
        assert_eq!((global_test_started, global_test_local(), global_test_local()), (7, 21, 22));
        assert_eq!(std::thread::spawn(|| global_test_local()).join().unwrap(), 21);
        // SAFETY: the function follows its signature.
        assert_eq!((unsafe { with_sections() }, global_test_inner()), (340, 5));
    }

    #[test]
    fn the_linker_gathers_sections_by_name() {
        assert_eq!(__start_rasm_entries.iter().sum::<u32>(), 3);
        // SAFETY: the function follows its signature.
        assert_eq!(unsafe { elsewhere() }, &raw const __start_rasm_code);
    }

    #[test]
    fn symbols_may_be_weak_or_common_and_bits_may_change() {
        let [absent, common] = global_test_absent;
        assert_eq!((absent, common % 16, common != 0, global_test_mixed), (0, 0, true, [0xB8, 1, 0, 0x40]));
    }
}
