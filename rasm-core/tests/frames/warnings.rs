//! The warning classes `abi`, `vzeroupper` and `unwind`.

use rasm_core::Format::{Elf32, Elf64, Win32, Win64};
use rasm_core::{Format, Style};

use crate::function;

/// Each warning's line and message.
fn warnings(controls: &[&str], format: Format, source: &str) -> Vec<(u32, String)> {
    let assembly = function(source, format, |options| {
        for control in controls {
            options.before(format!("[warning {control}]"));
        }
        options.unwind(controls.contains(&"+unwind"));
    });
    assembly.diagnostics().iter().map(|warning| (warning.span().unwrap().line(), warning.message().into())).collect()
}

/// The source draws one warning, at the instruction that starts with `>`.
#[track_caller]
fn warns(class: &str, format: Format, source: &str, message: &str) {
    let line = source.split('|').position(|line| line.starts_with('>')).unwrap() as u32 + 1;
    let found = warnings(&[class], format, &source.replace('>', ""));
    assert!(matches!(&found[..], [only] if only.0 == line && only.1.contains(message)), "{source}: {found:?}");
}

#[test]
fn a_saved_register_must_come_back() {
    for (format, source, register) in [
        (Elf64, ">xor ebx, ebx|mov ebx, 2|ret", "rbx"),
        (Elf64, ">add r12, rdi|jmp g", "r12"),
        (Elf64, ">inc rbp|ret", "rbp"),
        (Elf64, ">cpuid|ret", "rbx"),
        (Elf64, "add rdi, rsi|>lea r13, [rdi + rdx]|cmp rsi, r13|ret", "r13"),
        (Elf64, "test edi, edi|jz .a|>mov bh, 1|.a: ret", "rbx"),
        (Elf64, "push rbx|>mov ebx, 1|pop rax|ret", "rbx"),
        (Elf64, "call .h|ret|.h:|>mov r15, [rdi]|ret", "r15"),
        (Elf64, "push rbx|>mov ebx, 1|mov [rsp], rax|pop rbx|ret", "rbx"),
        (Win64, ">pxor xmm6, xmm6|ret", "xmm6"),
        (Win64, ">vmovups ymm15, [rcx]|vzeroupper|ret", "xmm15"),
        (Win64, "movaps [rsp + 8], xmm7|>paddd xmm7, xmm0|movaps xmm7, [rsp + 24]|ret", "xmm7"),
        (Win64, ">rep stosb|ret", "rdi"),
        (Win64, "push rdi|>rep movsb|pop rdi|ret", "rsi"),
        (Win32, ">mov esi, [esp + 4]|ret 4", "esi"),
        (Win32, ">mov esi, 1|push eax|call g|ret", "esi"),
        (Elf64, "push rbx|mov [rdi], rsp|>mov r12d, 1|sub rsp, rsi|mov rsp, [rdi]|pop r12|pop rbx|ret", "r12"),
        // `rep stosq`, and `vaesenc zmm9, zmm1, [rsp + 64]`.
        (Win64, ">nop|db 0xF3, 0x48, 0xAB|ret", "rdi"),
        (Win64, ">nop|db 0x62, 0x72, 0x75, 0x48, 0xDC, 0x4C, 0x24, 0x01|ret", "xmm9"),
    ] {
        warns(
            "+abi",
            format,
            source,
            &format!("`f` returns with {register} changed, which its caller expects to keep"),
        );
    }
}

