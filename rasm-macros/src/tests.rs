//! Expansions for targets that the tests cannot be compiled for.

use crate::call::{Call, Reader};

fn expand_for(reader: Reader, call: &str) -> String {
    syn::parse_str::<Call>(&format!("rasm {call}")).unwrap().expand(reader).to_string()
}

fn global(target: &str, source: &str) -> String {
    expand_for(Reader::Compiler, &format!("global ({target}) {{ {source} }}"))
}

#[test]
fn plain_code_is_one_call() {
    let expansion = expand_for(Reader::Compiler, "code () { xor eax, eax\n ret }");
    assert_eq!(expansion, r#"rasm :: __expansion :: text (b"1\xC0\xC3")"#);
}

#[test]
fn the_output_format_is_the_targets() {
    let formats = [
        ("hosted_elf x86_64", "elf64"),
        ("elf x32", "elfx32"),
        ("elf x86", "elf32"),
        ("coff x86_64", "win64"),
        ("coff x86", "win32"),
        ("macho x86_64", "macho64"),
    ];
    for (target, format) in formats {
        let expansion = global(target, "%error format __?OUTPUT_FORMAT?__");
        assert!(expansion.contains(&format!("\"format {format}\"")), "{expansion}");
    }
}

#[test]
fn what_a_platform_cannot_do_is_refused() {
    let refusals = [
        ("coff x86_64", "section .tdata; dd 1", "is thread-local, which only ELF targets can"),
        ("macho x86_64", "section .init_array; dq 0", "`__DATA,__mod_init_func`"),
        ("macho x86_64", "section .a_name_of_many_letters; db 1", "at most 16 bytes"),
        ("macho x86_64", "section .patch exec write; nop", "is writable code"),
        ("macho x86_64", "here: dd here", "cannot put an address into 32 bits"),
        ("coff x86_64", "here: dw here", "cannot put an address into 16 bits"),
        ("coff x86", "extern far_away; jmp short far_away", "cannot put a distance into 8 bits"),
        ("coff x86_64", "global f:protected; f: ret", "is `protected`"),
        ("elf x86_64", "section .text.table noexec; db 1", "attributes that these take away"),
        ("elf other", "nop", "this is x86 code, but the target is not"),
    ];
    for (target, source, cause) in refusals {
        let expansion = global(target, source);
        assert!(expansion.contains("compile_error") && expansion.contains(cause), "{source}: {expansion}");
    }
}

#[test]
fn a_32_bit_slot_is_lost_where_a_callee_may_have_popped() {
    let is_lost = |body: &str| {
        let function = format!("unsafe extern \"C\" fn f(a: u32) {{ \"extern g\", {body} }}");
        expand_for(Reader::Compiler, &format!("functions (coff x86) {{ {function} }}")).contains("stack is unknown")
    };
    let balanced = r#""push a", "call g", "mov eax, a", "pop ecx", "ret""#;
    let popped = r#""push a", "call g", "mov eax, a", "ret""#;
    let framed = r#""enter 0, 0", "push a", "call g", "mov eax, a", "leave", "ret""#;
    assert_eq!([balanced, popped, framed].map(is_lost), [false, true, true]);
}

#[test]
fn names_stay_text_in_the_template() {
    assert!(global("elf x86_64", r#""section .a{b}\n db 1""#).contains(r#".pushsection \".a{{b}}\""#));
    assert!(global("elf x86_64", r#"r"section a\b""#).contains("cannot have the characters"));
}

#[test]
fn an_editor_gets_the_signature_and_the_operands() {
    let call = r#"functions (elf x86_64) { pub unsafe extern "C" fn f(a: u8) -> u8 { mov al, const(LIMIT) ret } }"#;
    let expansion = expand_for(Reader::Editor, call);
    assert!(expansion.contains("fn f (a : u8) -> u8 { let _ = LIMIT ;"), "{expansion}");
    assert!(!expansion.contains("compile_error"), "{expansion}");
}
