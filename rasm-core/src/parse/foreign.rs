//! What NASM has for the syntax that people bring from the GNU assembler, Rust's `asm!` and MASM.

use crate::isa::{Mnemonic, Register};
use crate::lex::{Kind, Names, Token};

/// Words, separated by spaces, beside the advice for any of them.
type Table = &'static [(&'static str, &'static str)];

const GNU_DIRECTIVES: Table = &[
    (".globl .global", "write `global name`"),
    (".extern", "write `extern name`"),
    (".hidden .protected .weak", "write it after the name, as in `global name:function hidden`"),
    (".comm .lcomm", "write `common name size`, or `resb size` in `section .bss`"),
    (".section .pushsection", "write `section name`"),
    (".popsection .previous", "name the section to go back to, as in `section .text`"),
    (
        ".text .data .bss .rodata",
        "other assemblers open a section like this; here, write `section .text` or `section .data`",
    ),
    (".code16 .code32 .code64 .code16gcc", "that is GNU syntax: write `bits 16`, `bits 32` or `bits 64`"),
    (".byte .ascii", "write `db`"),
    (".asciz .string", "write `db \"text\", 0`"),
    (".word .short .2byte .value", "write `dw`"),
    (".long .int .4byte .float .single", "write `dd`"),
    (".quad .8byte .double", "write `dq`"),
    (".align .balign .p2align", "write `align` with a number of bytes"),
    (".equ .set .equiv", "write `name equ value`"),
    (".skip .space .zero .fill .nops", "write `times count db 0`, or `resb count`"),
    (".org", "write `times offset - ($ - $$) db 0`"),
    (".include", "write `%include \"file\"`"),
    (".incbin", "write `incbin \"file\"`"),
    (".macro .endm .exitm .purgem", "write `%macro name count` … `%endmacro`"),
    (".rept .irp .irpc .endr", "write `%rep count` … `%endrep`"),
    (
        ".if .ifdef .ifndef .ifeq .ifne .elseif .else .endif",
        "conditions start with `%`: `%if`, `%ifdef`, `%elif`, `%else`, `%endif`",
    ),
    (".octa", "write `dq` with the low half and then the high one"),
    (".balignw .balignl", "write `times`, as in `times (-($ - $$) & 7) / 2 dw pattern`"),
    (".uleb128 .sleb128", "NASM has no such directive: write the bytes with `db`"),
    (".eqv", "write `%define name value`"),
    (".private_extern", "write `global name:private_extern`"),
    (".type .size .def .scl .endef", "write `global name:function`"),
    (".intel_syntax .att_syntax .file .ident .loc .alt_entry", "leave this line out"),
];

/// The mnemonics that no suffix explains.
const GNU_MNEMONICS: Table = &[
    ("movabs movabsq movabsl", "write `mov`; `strict qword` before a number keeps all its 64 bits"),
    ("sysretq", "write `o64 sysret`; a bare `sysret` returns to 32-bit code"),
    ("sysretl sysexitl", "leave the `l` out"),
    ("sysexitq", "write `o64 sysexit`; a bare `sysexit` returns to 32-bit code"),
    ("lretq", "write `retfq`"),
    ("lret lretl lretw", "write `retf`"),
    ("ljmp ljmpw ljmpl ljmpq", "write `jmp segment:offset`, or `jmp far [address]`"),
    ("lcall lcallw lcalll lcallq", "write `call segment:offset`, or `call far [address]`"),
    ("cbtw", "write `cbw`"),
    ("cwtl", "write `cwde`"),
    ("cltq", "write `cdqe`"),
    ("cwtd", "write `cwd`"),
    ("cltd", "write `cdq`"),
    ("cqto", "write `cqo`"),
    ("movzb movzbw movzbl movzbq movzw movzwl movzwq", "write `movzx`, as in `movzx eax, byte [rsi]`"),
    ("movsbw movsbl movsbq movswl movswq movslq", "write `movsx`, as in `movsx eax, byte [rsi]`"),
    ("movs cmps stos lods scas ins outs", "put the size in the name and leave the operands out, as in `rep stosb`"),
    ("fldt fstpt", "write `fld` or `fstp`, with `tword` before the address"),
    ("flds fsts fstps fadds fmuls fsubs fdivs", "leave the last `s` out, and write `dword` before the address"),
    ("fldl fstl fstpl faddl fmull fsubl fdivl", "leave the last `l` out, and write `qword` before the address"),
    ("fildl fistl fistpl fisttpl", "leave the last `l` out, and write `dword` before the address"),
    ("fildll fistpll fisttpll", "leave the `ll` out, and write `qword` before the address"),
    ("fcompi fucompi", "write `fcomip` or `fucomip`"),
];

