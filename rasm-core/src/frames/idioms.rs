//! The few instructions that sources write with `db`, or that `align` fills in.
//!
//! Any other bytes among the code are opaque: the analysis has no decoder, and stops at them.

use super::machine::{Convention, Reg, RegSet};
use super::step::{Action, Step, StepFlow};
use crate::isa::{Bank, Register};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Idiom {
    Padding,
    /// Prefixes that end in `rep`, which may count `rcx` down.
    Repeat,
    ClearDirection,
    /// `rep movs` or `rep stos`.
    Fill {
        copies: bool,
    },
    Return,
    Compute {
        to: Register,
        from: Register,
    },
}

impl Idiom {
    /// Fills in a step that says only where it is.
    pub fn to_step(self, blank: Step, convention: Convention) -> Step {
        let followed = |register| {
            Reg::holding(register).into_iter().collect::<RegSet>().and(RegSet::GENERAL.or(convention.saved()))
        };
        let step = Step { flow: StepFlow::Next, ..blank };
        match self {
            Idiom::Padding => Step { is_padding: true, ..step },
            Idiom::Repeat => Step { action: Action::Compute, writes: RegSet::of(Reg::CX), ..step },
            Idiom::ClearDirection => Step { action: Action::Reset(Reg::DIRECTION), ..step },
            Idiom::Fill { copies } => {
                let (source, others) =
                    (RegSet::of(if copies { Reg::SI } else { Reg::AX }), RegSet::of(Reg::CX).or(RegSet::of(Reg::DI)));
                let (reads, writes) = if copies { (RegSet::NONE, others.or(source)) } else { (source, others) };
                Step { action: Action::Compute, reads, writes, writes_others: true, ..step }
            }
            Idiom::Return => Step { flow: StepFlow::Return(0), ..step },
            Idiom::Compute { to, from } => {
                let (reads, writes) = (followed(from), followed(to));
                Step { action: Action::Compute, reads, writes, writes_others: writes.is_empty(), ..step }
            }
        }
    }
}

/// The instructions that `bytes` are, each with its length, if they are all known.
pub(super) fn recognise(mut bytes: &[u8], convention: Convention) -> Option<Vec<(Idiom, usize)>> {
    let mut idioms = Vec::new();
    while !bytes.is_empty() {
        let (idiom, rest) = first(bytes, convention)?;
        let length = bytes.len() - rest.len();
        match idioms.last_mut() {
            Some((Idiom::Padding, before)) if idiom == Idiom::Padding => *before += length,
            _ => idioms.push((idiom, length)),
        }
        bytes = rest;
    }
    Some(idioms)
}

/// The first instruction, and what follows it.
fn first(bytes: &[u8], convention: Convention) -> Option<(Idiom, &[u8])> {
    let is_prefix = |byte: u8| matches!(byte, 0x2E | 0x3E) || byte == 0x67 && convention != Convention::I386;
    Some(match bytes {
        [0xF2 | 0xF3] => (Idiom::Repeat, &[]),
        [0xFC, rest @ ..] => (Idiom::ClearDirection, rest),
        [0xF3, opcode @ (0xA4 | 0xA5 | 0xAA | 0xAB), rest @ ..] => (Idiom::Fill { copies: *opcode < 0xAA }, rest),
        [0xF3, 0x48, opcode @ (0xA5 | 0xAB), rest @ ..] if convention != Convention::I386 => {
            (Idiom::Fill { copies: *opcode < 0xAA }, rest)
        }
        [0x62, rest @ ..] if convention != Convention::I386 => return evex(rest),
        [0xC3, rest @ ..] | [0xF3, 0xC3, rest @ ..] => (Idiom::Return, rest),
        [prefix, rest @ ..] if is_prefix(*prefix) => (Idiom::Padding, rest),
        // A jump over the rest.
        [0xEB, distance @ 0..0x80, rest @ ..] if usize::from(*distance) == rest.len() => (Idiom::Padding, &[]),
        [0xE9, a, b, c, d, rest @ ..] if u32::from_le_bytes([*a, *b, *c, *d]) as usize == rest.len() => {
            (Idiom::Padding, &[])
        }
        _ => {
            return after_no_op(bytes, convention)
                .map(|rest| (Idiom::Padding, rest))
                .or_else(|| vector(bytes, convention));
        }
    })
}

/// An SSE instruction on two registers, which generators such as OpenSSL's spell out for the sake of old assemblers.
fn vector(bytes: &[u8], convention: Convention) -> Option<(Idiom, &[u8])> {
    let (is_sse, bytes) = bytes.strip_prefix(&[0x66]).map_or((false, bytes), |rest| (true, rest));
    let (rex, bytes) = match bytes {
        [rex @ 0x40..0x50, rest @ ..] if convention != Convention::I386 => (*rex, rest),
        _ => (0, bytes),
    };
    let (rm, writes_rm, mod_rm, rest) = match (is_sse, bytes) {
        // `movd` and `movq`, then `pextrb` to `extractps`, then `pinsrb` and `pinsrd`.
        (true, [0x0F, opcode @ (0x6E | 0x7E), mod_rm, rest @ ..]) => (Bank::Qword, *opcode == 0x7E, mod_rm, rest),
        (true, [0x0F, 0x3A, 0x14..=0x17, mod_rm, _, rest @ ..]) => (Bank::Qword, true, mod_rm, rest),
        (true, [0x0F, 0x3A, 0x20 | 0x22, mod_rm, _, rest @ ..]) => (Bank::Qword, false, mod_rm, rest),
        // `pshufb`, AES and SHA, then `palignr`, `pclmulqdq`, `aeskeygenassist` and `sha1rnds4`.
        (true, [0x0F, 0x38, 0x00 | 0xDB..=0xDF, mod_rm, rest @ ..])
        | (false, [0x0F, 0x38, 0xC8..=0xCD, mod_rm, rest @ ..])
        | (true, [0x0F, 0x3A, 0x0F | 0x44 | 0xDF, mod_rm, _, rest @ ..])
        | (false, [0x0F, 0x3A, 0xCC, mod_rm, _, rest @ ..]) => (Bank::Xmm, false, mod_rm, rest),
        _ => return None,
    };
    let reg = Register { bank: Bank::Xmm, number: mod_rm >> 3 & 7 | (rex & 4) << 1 };
    let rm = Register { bank: rm, number: mod_rm & 7 | (rex & 1) << 3 };
    let (to, from) = if writes_rm { (rm, reg) } else { (reg, rm) };
    (*mod_rm >= 0xC0).then_some((Idiom::Compute { to, from }, rest))
}

