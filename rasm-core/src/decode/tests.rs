//! Holds the decoder against the assembler, on every form of the table.

use super::source::assemble_each;
use super::{Mode, Vendor, decode, decode_leniently};
use crate::isa::{Class, Extension, Form, Immediate, Mnemonic, Scheme, Size, Slot, Trait, mark};

/// Whether the line's opcode went to another instruction, or no processor has it in this mode.
fn is_left_out(line: &str, mode: Mode) -> bool {
    let displaced = ["loadall", "pop cs", "bb0_reset", "ud0", "ud1", "ud2b", "umov", "xbts", "hint_nop2"];
    let absent = if mode == Mode::Bits64 { ["salc", "jmpe"] } else { ["seam", "rmpadjust"] };
    displaced.iter().chain(&absent).any(|start| line.starts_with(start))
}

fn register(class: Class, number: usize) -> String {
    let general = |names: [&str; 5]| names[number].into();
    match class {
        Class::R8 => general(["bl", "dl", "cl", "al", "bl"]),
        Class::R16 => general(["bx", "dx", "si", "di", "bp"]),
        Class::R32 | Class::R32ButEax => general(["ebx", "edx", "esi", "edi", "ebp"]),
        Class::R64 => general(["rbx", "r10", "rsi", "r15", "rbp"]),
        Class::Segment => "ds".into(),
        Class::Control | Class::Debug | Class::Test | Class::Bound => format!("{}{}", class.name(), 3 - number % 2),
        _ if class >= Class::Al => class.name().into(),
        _ => format!("{}{}", class.name(), [2, 4, 3, 5, 6][number]),
    }
}

fn operand(slot: Slot, number: usize, in_memory: bool, mode: Mode) -> String {
    let base = ["si", "esi", "rsi"][mode as usize];
    let value = match slot.others() {
        _ if slot.takes_registers() && !(in_memory && slot.others() != Class::Nothing) => {
            register(slot.registers(), number)
        }
        Class::Memory => format!("[{base}+0x40]"),
        Class::Offset => "[0x1234]".into(),
        Class::One => "1".into(),
        _ if !slot.takes_immediates() => format!("[{base}+{}7*2+0x40]", slot.others().name().trim_matches(['[', ']'])),
        _ if matches!(slot.immediate(), Immediate::ShortBranch | Immediate::NearBranch) => "$+0x20".into(),
        _ if matches!(slot.immediate(), Immediate::OperandSized | Immediate::SignedDword) => "0x1234".into(),
        _ => "5".into(),
    };
    let size = if value.starts_with(char::is_alphabetic) { "" } else { Size::keyword(slot.size()) };
    let keywords = [(mark::TO, "to"), (mark::SHORT, "short"), (mark::NEAR, "near"), (mark::FAR, "far")];
    let keyword = keywords.iter().find(|(mark, _)| slot.marks() & mark != 0).map_or("", |pair| pair.1);
    format!("{size} {keyword} {value}").trim_start().into()
}

fn line(mnemonic: Mnemonic, form: Form, in_memory: bool, mode: Mode) -> String {
    let prefix = match form.scheme() {
        Scheme::Evex => "{evex} ",
        Scheme::Vex => "{vex} ",
        _ => "",
    };
    let mut line = format!("{prefix}{} ", mnemonic.name());
    for (number, slot) in form.slots().enumerate() {
        line += &operand(slot, number, in_memory, mode);
        line += if number == 0 && form.has(Trait::Masking) { "{k1}" } else { "" };
        line += if slot.marks() & mark::ROUNDING != 0 && !in_memory { ",{ru-sae}" } else { "" };
        line += if slot.marks() & mark::COLON != 0 { ":" } else { "," };
    }
    line.trim_end_matches([',', ' ']).into()
}

/// Each form decodes whole, to a text that assembles to the same bytes.
fn check_forms(mode: Mode) {
    let mut lines = Vec::new();
    for mnemonic in Mnemonic::all() {
        let excluded = if mode == Mode::Bits64 { Trait::No64 } else { Trait::Only64 };
        // The other modes would only repeat the vector forms, and Cyrix never had 64 bits.
        let is_wanted = |form: &Form| {
            !form.has(excluded)
                && match mode {
                    Mode::Bits64 => !form.facts().extensions().any(|needed| needed == Extension::Cyrix),
                    _ => form.scheme() == Scheme::Legacy,
                }
        };
        for form in mnemonic.forms().iter().filter(is_wanted) {
            lines.extend([false, true].map(|in_memory| line(mnemonic, form, in_memory, mode)));
        }
    }
    lines.dedup();
    lines.retain(|line| !is_left_out(line, mode));
    let mut failures = Vec::new();
    let (mut texts, mut originals) = (Vec::new(), Vec::new());
    for (line, bytes) in lines.iter().zip(assemble_each(&lines, mode)) {
        let Some(bytes) = bytes else { continue };
        let read = |vendor| decode_leniently(&bytes, mode, 0, vendor).ok().filter(|read| read.length() == bytes.len());
        match read(Vendor::Intel).or_else(|| read(Vendor::Cyrix)) {
            Some(instruction) if instruction.branch_target().is_some() => {
                assert_eq!(instruction.branch_target(), Some(0x20), "{line}");
            }
            Some(instruction) => {
                let prefix = line.find("} ").filter(|_| line.starts_with('{')).map_or("", |end| &line[..end + 2]);
                texts.push(format!("{prefix}{}", instruction.to_string().trim_start_matches("{vex} ")));
                originals.push((line, bytes));
            }
            None => failures.push(format!("`{line}` is {bytes:02x?}, which gives {:?}", decode(&bytes, mode, 0))),
        }
    }
    assert!(texts.len() > lines.len() * 3 / 4, "only {} of {} lines assemble", texts.len(), lines.len());
    for ((text, again), (line, bytes)) in texts.iter().zip(assemble_each(&texts, mode)).zip(originals) {
        // ndisasm's `movq` for a `movd` of 64 bits has a shorter encoding.
        if again.as_ref() != Some(&bytes) && !(line.starts_with("movd") && text.starts_with("movq")) {
            failures.push(format!("`{line}` is {bytes:02x?}, but `{text}` is {again:02x?}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_form_of_16_bit_mode_decodes() {
    check_forms(Mode::Bits16);
}

#[test]
fn every_form_of_32_bit_mode_decodes() {
    check_forms(Mode::Bits32);
}

#[test]
fn every_form_of_64_bit_mode_decodes() {
    check_forms(Mode::Bits64);
}
