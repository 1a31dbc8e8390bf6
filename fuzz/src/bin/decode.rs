//! Fuzzes the decoder, its text and its sources. The first byte of an input chooses the mode, the vendor and the origin.

#![no_main]

use rasm_core::{DecodeError, FileSystem, Format, Mode, Options, Vendor};

const MODES: [Mode; 3] = [Mode::Bits16, Mode::Bits32, Mode::Bits64];
const ORIGINS: [u64; 8] = [0, 0x7C00, 0xFFF0, 0xF_FFF0, 0x7FFF_FFF0, 0xFFFF_FFF0, u64::MAX / 2 - 16, u64::MAX - 16];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [settings, bytes @ ..] = input else { return };
    let (mode, origin) = (MODES[usize::from(settings & 7) % 3], ORIGINS[usize::from(settings >> 3 & 7)]);
    let vendor = if settings & 0x40 == 0 { Vendor::Intel } else { Vendor::Cyrix };
    let (mut instructions, mut end) = (Vec::new(), 0);
    for start in 0..bytes.len() {
        let (rest, address) = (&bytes[start..], origin.wrapping_add(start as u64));
        if let Ok(instruction) = rasm_core::decode(rest, mode, address) {
            let own = &rest[..instruction.length()];
            assert_eq!(rasm_core::decode(own, mode, address), Ok(instruction));
            // `wait` is an instruction by itself too.
            let shorter = rasm_core::decode(&own[..own.len() - 1], mode, address);
            assert!(shorter == Err(DecodeError::Truncated) || own[0] == 0x9B);
        }
        if let Ok(instruction) = rasm_core::decode_leniently(rest, mode, address, vendor) {
            assert_eq!(instruction.to_string_with(|_, _| None), instruction.to_string());
            if start >= end {
                end = start + instruction.length();
                instructions.push(instruction);
            }
        }
    }
    if settings & 0x80 != 0 {
        let source = rasm_core::to_source(bytes, mode, origin, &instructions);
        let assembly = rasm_core::assemble("fuzz.asm", &source, &Options::new(Format::Bin), &FileSystem);
        assert!(assembly.output() == Some(bytes) && assembly.diagnostics().is_empty(), "{source}");
        // Only zeros become data with no comment, unless the writer had to give up on all the instructions.
        let is_listed = |line: &str| line.starts_with("    ") && (line.contains(';') || !line.contains("db 0x"));
        assert!(instructions.is_empty() || bytes.contains(&0) || source.lines().any(is_listed), "{source}");
    }
});