const GNU_PREFIXES: Table = &[
    ("notrack", "write `ds`, which has the same byte"),
    ("data16 data32", "write `o16` or `o32`"),
    ("addr16 addr32", "write `a16` or `a32`"),
    ("rex64 rex.w", "write `o64`"),
    ("rex", "write `{rex}`"),
];

/// Words that stand first or second on a line.
const MASM_DIRECTIVES: Table = &[
    ("proc endp", "a procedure is just a label, as in `name:`"),
    ("assume .model .stack ends option", "leave this line out"),
    (".code", "other assemblers open a section like this; here, write `section .text` or `section .data`"),
    ("public", "write `global name`"),
    ("extrn", "write `extern name`"),
    ("include", "write `%include \"file\"`"),
    ("macro", "write `%macro name count` … `%endmacro`"),
    ("segment", "write `section name`"),
];

/// Words that are plain names to NASM, and mean something in the operands of other assemblers.
const OPERAND_WORDS: Table = &[
    ("rip eip", "write `[rel name]` for `[rip + name]`; `default rel` makes every such address relative"),
    ("xmmword", "write `oword` for `xmmword ptr`, or leave it out"),
    ("ymmword", "write `yword` for `ymmword ptr`, or leave it out"),
    ("zmmword", "write `zword` for `zmmword ptr`, or leave it out"),
    ("mmword", "write `qword` for `mmword ptr`, or leave it out"),
    ("tbyte xword", "write `tword` for ten bytes"),
    ("fword", "write `far` for `fword ptr` in a jump or a call, and nothing elsewhere"),
    ("bcst", "write the number of copies after the address, as in `[rax]{1to16}`"),
    ("st", "the x87 registers are `st0` to `st7`"),
];

/// What follows `@` in a name.
const GNU_RELOCATIONS: Table = &[
    ("plt", "write `name wrt ..plt`"),
    ("gotpcrel", "write `[rel name wrt ..got]`"),
    ("got", "write `name wrt ..got`"),
    ("gotoff", "write `name wrt ..gotoff`"),
    ("gottpoff", "write `[rel name wrt ..gottpoff]`"),
    (
        "tpoff ntpoff dtpoff tlsgd tlsld",
        "NASM lacks this relocation; `[rel name wrt ..gottpoff]` holds the offset from `fs`",
    ),
];

fn find(table: Table, word: &str) -> Option<&'static str> {
    Some(table.iter().find(|row| row.0.split(' ').any(|known| known.eq_ignore_ascii_case(word)))?.1)
}

/// Advice for a directive, mnemonic or prefix of the GNU assembler.
pub(super) fn gnu_statement(word: &str) -> Option<&'static str> {
    if word.starts_with(".cfi_") || word.starts_with(".seh_") {
        return Some("leave this line out: rasm works unwind tables out by itself, in the command under `--unwind`");
    }
    [GNU_DIRECTIVES, GNU_MNEMONICS, GNU_PREFIXES].into_iter().find_map(|table| find(table, word))
}

pub(crate) fn gnu_prefix(word: &str) -> Option<&'static str> {
    find(GNU_PREFIXES, word)
}

pub(super) fn masm_statement(word: &str) -> Option<&'static str> {
    find(MASM_DIRECTIVES, word)
}

