//! Multiplies by recursion, with a stack frame for each step, and prints the steps through libc's `printf`.
//!
//! It follows the System V calling convention, so it is for Linux and macOS on x86-64.

#![allow(unsafe_code)]

#[cfg(all(unix, target_arch = "x86_64"))]
rasm::x86_fn! {
    unsafe extern "sysv64" fn multiply(value: u64, times: u64) -> u64 {
        extern printf
        %define value qword [rbp - 8]
        %define count qword [rbp - 16]
        %define product qword [rbp - 24]

        multiply:
            xor eax, eax
            test rsi, rsi
            jz .done
            push rbp
            mov rbp, rsp
            sub rsp, 32
            mov value, rdi
            mov count, rsi

            dec rsi
            call multiply
            add rax, value
            mov product, rax

            lea rdi, [format]
            mov rsi, value
            mov rdx, count
            mov rcx, rax
            xor eax, eax // no arguments in vector registers
            call printf

            mov rax, product
            leave
        .done:
            ret

        section .rodata
        format: db c"%llu * %llu = %llu\n"
    }
}

fn main() {
    // SAFETY: the function follows its signature, and seven frames fit any stack.
    #[cfg(all(unix, target_arch = "x86_64"))]
    assert_eq!(unsafe { multiply(6, 7) }, 42);
    #[cfg(not(all(unix, target_arch = "x86_64")))]
    eprintln!("this example needs Linux or macOS on x86-64");
}
