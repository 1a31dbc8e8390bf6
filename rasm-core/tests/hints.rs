//! What people bring from the GNU assembler and Rust's `asm!` is answered with NASM's way of writing it.

use rasm_core::{FileSystem, Format, Options, assemble};

fn help(source: &str) -> String {
    let assembly = assemble("main.asm", format!("bits 64\n{source}"), &Options::new(Format::Bin), &FileSystem);
    assembly.diagnostics()[0].help().join("\n")
}

#[test]
fn a_decorator_is_no_placeholder() {
    for source in ["vmaxps zmm0{k1}{z}, zmm1, zmm2, {sae} )", "inc {nf} rax )", "{evex} inc rax )"] {
        assert!(!help(source).contains("placeholder"), "{source}");
    }
}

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
        ("mov rax, {}", "placeholder"),
        ("mov rax, [{base} + 8]", "placeholder"),
        ("mov {value:e}, 1", "placeholder"),
        ("mov eax, {0:e}", "placeholder"),
        ("jmp *rax", "no `*`"),
        ("movq rax, rbx", "is `mov`"),
        ("fildll [rax]", "`qword`"),
        ("mov eax, [rax][rbx]", "one pair of brackets"),
        ("vaddps zmm0, zmm1, dword bcst [rax]", "{1to16}"),
        ("mov rax, [fs:x@tpoff]", "wrt ..gottpoff"),
        ("{disp32} jmp $", "`near`"),
        (".cfi_startproc", "`--unwind`"),
        (".rept 4", "`%rep count`"),
        (".intel_syntax", "leave this line out"),
        ("nop # wait", "comments start with `;`"),
        ("nop /* wait */", "comments start with `;`"),
        ("nop // wait", "comments start with `;`"),
        ("mov %eax, %ebx", "AT&T"),
        ("mov eax, 8(%rsp)", "AT&T"),
        ("int $0x80", "AT&T"),
    ] {
        let help = help(source);
        assert!(help.contains(hint), "`{source}` gets: {help}");
    }
}
