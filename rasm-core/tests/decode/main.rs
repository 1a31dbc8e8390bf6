//! The decoder through its public functions.

mod source;
mod text;

use rasm_core::{DecodeError, Mode, Vendor, decode, decode_leniently};

const MODES: [Mode; 3] = [Mode::Bits16, Mode::Bits32, Mode::Bits64];

fn bytes(hex: &str) -> Vec<u8> {
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect()
}

/// Random bytes, with the prefixes and escapes that lead to the deeper opcode maps strewn in.
fn random_code(rng: &mut fastrand::Rng, length: usize) -> Vec<u8> {
    const STARTS: [&[u8]; 12] = [
        &[0x0F],
        &[0x0F, 0x38],
        &[0x66, 0x0F, 0x3A],
        &[0xF3, 0x0F],
        &[0x67],
        &[0xC5, 0xF9],
        &[0xC4, 0xE2, 0x79],
        &[0x62, 0xF1, 0x7C, 0x48],
        &[0x62, 0xF2, 0xFD, 0x19],
        &[0x62, 0xF4, 0x7C, 0x0C],
        &[0, 0],
        &[0xE9, 3, 0],
    ];
    let mut code = Vec::new();
    while code.len() < length {
        match STARTS.get(rng.usize(..6 * STARTS.len())) {
            Some(start) => code.extend(*start),
            None => code.push(rng.u8(..)),
        }
    }
    code
}

#[test]
fn what_is_no_instruction_is_invalid() {
    for (mode, hex) in [
        (Mode::Bits64, "06"),           // push es
        (Mode::Bits64, "d6"),           // salc
        (Mode::Bits32, "0f04"),         // no such opcode
        (Mode::Bits32, "8dc0"),         // lea of a register
        (Mode::Bits32, "f001c0"),       // lock with no memory
        (Mode::Bits32, "8ec8"),         // mov cs,ax
        (Mode::Bits32, "0f20c8"),       // cr1
        (Mode::Bits64, "f20f28c0"),     // a prefix that movaps does not take
        (Mode::Bits64, "66c5f877"),     // a size prefix before VEX
        (Mode::Bits64, "c5f010c0"),     // a source in vvvv that vmovups lacks
        (Mode::Bits64, "c4e279900400"), // a gather whose registers are the same
        (Mode::Bits64, "62f17cc858c0"), // {z} with no mask
        (Mode::Bits64, "62f17c6858c0"), // a length of 1024 bits
        (Mode::Bits64, "48d51001c0"),   // REX before REX2
        (Mode::Bits64, "62f4641889c0"), // APX has no mov with a new destination
    ] {
        assert_eq!(decode(&bytes(hex), mode, 0), Err(DecodeError::Invalid), "{hex}");
    }
}

#[test]
fn an_instruction_has_at_most_15_bytes() {
    let prefixed = |count| [vec![0x2E; count], bytes("b801000000")].concat();
    assert_eq!(decode(&prefixed(10), Mode::Bits32, 0).unwrap().length(), 15);
    for count in [11, 14, 15, 16, 300] {
        assert_eq!(decode(&prefixed(count), Mode::Bits32, 0), Err(DecodeError::TooLong), "{count}");
    }
}

/// Short input is read from a padded copy, so this also holds that path against the plain one.
#[test]
fn an_instruction_needs_all_its_bytes_and_no_others() {
    let code = random_code(&mut fastrand::Rng::with_seed(1), 10_000);
    for mode in MODES {
        let mut count = 0;
        for start in (0..code.len() - 100).filter(|&start| code[start] != 0x9B) {
            let Ok(instruction) = decode(&code[start..], mode, 0) else { continue };
            let own = &code[start..start + instruction.length()];
            assert_eq!(decode(own, mode, 0), Ok(instruction), "{own:02x?}");
            for length in 0..own.len() {
                assert_eq!(decode(&own[..length], mode, 0), Err(DecodeError::Truncated), "{length} of {own:02x?}");
            }
            let mut text = Vec::new();
            instruction.append_to(&mut text);
            assert_eq!(text, instruction.to_string().into_bytes());
            count += 1;
        }
        assert!(count > 5_000, "{count}");
    }
}

#[test]
fn wait_joins_only_an_x87_instruction() {
    let lenient = |hex| decode_leniently(&bytes(hex), Mode::Bits16, 0, Vendor::Intel).unwrap().to_string();
    let strict = |hex| decode(&bytes(hex), Mode::Bits16, 0).unwrap().to_string();
    assert_eq!(["9bdbe3", "9bddd8", "9b90", "9bdb"].map(strict), ["finit", "wait", "wait", "wait"]);
    assert_eq!(["9bdbe3", "9bddd8", "9b90", "9bdb"].map(lenient), ["finit", "wait fstp st0", "wait", "wait"]);
}

#[test]
fn the_vendor_decides_a_shared_opcode() {
    let read = |vendor| decode_leniently(&bytes("0f51c1"), Mode::Bits32, 0, vendor).unwrap().to_string();
    assert_eq!([Vendor::Intel, Vendor::Cyrix].map(read), ["sqrtps xmm0,xmm1", "paddsiw mm0,mm1"]);
}

#[test]
fn names_replace_the_fields_that_they_are_given_for() {
    let named = |hex| {
        let instruction = decode(&bytes(hex), Mode::Bits64, 0x100).unwrap();
        instruction.to_string_with(|offset, target| {
            Some(format!("at{offset}{}", target.map_or("".into(), |to| format!("_to_{to:x}"))))
        })
    };
    assert_eq!(named("c783f0ffffff01000000"), "mov dword [rbx+at2],at6");
    assert_eq!(named("488d0510000000"), "lea rax,[rel at3_to_117]");
    assert_eq!(named("c8100002"), "enter at1,at3");
}
