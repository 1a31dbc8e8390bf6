//! What people bring from the GNU assembler and Rust's `asm!` is answered with NASM's way of writing it.

use rasm_core::{FileSystem, Format, Options, assemble};

#[test]
fn foreign_syntax_gets_its_translation() {
    for (source, hint) in [
        ("sysretq", "`o64 sysret`"),
        ("movabs rax, 1", "write `mov`"),
        ("lea rax, [rip + x]\nx:", "`[rel name]`"),
        ("lea rax, x[RIP]\nx:", "`[rel name]`"),
        ("cltq", "`cdqe`"),
        ("lretq", "`retfq`"),
        ("ljmp 8, 0", "`jmp segment:offset`"),
        ("pushq rax", "`push`"),
        ("rep movsl", "`movsd`"),
        ("pushfl", "`pushfd`"),
        ("movzbl eax, bl", "`movzx`"),
        ("rep stos byte [rdi], al", "`rep stosb`"),
        ("rep movsq [rdi], [rsi]", "leave the operands out"),
        ("shl eax", "add `, 1`"),
        ("notrack jmp rax", "write `ds`"),
        ("data16 nop", "`o16`"),
        ("movaps xmm0, xmmword ptr [rax]", "`oword`"),
        ("mov eax, dword ptr fs:[0x28]", "`ptr` is MASM syntax"),
        ("fld tbyte [rax]", "`tword`"),
        ("fadd st(1), st", "`st0` to `st7`"),
        ("mov eax, offset x", "leave `offset` out"),
        ("jmp 1f", "`.name:`"),
        ("start: jmp .", "`$`"),
        ("call puts@PLT", "`name wrt ..plt`"),
        ("mov rax, [rel x@GOTPCREL]", "wrt ..got]"),
        ("mov {0}, rax", "placeholder"),
        ("{disp32} jmp $", "`near`"),
        (".cfi_startproc", "leave this line out"),
        (".rept 4", "`%rep count`"),
        (".intel_syntax", "leave this line out"),
        ("nop # wait", "comments start with `;`"),
        ("nop /* wait */", "comments start with `;`"),
        ("nop // wait", "comments start with `;`"),
        ("mov %eax, %ebx", "AT&T"),
        ("mov eax, 8(%rsp)", "AT&T"),
        ("int $0x80", "AT&T"),
    ] {
        let assembly = assemble("main.asm", format!("bits 64\n{source}"), &Options::new(Format::Bin), &FileSystem);
        let help = assembly.diagnostics().first().map_or(String::new(), |first| first.help().join("\n"));
        assert!(help.contains(hint), "`{source}` gets: {help}");
    }
}