/// What follows the `0x62` of an AES round, a carry-less multiplication or a double shift. Each writes only a vector.
fn evex(bytes: &[u8]) -> Option<(Idiom, &[u8])> {
    let [first, second, _, opcode, mod_rm, rest @ ..] = bytes else { return None };
    let immediate = match (first & 0xF, second & 7, opcode) {
        (2, 5, 0xDC..=0xDF) => 0,
        (3, 5, 0x44 | 0x70..=0x73) => 1,
        _ => return None,
    };
    let to = Register { bank: Bank::Xmm, number: mod_rm >> 3 & 7 | !first >> 4 & 8 | !first & 16 };
    Some((Idiom::Compute { to, from: to }, split_address(*mod_rm, rest)?.1.get(immediate..)?))
}

/// The displacement of the operand that `mod_rm` opens, and what follows it.
fn split_address(mod_rm: u8, bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (base, rest) = if mod_rm < 0xC0 && mod_rm & 7 == 4 { bytes.split_first()? } else { (&mod_rm, bytes) };
    rest.split_at_checked(match mod_rm >> 6 {
        0 if base & 7 == 5 => 4,
        1 => 1,
        2 => 4,
        _ => 0,
    })
}

fn after_no_op(bytes: &[u8], convention: Convention) -> Option<&[u8]> {
    let is_32 = convention == Convention::I386;
    let names_one_register = |mod_rm: u8, base: u8| mod_rm >> 3 & 7 == base & 7;
    match &bytes[bytes.iter().take_while(|&&byte| byte == 0x66).count()..] {
        // `nop`, `endbr64` and `endbr32`.
        [0x90, rest @ ..] | [0xF3, 0x0F, 0x1E, 0xFA | 0xFB, rest @ ..] => Some(rest),
        [0x0F, 0x1F, mod_rm, rest @ ..] => after_zero_address(*mod_rm, rest),
        // `mov esi, esi` and `lea esi, [esi + 0]`.
        [0x89 | 0x8B, mod_rm @ 0xC0..=0xFF, rest @ ..] if is_32 && names_one_register(*mod_rm, *mod_rm) => Some(rest),
        [0x8D, 0x04, 0x05, 0, 0, 0, 0, rest @ ..] if is_32 => Some(rest),
        [0x8D, mod_rm, rest @ ..] if is_32 => {
            let base = if mod_rm & 7 == 4 { *rest.first().filter(|&&sib| sib >> 3 == 4)? } else { *mod_rm };
            after_zero_address(*mod_rm, rest).filter(|_| names_one_register(*mod_rm, base))
        }
        _ => None,
    }
}

/// What follows the address that `mod_rm` opens, if that has a base and no displacement but zero.
fn after_zero_address(mod_rm: u8, bytes: &[u8]) -> Option<&[u8]> {
    let (displacement, rest) = split_address(mod_rm, bytes)?;
    let has_base = mod_rm < 0xC0 && (mod_rm >= 0x40 || displacement.is_empty());
    (has_base && displacement.iter().all(|&byte| byte == 0)).then_some(rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_bytes_that_change_nothing_are_padding() {
        let lea_esi = b"\x8d\xb4\x26\0\0\0\0";
        assert_eq!(recognise(lea_esi, Convention::I386), Some(vec![(Idiom::Padding, 7)]));
        assert_eq!(recognise(b"\xeb\x02\x90\x90", Convention::SystemV), Some(vec![(Idiom::Padding, 4)]));
        // In 64-bit code the same `lea` clears the upper half.
        assert_eq!(recognise(lea_esi, Convention::SystemV), None);
        for bytes in [&b"\x8d\x76\x04"[..], b"\x8d\x75\0", b"\x89\xf7", b"\x66", b"\x90\x53", b"\xeb\x05\x90"] {
            assert_eq!(recognise(bytes, Convention::I386), None, "{bytes:x?}");
        }
    }

    #[test]
    fn an_sse_instruction_on_registers_is_known_by_what_it_writes() {
        let computes = |to: &[u8], from: &[u8]| Idiom::Compute {
            to: Register::named(to).unwrap(),
            from: Register::named(from).unwrap(),
        };
        let (aesenc, movq) = (b"\x66\x44\x0f\x38\xdc\xc1", b"\x66\x49\x0f\x7e\xd4");
        let expected = vec![(computes(b"xmm8", b"xmm1"), 6), (computes(b"r12", b"xmm2"), 5)];
        assert_eq!(recognise(&[&aesenc[..], movq].concat(), Convention::Microsoft), Some(expected));
        assert_eq!(recognise(b"\x66\x0f\x38\xdc\x01", Convention::Microsoft), None);
    }
}
