//! The usual way round each of the gaps in the instruction set that newcomers fall into.

use crate::isa::{Bank, Bits, Register};
use crate::parse::instruction::{Operand, OperandKind};

/// Advice for operands that no form of `mnemonic` takes.
pub(super) fn for_operands(mnemonic: &str, operands: &[Operand], bits: Bits) -> Option<String> {
    use OperandKind::{Immediate, Register as Named};
    const SHIFTS: [&str; 10] = ["shl", "shr", "sal", "sar", "rol", "ror", "rcl", "rcr", "shld", "shrd"];
    const STRINGS: [&str; 7] = ["movs", "cmps", "stos", "lods", "scas", "ins", "outs"];
    let is_vector = |kind: &OperandKind| matches!(kind, Named(register) if register.is_vector());
    let is_mmx = |kind: &OperandKind| matches!(kind, Named(register) if register.bank == Bank::Mmx);
    let kinds: Vec<OperandKind> = operands.iter().map(|operand| operand.kind).collect();
    Some(match (mnemonic, &kinds[..]) {
        ("mov", [Named(segment @ Register { bank: Bank::Segment, .. }), Immediate(_) | Named(_)]) => {
            format!("a segment register is loaded through another: `mov ax, …`, then `mov {}, ax`", segment.name())
        }
        (_, [_, .., Named(count)]) if SHIFTS.contains(&mnemonic) && count.name() != "cl" => {
            "a count that is not a constant must be in `cl`".into()
        }
        ("mul" | "imul" | "div" | "idiv", [Immediate(_)]) => "put the number in a register first".into(),
        ("mul" | "div" | "idiv", [_, _]) => "the other operand is always the accumulator: leave it out".into(),
        ("push" | "pop" | "call" | "jmp", [Named(register)]) if bits == Bits::B64 && register.bank == Bank::Dword => {
            format!("use `{}`", Register { bank: Bank::Qword, ..*register }.name())
        }
        ("movzx", [Named(Register { bank: Bank::Qword, .. }), Named(Register { bank: Bank::Dword, .. })]) => {
            "a `mov` to a 32-bit register clears the upper half by itself".into()
        }
        ("movq", [_, _]) if !kinds.iter().any(|kind| is_vector(kind) || is_mmx(kind)) => {
            "`movq` moves to or from a vector register; AT&T's `movq` is `mov`".into()
        }
        ("call" | "jmp", [Named(segment @ Register { bank: Bank::Segment, .. }), _]) => {
            format!("a segment override goes inside the brackets: `[{}:…]`", segment.name())
        }
        (_, [_, ..])
            if STRINGS.iter().any(|&stem| mnemonic.strip_suffix(['b', 'w', 'd', 'q']) == Some(stem))
                && !kinds.iter().any(is_vector) =>
        {
            "a string instruction always uses `rsi` and `rdi`: leave the operands out".into()
        }
        (_, [_]) if SHIFTS[..8].contains(&mnemonic) => "the count cannot be left out: add `, 1`".into(),
        ("in", [_, Named(_)]) | ("out", [Named(_), _]) => "the port is `dx` or a number below 256".into(),
        _ => return None,
    })
}
