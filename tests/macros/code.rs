//! What a `Code` tells about itself.

use rasm::{Code, RelocationKind, SectionKind, Target, include_x86, x86};

const PROGRAM: Code = x86! {
    extern log
    main:
        lea rax, [table]
        call log
    .done:
        ret
    section .bss
    counter: resq 1
    section .rodata align=8
    table: dq main
    SIZE equ $ - table
    section .data
        db 7
};

#[test]
fn sections_lie_end_to_end_with_the_zeroed_last() {
    let sections = PROGRAM.sections().iter().map(|it| (it.name(), it.kind(), it.offset(), it.size(), it.alignment()));
    assert_eq!(
        sections.collect::<Vec<_>>(),
        [
            (".text", SectionKind::Code, 0, 13, 1),
            (".rodata", SectionKind::Constants, 16, 8, 8),
            (".data", SectionKind::Variables, 24, 1, 4),
            (".bss", SectionKind::Zeroed, 28, 8, 4),
        ]
    );
    assert_eq!((PROGRAM.bytes().len(), PROGRAM.alignment(), PROGRAM.origin()), (25, 8, None));
}

#[test]
fn names_and_attributes_decide_what_a_section_holds() {
    let code = x86! {
        section .text.cold; db 1
        section .boot exec align=2; db 1
        section .table nowrite; db 1
        section .rodata.str; db 1
        section .other; db 1
        section .stack nobits write; resb 1
    };
    use SectionKind::{Code, Constants, Variables, Zeroed};
    let kinds: Vec<_> = code.sections().iter().map(|section| section.kind()).collect();
    assert_eq!(kinds, [Code, Code, Code, Constants, Constants, Variables, Zeroed]);
}

#[test]
fn labels_and_constants_are_found_at_compile_time() {
    const FOUND: [Option<usize>; 4] =
        [PROGRAM.label("main.done"), PROGRAM.label("counter"), PROGRAM.label("SIZE"), PROGRAM.label("mai")];
    const SIZE: Option<i64> = PROGRAM.constant("SIZE");
    assert_eq!((FOUND, SIZE), ([Some(12), Some(28), None, None], Some(8)));
    let labels: Vec<_> = PROGRAM.labels().iter().map(|label| (label.name(), label.section())).collect();
    assert_eq!(labels, [("main", 0), ("main.done", 0), ("counter", 3), ("table", 1)]);
}

#[test]
fn relocations_describe_their_fields() {
    let table = PROGRAM.relocations().iter().map(|it| (it.offset(), it.width(), it.kind(), it.target(), it.addend()));
    assert_eq!(
        table.collect::<Vec<_>>(),
        [
            (3, 4, RelocationKind::Relative, Target::Section(1), -4),
            (8, 4, RelocationKind::Relative, Target::External("log"), -4),
            (16, 8, RelocationKind::Absolute, Target::Section(0), 0),
        ]
    );
}

#[test]
fn relocations_give_the_line_of_the_rust_file() {
    let first = line!();
    let tokens = x86! {
        extern log; nop

        call log
    };
    let string = x86!(
        "extern log
         call log"
    );
    let place = |code: Code| (code.relocations()[0].file(), code.relocations()[0].line());
    assert_eq!([place(tokens), place(string)], [(file!(), first + 4), (file!(), first + 8)]);
}

#[test]
fn a_file_includes_from_beside_itself_and_from_the_crate() {
    let code = include_x86!("tests/macros/asm/main.asm", VALUE = const 3);
    assert_eq!(code.bytes()[..3], [1, 2, 3]);
    let places: Vec<_> = code.relocations().iter().map(|it| (it.file().replace('\\', "/"), it.line())).collect();
    assert_eq!(places, [("tests/macros/asm/main.asm".into(), 5), ("tests/macros/asm/beside.inc".into(), 3)]);
}

#[test]
fn an_origin_resolves_all_but_externals() {
    let code = x86! { bits 16; org 0x7C00; extern other; mov si, text; call other; text: db 1 };
    assert_eq!(code.bytes(), [0xBE, 0x06, 0x7C, 0xE8, 0, 0, 1]);
    assert_eq!((code.origin(), code.relocations().len(), code.label("text")), (Some(0x7C00), 1, Some(6)));
}

#[test]
fn an_array_has_the_distances_between_sections() {
    static BYTES: [u8; 9] = x86! { mov eax, [value]; section .rodata; value: db 5 }.to_array();
    assert_eq!(BYTES, [0x8B, 0x05, 2, 0, 0, 0, 0, 0, 5]);
}

#[test]
fn no_source_gives_no_bytes() {
    const EMPTY: [u8; 0] = x86! {}.to_array();
    assert_eq!((EMPTY, x86!("").link_into(&mut [], 1, |_| None)), ([], Ok(0)));
}

#[test]
fn printing_shows_labels_and_relocations_among_the_bytes() {
    let expected = "\
SIZE equ 8
section .text (code, size 13, align 1)
main:
  0000  48 8d 05 00 00 00 00  <- 0003: 32-bit relative .rodata-4
  0007  e8 00 00 00 00  <- 0008: 32-bit relative log-4
main.done:
  000c  c3
section .rodata (constants, size 8, align 8)
table:
  0010  00 00 00 00 00 00 00 00  <- 0010: 64-bit absolute .text+0
section .data (variables, size 1, align 4)
  0018  07
section .bss (zeroed, size 8, align 4)
counter: 001c
";
    assert_eq!(PROGRAM.to_string(), expected);
    assert_eq!(format!("{PROGRAM:?}"), expected);
}
