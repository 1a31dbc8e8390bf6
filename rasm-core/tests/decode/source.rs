//! Sources that assemble back.

use rasm_core::{FileSystem, Format, Instruction, Mode, Options, Vendor, assemble, decode_leniently, to_source};

use crate::{MODES, bytes, random_code};

fn instructions(code: &[u8], mode: Mode, origin: u64) -> Vec<Instruction> {
    let (mut instructions, mut offset) = (Vec::new(), 0);
    while offset < code.len() {
        let instruction = decode_leniently(&code[offset..], mode, origin.wrapping_add(offset as u64), Vendor::Intel);
        offset += instruction.map_or(1, |instruction| instruction.length());
        instructions.extend(instruction);
    }
    instructions
}

/// The source, once it has been seen to give the bytes with no warning.
fn checked_source(code: &[u8], mode: Mode, origin: u64) -> String {
    let source = to_source(code, mode, origin, &instructions(code, mode, origin));
    let assembly = assemble("again.asm", &source, &Options::new(Format::Bin), &FileSystem);
    assert!(
        assembly.diagnostics().is_empty(),
        "{mode:?} at {origin:#x}: {}",
        assembly.diagnostics()[0].render(rasm_core::Style::Plain)
    );
    assert!(assembly.output() == Some(code), "{source}");
    source
}

fn lines(hex: &str, mode: Mode) -> String {
    checked_source(&bytes(hex), mode, 0).lines().skip(2).map(str::trim).collect::<Vec<_>>().join(" | ")
}

#[test]
fn random_bytes_come_back() {
    let mut rng = fastrand::Rng::with_seed(2);
    for mode in MODES {
        for origin in [0, 0x7C00, 0xFF00, 0xF_F000, 0xFFFF_F800, 0xFFFF_FFFF_8000_0000, u64::MAX - 0x100] {
            let source = checked_source(&random_code(&mut rng, 4000), mode, origin);
            let data = source.lines().filter(|line| line.contains(" db ")).count();
            assert!(
                source.contains("loc_") && 2 * data < source.lines().count(),
                "{mode:?} at {origin:#x}: {data} lines of data"
            );
        }
    }
}

#[test]
fn keywords_stand_only_where_they_are_needed() {
    for (hex, line) in [
        ("83c001", "add eax, 0x1"),
        ("4883e4f0", "and rsp, -0x10"),
        ("0501000000", "add eax, strict dword 0x1"),
        ("48810001000000", "add qword [rax], strict qword 0x1"),
        ("c1e001", "shl eax, byte 0x1"),
        ("48c7c001000000", "mov rax, dword 0x1"),
        ("8b4500", "mov eax, [rbp]"),
        ("8b4000", "mov eax, [byte rax]"),
        ("8b8001000000", "mov eax, [dword rax+0x1]"),
        ("8d040508000000", "lea eax, [nosplit rax*1+0x8]"),
        ("488d0510000000", "lea rax, [rel $$+0x17]"),
        ("40c3", "{rex} ret"),
        ("c5f858c1", "vaddps xmm0, xmm0, xmm1"),
        ("c4e17858c1", "{vex3} vaddps xmm0, xmm0, xmm1"),
        ("62f17c0858c1", "{evex} vaddps xmm0, xmm0, xmm1"),
        ("c4e27950c1", "{vex} vpdpbusd xmm0, xmm0, xmm1"),
        ("480febe8", "db 0x48, 0x0f, 0xeb, 0xe8 ; o64 por mm5, mm0"),
        ("480f07", "o64 sysret"),
        ("03c1", "db 0x03, 0xc1 ; add eax, ecx"),
    ] {
        assert_eq!(lines(hex, Mode::Bits64), line);
    }
}

#[test]
fn branches_lead_to_labels() {
    assert_eq!(lines("740190c3", Mode::Bits32), "jz loc_3 | nop | loc_3: | ret");
    assert_eq!(lines("e900000000", Mode::Bits32), "jmp near loc_5 | loc_5:");
    assert_eq!(lines("ebffc0", Mode::Bits32), "loc_0: | jmp loc_0+0x1 | db 0xc0");
    assert_eq!(lines("e8000100007f10", Mode::Bits32), "call 0x105 | jg short $+0x12");
    assert_eq!(lines(&format!("e9c800{}", "00".repeat(200)), Mode::Bits16), "jmp loc_cb | times 200 db 0x00 | loc_cb:");
}

/// Each of the two jumps would be in reach of a short one if the other were short.
#[test]
fn jumps_that_would_shrink_together_stay_near() {
    let source = lines(&format!("e98000{}e97eff90", "90".repeat(124)), Mode::Bits16);
    assert!(source.contains("jmp near loc_83"), "{source}");
}

#[test]
fn instructions_of_other_bytes_are_left_out() {
    let source = to_source(&[0x90], Mode::Bits16, 0, &instructions(&[0xF4, 0xF4], Mode::Bits16, 0));
    assert_eq!(assemble("again.asm", &source, &Options::new(Format::Bin), &FileSystem).output(), Some(&[0x90][..]));
}
