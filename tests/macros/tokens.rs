//! Assembly written as Rust tokens.

use rasm::x86;

#[test]
fn semicolons_and_line_breaks_end_statements() {
    let code = x86! {
        xor eax, eax; ; nop;
        // A comment.
        /// A doc comment.
        ret /* Another. */
    };
    assert_eq!(code.bytes(), [0x31, 0xC0, 0x90, 0xC3]);
}

#[test]
fn a_line_break_inside_brackets_continues_the_statement() {
    let code = x86! {
        db (1 +
            2)
        mov eax, [rbx
                  + 4]
    };
    assert_eq!(code.bytes(), [3, 0x8B, 0x43, 4]);
}

#[test]
fn what_rust_splits_is_joined_again() {
    let tokens = x86! {
        %macro twice 1-*.nolist
            %push frame
            %assign %$count %0
            %%again: db %1, %{1}, %$count, 7 % 4, 7 %% 4
            jmp %%again
            %pop
        %endmacro
        start: twice 5, 6
        ..@special: dq 1.e10, 1.5e-3, $ - $$
        .local: vaddps zmm0{k1}{z}, zmm1, zmm2, {rn-sae}
        vaddps zmm0, zmm1, [rax]{1to16}
        dd 0B800h, 0FEh, 0b1_01, 0o17, $10, 1 <<< 2, __?BITS?__
        $eax: jmp start.local
    };
    let string = x86!(
        r"
        %macro twice 1-*.nolist
            %push frame
            %assign %$count %0
            %%again: db %1, %{1}, %$count, 7 % 4, 7 %% 4
            jmp %%again
            %pop
        %endmacro
        start: twice 5, 6
        ..@special: dq 1.e10, 1.5e-3, $ - $$
        .local: vaddps zmm0{k1}{z}, zmm1, zmm2, {rn-sae}
        vaddps zmm0, zmm1, [rax]{1to16}
        dd 0B800h, 0FEh, 0b1_01, 0o17, $10, 1 <<< 2, __?BITS?__
        $eax: jmp start.local"
    );
    assert_eq!(tokens, string);
    assert_eq!(tokens.bytes()[..7], [5, 5, 2, 3, 3, 0xEB, 0xF9]);
}

#[test]
fn a_space_keeps_parameters_from_a_definition() {
    let code = x86! { %define f(x) x + 1; %define g (2); db f(3), g };
    assert_eq!(code.bytes(), [4, 2]);
}

#[test]
fn strings_and_characters_have_their_rust_values() {
    let code = x86! { db "a;'", "\n\"`\\", r"\n", 'c', '\'', b'\xFF', c"z", "é" };
    assert_eq!(code.bytes(), b"a;'\n\"`\\\\nc'\xFFz\0\xC3\xA9");
}

#[test]
fn rust_keywords_are_words() {
    let code = x86! { r#fn: in al, dx; loop r#fn; %if 0; %else; const: db 1; %endif };
    assert_eq!((code.bytes(), code.label("const")), (&[0xEC, 0xE2, 0xFD, 1][..], Some(3)));
}

#[test]
fn code_starts_as_64_bits_and_relative() {
    assert_eq!(x86! { here: mov rax, [here] }.bytes(), [0x48, 0x8B, 0x05, 0xF9, 0xFF, 0xFF, 0xFF]);
}

#[test]
fn a_string_takes_what_rust_refuses() {
    let code = x86!(
        r"
        message db 0Eh, 'ab', `\n` ; a label needs no colon here
        dw 0b800h, \
           -7 // 2"
    );
    assert_eq!(code.bytes(), [0x0E, b'a', b'b', b'\n', 0x00, 0xB8, 0xFD, 0xFF]);
}
