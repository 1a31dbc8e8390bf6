//! Seeded sources that make no sense, which must still leave the analysis standing.

use fastrand::Rng;
use object::{File, Object, ObjectSection};
use rasm_core::Format;

use crate::function;

/// `R` is a register, `N` a number and `L` a label.
const LINES: &str = "push R|pop R|push N|pop R|mov R, R|mov R, N|mov [R + N], R|mov R, [R + N]|lea R, [R + N]|lea R, [L]|\
    add R, N|sub R, N|sub R, R|and R, -64|xchg R, R|xchg [R], R|cmovz R, R|not R|leave|enter 8, 0|pushf|popf|std|cld|\
    movups [R + N], xmm6|movups xmm6, [R]|jmp L|jz L|jz L|jmp L + 1|call L|call L|call R|call g|jmp g|jmp R|jmp [R]|ret|ret|\
    ret 8|iret|int3|ud2|db 0x90|db 0xC3, 0xF3|POINTER|rep|times 300 push R|align 8|%pragma unwind off|%pragma unwind on|\
    %pragma unwind outermost|[section .data]|[section .text]|[section .text]|[section .text]|[section .text]";
const LABELS: usize = 6;

fn source(rng: &mut Rng, width: &str) -> String {
    let choices: Vec<&str> = LINES.split('|').collect();
    let mut lines = Vec::new();
    for _ in 0..rng.usize(1..40) {
        let line = choices[rng.usize(..choices.len())].replace("POINTER", if width == "r" { "dq L" } else { "dd L" });
        let fill = |letter: char| match letter {
            'R' => format!("{width}{}", ["sp", "sp", "sp", "bp", "bx", "ax"][rng.usize(..6)]),
            'N' => [0, 8, -8, 16, 3, 250_000_000, -250_000_000, i32::MAX, i32::MIN][rng.usize(..9)].to_string(),
            'L' => format!("l{}", rng.usize(..LABELS)),
            other => other.into(),
        };
        lines.push(line.chars().map(fill).collect());
    }
    for label in 0..LABELS {
        let global = if rng.bool() { format!("global l{label}|") } else { String::new() };
        lines.insert(rng.usize(..=lines.len()), format!("{global}l{label}:"));
    }
    lines.join("|")
}

#[test]
fn any_code_keeps_its_bytes() {
    let mut rng = Rng::with_seed(15);
    for format in [Format::Elf64, Format::Win64, Format::Elf32, Format::Macho64].repeat(100) {
        let source = source(&mut rng, if format == Format::Elf32 { "e" } else { "r" });
        let text = |unwind: bool| {
            let assembly = function(&source, format, |options| _ = options.unwind(unwind).before("[warning +unwind]"));
            let file = File::parse(assembly.output().unwrap()).unwrap();
            file.section_by_name(".text").unwrap().data().unwrap().to_vec()
        };
        assert_eq!(text(true), text(false), "{source}");
    }
}