#[test]
fn the_other_rules_are_checked() {
    for (format, source, message) in [
        (Elf64, ">push rbx|push rbp|pop rbp|ret", "8 bytes left on the stack"),
        (Elf64, ".a:|>push rax|dec ecx|jnz .a|ret", "8 bytes left on the stack"),
        (Elf64, "jz .b|.a:|>push rax|dec ecx|jnz .a|.b: ret", "8 bytes left on the stack"),
        (
            Elf64,
            "push rbp|mov rbp, rsp|push rbx|>mov ebx, 9|.a: push rax|dec ebx|jnz .a|pop rbx|leave|ret",
            "rbx changed",
        ),
        (Elf64, "mov rax, rsp|sub rsp, 32|>and rsp, -32|ret", "still realigned"),
        (Elf64, "push rax|call .h|pop rax|ret|.h:|>push rax|nop|ret", "this code returns with 8 bytes left"),
        (Win64, ">nop|db 0x66, 0x0F, 0x38, 0xDC, 0xF0|ret", "xmm6 changed"),
        (Elf64, "lea rax, [callback]|ret|callback:|>push rbx|nop|ret", "`callback` returns with 8 bytes left"),
        (Elf64, ">push rbx|ret", "8 bytes left on the stack"),
        (Win32, "extern __chkstk|mov eax, 8192|>call __chkstk|add esp, 4096|ret", "4096 bytes left on the stack"),
        (Elf32, "push eax|pop eax|>pop eax|ret", "4 bytes too many"),
        (Elf64, ">call g|ret", "8 bytes past a multiple of 16"),
        (Elf64, "push rbp|mov rbp, rsp|and rsp, -32|push rax|>call rdi|leave|ret", "8 bytes past a multiple of 16"),
        (Win64, "sub rsp, 40|call .h|add rsp, 40|ret|.h:|>call g|ret", "8 bytes past a multiple of 16"),
        (Win64, ">mov [rsp - 8], rcx|ret", "8 bytes below the stack pointer"),
        (Win32, "lea eax, [esp - 16]|>mov [eax + 4], ecx|ret", "12 bytes below the stack pointer"),
        (Elf64, ">std|rep movsb|ret", "returns with the direction flag set"),
        (Elf64, "push rax|>std|call g|pop rax|ret", "makes a call with the direction flag set"),
        (Elf64, "test edi, edi|jz .a|ret|.a:|>mov eax, 1", "runs off its end"),
        (Elf64, "lea rax, [.text]|>mov edx, 2|.text: db 'hi'", "runs off its end"),
    ] {
        warns("+abi", format, source, message);
    }
    warns("+vzeroupper", Elf64, ">vpxor ymm0, ymm1, ymm1|ret", "without `vzeroupper`");
}

#[test]
fn nothing_is_said_that_is_not_proved() {
    for (format, source) in [
        (Elf64, "mov [rdi], rbx|xor ebx, ebx|mov rbx, [rdi]|ret"),
        (Elf64, "movq xmm0, rbx|xor ebx, ebx|movq rbx, xmm0|ret"),
        (Elf64, "mov rsi, rbx|cpuid|xchg rsi, rbx|ret"),
        (Elf64, "add rbx, rdi|sub rbx, rdi|add r12, 8|sub r12, 8|ret"),
        (Elf64, "push rbx|jz .a|mov ebx, 1|.a: jz .b|mov rbx, [rsp]|.b: pop rax|ret"),
        (Elf64, "jz .a|push rbx|mov ebx, 1|.a: jz .b|pop rbx|.b: ret"),
        (Elf64, "push rbx|call .h|pop rbx|ret|.h: mov ebx, 1|ret"),
        (Elf64, "push rbx|mov ebx, 1|call .h|pop rax|ret|.h: mov rbx, [rsp + 8]|ret"),
        (Elf64, "lea rax, [.a]|push rax|ret|.a: ret"),
        (Elf64, "mov [rsp - 8], rax|std|rep movsb|cld|ret"),
        (Elf64, "mov ecx, 5|.a: push rax|loop .a|add rsp, 40|ret"),
        (Elf64, "push rbp|mov rbp, rsp|push rbx|mov ebx, 5|.a: push rax|dec ebx|jnz .a|add rsp, 40|pop rbx|leave|ret"),
        (Elf64, ".a: push rax|push rax|loop .a|.b: pop rax|dec edx|jnz .b|ret"),
        (Elf64, "jz .a|push rax|.a: jz .b|pop rax|ret|.b: ret"),
        (Elf64, "and rsp, -16|add rsp, 8|ret"),
        (Elf64, "pushfq|std|popfq|ret"),
        (Elf64, "push rax|call g"),
        (Elf64, "mov ebx, 1|mov eax, 60|syscall|global h|h: ret"),
        (Elf64, "mov eax, 1|global h|h: ret"),
        (Elf64, "ret|global f.part|f.part: mov ebx, 1|ret"),
        (Elf64, "ret|global _start|_start: pop rdi|call g|ret"),
        (Elf64, "%pragma unwind off|mov rbx, [rdi]|ret"),
        (Elf64, "[warning -abi]|mov rbx, [rdi]|ret|[warning +abi]"),
        (Elf64, "vpxor ymm0, ymm1, ymm1|vzeroupper|vpxord zmm16, zmm1, zmm1|ret"),
        (Elf64, "ret|section .rodata|global table|table: align 16|dd 1"),
        (Elf64, "push rdi|ret"),
        (Elf64, "jz .a|lea rax, [.h]|.a: jz .b|call rax|.b: ret|.h: ret"),
        (Elf64, "mov rax, rbx|xor rax, rdi|mov ebx, 1|xor rax, rdi|mov rbx, rax|ret"),
        (Elf64, "lea rax, [rbx + rdi]|mov ebx, 1|sub rax, rdi|mov rbx, rax|ret"),
        (Elf64, "push rbp|mov rbp, rsp|mov rbx, [rdi]|mov rsp, [rdi + 8]|pop rbp|ret"),
        (Elf64, "push rbx|mov [rdi], r12|mov [rdi + 8], rsp|mov r12, [rsi]|mov rsp, [rsi + 8]|pop rbx|ret"),
        // `vaesenc zmm25, zmm1, zmm2`.
        (Win64, "nop|db 0x62, 0x62, 0x75, 0x48, 0xDC, 0xCA|ret"),
        (Elf64, "or rbx, rbx|lea rbp, [rbp + rdi]|sub rbp, rdi|ret"),
        (Elf64, ".a: dec ecx|jz .a|jnz .a"),
        (Elf64, "mov [rsp - 24], rbx|mov ebx, 1|call .h|mov rbx, [rsp - 24]|ret|.h: ret"),
        (Elf64, "push rax|jz .a|mov ebx, edi|call g|.a: pop rax|ret"),
        (Elf64, "push rax|lea rdi, [callback]|call g|callback: ret"),
        (Elf64, "push rax|call g|unused: ret"),
        (Elf64, "push rax|jz fine|global inner|inner: call g|ud2|fine: pop rax|ret"),
        (Elf32, "jz .a|mov eax, 1|mov ebx, 0|int 0x80|.a: ret"),
        (Win32, "push eax|call g|ret"),
        (Win32, "enter 0, 0|push ebx|mov ebx, 1|push 1|call g|pop ebx|leave|ret"),
        (Win32, "enter 0, 0|push ebx|mov ebx, 1|push 1|call g|mov ebx, [esp]|leave|ret"),
        (Win32, "extern __chkstk|enter 0, 0|mov eax, 8192|call __chkstk|mov [ebp - 100], eax|leave|ret"),
        (Win64, "extern __chkstk|mov eax, 8192|call __chkstk|sub rsp, rax|add rsp, 8192|ret"),
        (Win64, "vmovaps xmm16, xmm6|pxor xmm6, xmm6|vmovaps xmm6, xmm16|ret"),
        (Win64, "fxsave [rcx]|vzeroall|fxrstor [rcx]|ret"),
    ] {
        assert_eq!(warnings(&["+abi", "+vzeroupper"], format, source), [], "{source}");
    }
}

