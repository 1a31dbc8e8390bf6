//! Deliberate differences from NASM that decoding cannot justify by itself.

use super::line::Line;

pub fn covers(line: &Line, bits: u32) -> bool {
    let has_keyword = |size: &str| line.operands.iter().any(|operand| operand.keywords.ends_with(size));
    let has_zeroing = line.operands.iter().any(|operand| operand.decorators.contains('z'));
    let is_mmx = line.operands.iter().any(|operand| operand.value.starts_with("mm"));
    match line.mnemonic.as_str() {
        // NASM drops `o64` from some MMX instructions and keeps it on others.
        _ if is_mmx && line.prefixes.iter().any(|prefix| prefix == "o64") => true,
        // NASM 3 takes `add qword [rax], dword 1`.
        "adc" | "add" | "and" | "cmp" | "or" | "sbb" | "sub" | "test" | "xor" => {
            has_keyword("qword") && has_keyword("dword")
        }
        // MPX has no 16-bit addresses, and both assemblers emit one all the same.
        "bndldx" | "bndstx" => bits == 16,
        // NASM leaves out the size prefix that the line calls for.
        "enqcmd" | "enqcmds" => bits == 16,
        "retw" => bits == 64,
        // NASM takes `byte` for `qword` and `word` for `dword`, and the reverse.
        "kandn" => has_keyword("byte") || has_keyword("word"),
        // NASM fills a field that must be clear, which shows only in a line that is otherwise valid.
        "vcvtneps2bf16" | "vrcpph" => has_zeroing || !line.prefixes.is_empty(),
        _ => false,
    }
}
