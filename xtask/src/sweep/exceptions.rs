//! Deliberate differences from NASM that decoding cannot justify by itself.

use super::line::Line;
use super::verdict::Verdict;

pub fn covers(line: &Line, bits: u32, verdict: Verdict) -> bool {
    let has_keyword = |size: &str| line.operands.iter().any(|operand| operand.keywords.ends_with(size));
    let has_zeroing = line.operands.iter().any(|operand| operand.decorators.contains('z'));
    let has_prefix = |name: &str| line.prefixes.iter().any(|prefix| prefix == name);
    let is_mmx = line.operands.iter().any(|operand| operand.value.starts_with("mm"));
    match line.mnemonic.as_str() {
        // NASM drops `o64` from some of these instructions and keeps it on others.
        name if (is_mmx || name == "lkgs") && has_prefix("o64") => true,
        // NASM takes the instruction for a prefix, and drops the second of two.
        "fwait" => has_prefix("wait"),
        // NASM 3 takes `add qword [rax], dword 1`.
        "adc" | "add" | "and" | "cmp" | "or" | "sbb" | "sub" | "test" | "xor" => {
            has_keyword("qword") && has_keyword("dword")
        }
        // The bytes are the same, but the address has 16 bits, which MPX lacks, or its index is an operand of its own.
        "bndldx" | "bndstx" => verdict == Verdict::BothWrong,
        // NASM leaves out the size prefix that the line calls for, or adds one.
        "enqcmd" | "enqcmds" | "movdir64b" => bits != 64,
        "wrssd" | "wrussd" => has_prefix("o16") || bits == 16,
        "retw" => bits != 16,
        // NASM takes `byte` for `qword` and `word` for `dword`, and the reverse.
        "kandn" => has_keyword("byte") || has_keyword("word"),
        // NASM fills a field that must be clear, which shows only in a line that is otherwise valid.
        "vcvtneps2bf16" | "vrcpph" => has_zeroing || !line.prefixes.is_empty(),
        _ => false,
    }
}