#[test]
fn only_its_name_turns_a_class_on() {
    let source = "mov ebx, 1|vpxor ymm0, ymm1, ymm1|ret";
    assert_eq!(warnings(&["+all"], Elf64, source), []);
    assert_eq!(warnings(&["+abi", "-all"], Elf64, source), []);
    assert_eq!(warnings(&[], Elf64, &format!("nop|[warning +abi]|{source}")).len(), 1);
}

#[test]
fn a_gap_in_the_tables_is_shown_with_its_cause() {
    for (format, source, cause) in [
        (Elf64, "nop|>sub rsp, rdi|call g|ud2", "the depth of the stack is unknown"),
        (Elf64, "mov [rdi], rbx|>mov ebx, 1|mov rbx, [rdi]|ret", "could not get rbx back"),
        (Elf64, "push rbx|>ret", "with another depth"),
        (Elf64, "cli|>iretq", "not to a caller"),
        (Elf64, ">cli|db 0x50|ret", "goes on into data"),
        (Elf64, ">call rbx|ud2", "does not look as if it were called"),
        (Elf64, "ret|>ret", "no known path"),
        (Win64, "mov rax, rsp|and rsp, -32|>mov rsp, rax|ret", "Windows cannot describe"),
    ] {
        warns("+unwind", format, source, cause);
    }
}

#[test]
fn a_warning_shows_the_fault_and_the_exit_through_macros() {
    let source = "%macro clear 1|pxor %1, %1|%endmacro|%macro finish 0|ret|%endmacro|clear xmm6|finish";
    let assembly = function(source, Win64, |options| _ = options.before("[warning +abi]"));
    insta::assert_snapshot!(assembly.diagnostics()[0].render(Style::Plain));
}
