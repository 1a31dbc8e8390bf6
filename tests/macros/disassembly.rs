//! Code and loaded code as instructions.

use rasm::{Code, Mode, x86};

/// The lines without their addresses and bytes.
fn texts(listing: &str) -> Vec<&str> {
    listing.lines().map(|line| if line.starts_with(' ') { line.rsplit("  ").next().unwrap() } else { line }).collect()
}

static COUNTER: u32 = 0;

const PROGRAM: Code = x86! {
    bits 64
    extern log
    main:
        lea rdi, [rel message + 1]
        cmp dword [rel count], 5
        je .done
        mov rax, sym(COUNTER)
        call log
    .done:
        ret
    table: dq main, .end
    .end:
    section .rodata
    message: db "hi", 0
    section .bss
    count: resd 1
};

const CODE_LINES: [&str; 12] = [
    "section .text",
    "main:",
    "lea rdi,[rel message+0x1]",
    "cmp dword [rel count],byte +0x5",
    "jz main.done",
    "mov rax,sym(COUNTER)",
    "call log",
    "main.done:",
    "ret",
    "table:",
    "dq main",
    "dq table.end",
];

#[test]
fn labels_and_relocations_go_by_name() {
    let listing = PROGRAM.disassemble(Mode::Bits64);
    let rest = ["table.end: 0030", "section .rodata", "message:", "db 0x68,0x69,0x00", "section .bss", "count: 0034"];
    assert_eq!(texts(&listing), [&CODE_LINES[..], &rest].concat());
}

#[test]
fn code_with_an_origin_has_its_addresses() {
    let listing = x86! { bits 16; org 0x7C00; start: mov ax, 1; jmp start }.disassemble(Mode::Bits16);
    let lines =
        ["start:", "  7c00  b8 01 00                 mov ax,0x1", "  7c03  eb fb                    jmp short start"];
    assert_eq!(listing.lines().skip(1).collect::<Vec<_>>(), lines);
}

#[test]
fn a_label_ends_data_but_not_an_instruction_whose_number_it_names() {
    let listing = x86! { bits 32; db 0x8B; patched: mov eax, 1; value equ $ - 4; ret }.disassemble(Mode::Bits32);
    assert_eq!(texts(&listing)[1..], ["db 0x8b", "patched:", "mov eax,0x1", "value equ $-4", "ret"]);
}

#[cfg(target_arch = "x86_64")]
#[test]
fn loaded_code_has_its_real_addresses() {
    let loaded = PROGRAM.load(|_| Some(0x1000)).unwrap();
    let listing = loaded.disassemble();
    assert_eq!(texts(&listing)[..12], CODE_LINES);
    assert!(listing.contains(&format!("main:\n  {:x}  48 8d 3d", loaded.start().addr())), "{listing}");
    assert!(listing.contains("db 0x68,0x69,0x00"), "{listing}");
    assert!(listing.ends_with(&format!("count: {:x}\n", loaded.address("count").unwrap().addr())), "{listing}");
}

#[cfg(target_arch = "x86_64")]
#[test]
fn a_module_keeps_its_names() {
    use rasm::rasm_core::{FileSystem, Format, Options, assemble};

    let source = "extern log\nstart: jmp log\nsection .data\nflag: db 1";
    let assembly = assemble("a.asm", source, &Options::new(Format::Image), &FileSystem);
    let listing = rasm::load_module(assembly.module().unwrap(), |_| Some(0x1000)).unwrap().disassemble();
    assert_eq!(texts(&listing)[..4], ["section .text", "start:", "jmp log", "section .data"]);
    assert!(texts(&listing)[4].starts_with("flag: "), "{listing}");
}
