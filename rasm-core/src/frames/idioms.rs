//! The few instructions that sources write with `db`, or that `align` fills in, and that do nothing to a frame.
//!
//! Any other bytes among the code are opaque: the analysis has no decoder, and stops at them.

use super::machine::Convention;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Idiom {
    Padding,
    /// Prefixes that end in `rep`, which may count `rcx` down.
    Repeat,
    Return,
}

/// What `bytes` do, if they are all known.
pub(super) fn recognise(mut bytes: &[u8], convention: Convention) -> Option<Idiom> {
    loop {
        let is_prefix = |byte: &u8| matches!(byte, 0x2E | 0x3E) || *byte == 0x67 && convention != Convention::I386;
        bytes = match bytes {
            [] => return Some(Idiom::Padding),
            [0xF2 | 0xF3] => return Some(Idiom::Repeat),
            [0xC3] | [0xF3, 0xC3] => return Some(Idiom::Return),
            [prefix, rest @ ..] if is_prefix(prefix) => rest,
            // A jump over the rest.
            [0xEB, distance @ 0..0x80, rest @ ..] if usize::from(*distance) == rest.len() => &[],
            [0xE9, a, b, c, d, rest @ ..] if u32::from_le_bytes([*a, *b, *c, *d]) as usize == rest.len() => &[],
            _ => after_no_op(bytes, convention)?,
        };
    }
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
    let (base, rest) = if mod_rm & 7 == 4 { bytes.split_first()? } else { (&mod_rm, bytes) };
    match mod_rm >> 6 {
        0 if base & 7 != 5 => Some(rest),
        1 => rest.strip_prefix(&[0]),
        2 => rest.strip_prefix(&[0; 4]),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_bytes_that_change_nothing_are_padding() {
        let lea_esi = b"\x8d\xb4\x26\0\0\0\0";
        assert_eq!(recognise(lea_esi, Convention::I386), Some(Idiom::Padding));
        assert_eq!(recognise(b"\xeb\x02\x90\x90", Convention::SystemV), Some(Idiom::Padding));
        // In 64-bit code the same `lea` clears the upper half.
        assert_eq!(recognise(lea_esi, Convention::SystemV), None);
        for bytes in [&b"\x8d\x76\x04"[..], b"\x8d\x75\0", b"\x89\xf7", b"\x66", b"\x90\x53", b"\xeb\x05\x90"] {
            assert_eq!(recognise(bytes, Convention::I386), None, "{bytes:x?}");
        }
    }
}
