//! Pins what rasm says about the mistakes that a newcomer is most likely to make.
//!
//! After a deliberate change, `INSTA_UPDATE=always cargo test -p rasm-core --test mistakes` rewrites the snapshots.

#![cfg(feature = "objects")]

use std::io;
use std::path::Path;

use rasm_core::{Format, Host, Options, Style, assemble};

/// Has one file, `macros.inc`.
struct Library;

impl Host for Library {
    fn read(&self, path: &Path, _limit: u64) -> io::Result<Vec<u8>> {
        let macros = "%macro clear 1\n    xor %1, %1\n%endmacro\n";
        if path == Path::new("macros.inc") { Ok(macros.into()) } else { Err(io::ErrorKind::NotFound.into()) }
    }
}

fn messages(format: Format, source: &[u8]) -> String {
    let assembly = assemble("main.asm", source, &Options::new(format), &Library);
    assert!(!assembly.diagnostics().is_empty(), "the mistake goes unremarked");
    assembly.diagnostics().iter().map(|diagnostic| diagnostic.render(Style::Plain) + "\n\n").collect()
}

macro_rules! mistakes {
    ($($name:ident: $format:ident, $source:expr;)*) => {$(
        #[test]
        fn $name() {
            let text = messages(Format::$format, $source.as_ref());
            insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
                insta::assert_snapshot!(text);
            });
        }
    )*};
}

mistakes! {
    // Names
    misspelled_mnemonic: Elf64, "mvo eax, 1";
    misspelled_mnemonic_alone: Elf64, "mov eax, 60\nsyscal";
    misspelled_register: Elf64, "mov rax, rbz";
    misspelled_label: Elf64, "print_string: ret\ncall print_strng";
    label_in_the_wrong_case: Elf64, "Message: db 0\nlea rsi, [rel message]";
    missing_extern: Elf64, "call printf";
    label_defined_twice: Elf64, "again: dec ecx\nagain: jnz again";
    local_label_out_of_scope: Elf64, "first:\n.done: ret\nsecond: jmp .done";
    register_as_label: Bin, "si: db 0";

    // Operands
    size_not_given: Elf64, "mov [rdi], 1";
    sizes_differ: Elf64, "mov eax, bl";
    two_memory_operands: Elf64, "mov [rdi], [rsi]";
    operand_missing: Elf64, "add eax";
    comma_missing: Elf64, "mov eax 1";
    immediate_as_destination: Elf64, "mov 1, eax";
    brackets_missing: Elf64, "mov eax, rbx + 4";
    division_by_an_immediate: Elf64, "div 10";
    shift_by_the_wrong_register: Elf64, "shl eax, ebx";
    immediate_into_segment_register: Bin, "mov ds, 0x7c0";
    bits_64_missing: Bin, "mov rax, 1";
    push_of_32_bits_in_64_bit_code: Elf64, "push eax";
    bad_16_bit_address: Bin, "mov al, [ax]";
    bad_scale: Elf64, "mov eax, [rbx + rcx*6]";
    high_byte_with_new_register: Elf64, "mov ah, sil";
    value_too_large: Elf64, "mov al, 256";

    // Layout
    short_jump_too_far: Bin, "again: times 140 nop\nloop again";
    boot_sector_too_large: Bin, "times 523 nop\ntimes 510-($-$$) db 0\ndw 0xAA55";
    data_in_bss: Elf64, "section .bss\ncount: dd 1";
    extern_in_flat_binary: Bin, "extern kernel_main\ncall kernel_main";
    org_in_object: Elf32, "org 0x7c00";

    // Other dialects
    att_syntax: Elf64, "movl $1, %eax";
    gas_directive: Elf64, ".globl main";
    masm_ptr: Elf32, "mov dword ptr [ebx], 1";
    masm_offset: Elf32, "text: mov eax, offset text";
    masm_procedure: Elf32, "main PROC\nret\nmain ENDP";
    c_comment: Elf64, "ret // done";
    hexadecimal_without_leading_digit: Bin, "mov al, FFh";

    // Text and macros
    string_not_closed: Bin, "db 'Hello, 0";
    curly_quotes: Bin, "db \u{201C}Hello\u{201D}, 0";
    non_breaking_space: Elf64, "xor\u{A0}eax, eax";
    saved_as_utf_16: Bin, b"\xFF\xFEn\0o\0p\0";
    include_not_found: Bin, "%include 'macro.inc'";
    misspelled_directive: Bin, "%defnie SIZE 4";
    endif_missing: Bin, "%ifdef DEBUG\nint3";
    endmacro_missing: Bin, "%macro halt 0\nhlt\nhalt";
    wrong_count_of_macro_arguments: Elf64, "%include 'macros.inc'\nclear eax, ebx";
    bad_macro_argument: Elf64, "%include 'macros.inc'\nclear 5";
    plain_label_in_macro: Bin, "%macro pause_here 0\nspin: loop spin\n%endmacro\npause_here\npause_here";
}