/// NASM's name for a lower-case mnemonic with AT&T's suffix for a size, such as `pushq` or `stosl`.
pub(super) fn without_suffix(word: &str) -> Option<&'static str> {
    let stem = word.strip_suffix(['b', 'w', 'l', 'q'])?;
    let takes_nothing = |mnemonic: &Mnemonic| mnemonic.forms().get(0).operand_count() == 0;
    let dword = Mnemonic::named(format!("{stem}d").as_bytes()).filter(|it| word.ends_with('l') && takes_nothing(it));
    Some(dword.or(Mnemonic::named(stem.as_bytes()))?.name())
}

/// Advice for a name that nothing defines.
pub(super) fn symbol(name: &str) -> Option<&'static str> {
    match name.rsplit_once('@') {
        Some((_, relocation)) => find(GNU_RELOCATIONS, relocation),
        None if name.eq_ignore_ascii_case("ptr") => Some("`ptr` is MASM syntax: leave it out, as in `dword [eax]`"),
        // A lone `.` is a local label, so it comes after the name of its parent.
        None if name.ends_with('.') => Some("the current address is `$`"),
        None => find(OPERAND_WORDS, name),
    }
}

/// Advice for a line that does not parse.
pub(crate) fn line(tokens: &[Token], names: &Names) -> Option<&'static str> {
    (0..tokens.len()).find_map(|start| {
        let word = names.show(tokens[start].name).to_ascii_lowercase();
        let next = tokens.get(start + 1);
        let next_word = next.map(|next| names.show(next.name).to_ascii_lowercase()).unwrap_or_default();
        let is_register = |word: &str| Register::named(word.as_bytes()).is_some() || word == "rip";
        let is_number = |digits: &str| digits.parse::<u32>().is_ok();
        let before = start.checked_sub(1).map(|before| &tokens[before]);
        let starts_operand = before.is_some_and(|before| {
            matches!(before.kind, Kind::Comma | Kind::OpenBracket | Kind::Plus)
                || Mnemonic::named(names.text(before.name)).is_some()
        });
        let is_placeholder = starts_operand
            && !["sae", "nf", "zu"].contains(&next_word.as_str())
            && tokens[start + 1..].iter().take(2).any(|token| matches!(token.kind, Kind::CloseBrace | Kind::Colon));
        Some(match (word.as_str(), next.map(|next| next.kind)) {
            ("#", _) | ("/", Some(Kind::Star)) => "comments start with `;`",
            ("//", _) if start == 0 || Mnemonic::named(names.text(tokens[start - 1].name)).is_some() => {
                "comments start with `;`"
            }
            ("%", _) if is_register(&next_word) => ATT_OPERANDS,
            (word, _) if word.strip_prefix('%').is_some_and(is_register) || word.starts_with("$0x") => ATT_OPERANDS,
            ("st", Some(Kind::OpenParen)) | ("ptr", _) => symbol(&word)?,
            ("offset", Some(Kind::Identifier)) => "a label is its address already: leave `offset` out",
            (word, _) if next_word == "ptr" => find(OPERAND_WORDS, word)?,
            (word, _) if word.strip_suffix(['f', 'b']).is_some_and(is_number) => {
                "labels cannot be numbers: write `.name:`, which is local to the label before it"
            }
            ("{", _) if ["disp8", "disp32", "load", "store"].contains(&next_word.as_str()) => {
                "NASM lacks this prefix; `short`, `near`, `[byte …]` and `[dword …]` choose the size of a displacement"
            }
            ("*", _) if starts_operand => "an indirect jump or call has no `*`: write `jmp rax` or `jmp [rax]`",
            ("]", Some(Kind::OpenBracket)) => "an address has one pair of brackets, as in `[rax + rbx]`",
            ("{", _) if is_placeholder => {
                "that is a placeholder of Rust's `asm!`; here a register or a name needs no braces"
            }
            _ => return None,
        })
    })
}

const ATT_OPERANDS: &str =
    "that is AT&T syntax: write the destination first, and no `%` or `$`, as in `mov eax, [rsp + 8]`";
