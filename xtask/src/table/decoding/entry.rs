//! Packs what the decoder needs to read a row's operands and to spell them.

use super::reading::{Further, Reading};
use super::rules::Rule;
use super::vocabulary::{Flag, OperandSource, entry, operand};
use crate::table::encoding::ModRm;
use crate::table::operand::Operand;
use crate::table::pack::displacement_scale;
use crate::table::vocabulary::{Class, Immediate, Scheme, Sizing, Trait, Width, place};

pub fn pack(reading: &Reading, name: u16) -> [u8; entry::LENGTH] {
    let (row, encoding) = (&reading.row, &reading.row.encoding);
    let mut bytes = [0; entry::LENGTH];
    bytes[entry::FLAGS..][..4].copy_from_slice(&flags(reading).to_le_bytes());
    bytes[entry::NAME..][..2].copy_from_slice(&name.to_le_bytes());
    let mut widths = field_widths(reading).into_iter();
    bytes[entry::FIRST_WIDTH] = widths.next().unwrap_or(0);
    bytes[entry::SECOND_WIDTH] = widths.next().unwrap_or(0);
    bytes[entry::OPERAND_SIZES] = match encoding.operand_width {
        Width::Word => 2,
        Width::Dword => 4,
        Width::Qword | Width::DefaultQword => 8,
        Width::Unstated | Width::OfMode => 0,
    };
    bytes[entry::SELECTOR] = reading.selector().unwrap_or(0);
    bytes[entry::DISPLACEMENT_SCALE] = if encoding.scheme == Scheme::Evex { displacement_scale(row) } else { 1 };
    if let Some(memory) = reading.operand_in(place::RM).filter(|memory| memory.element != 0) {
        (bytes[entry::ELEMENT], bytes[entry::ELEMENTS]) = (memory.element, memory.size / memory.element);
    }
    bytes[entry::INDEX] = reading.vector_index().unwrap_or(Class::Nothing) as u8;
    bytes[entry::OPERAND_COUNT] = row.operands.len() as u8;
    for (index, (slot, bytes)) in
        row.operands.iter().zip(bytes[entry::OPERANDS..].chunks_mut(operand::LENGTH)).enumerate()
    {
        bytes[operand::SOURCE] = source(reading, index) as u8;
        bytes[operand::REGISTERS] = slot.registers as u8;
        bytes[operand::KEYWORD] = if has_keyword(reading, slot) { slot.size } else { 0 };
        bytes[operand::MARKS] = slot.marks;
    }
    bytes
}

fn flags(reading: &Reading) -> u32 {
    let encoding = &reading.row.encoding;
    let has = |fact| reading.has(fact);
    let flags = [
        (Flag::ModRm, encoding.mod_rm != ModRm::Absent || matches!(reading.further(), Further::ModRm(_))),
        (Flag::Control, reading.names_any(&[Class::Control, Class::Debug, Class::Test])),
        (Flag::Suffix, matches!(reading.further(), Further::Suffix(_))),
        (Flag::Conditional, has(Trait::Conditional)),
        (Flag::Restricted, has(Trait::Restricted)),
        (Flag::Distinct, has(Trait::Distinct)),
        (Flag::EarlyClobber, has(Trait::EarlyClobber)),
        (Flag::NoStackPointer, has(Trait::NoStackPointer)),
        (Flag::Takes66, reading.prefix() == 1),
        (Flag::TakesRepeat, reading.prefix() > 1),
        (Flag::TakesAddressSize, encoding.address_width != Width::Unstated),
        (Flag::TakesWait, has(Trait::Wait)),
        (Flag::Bnd, has(Trait::Bnd)),
        (Flag::Elides, has(Trait::Lock)),
        (Flag::Locked, has(Trait::Locked)),
        (Flag::Release, has(Trait::Release)),
        (Flag::Compares, reading.obeys(Rule::Compares)),
        (Flag::NoFlags, has(Trait::NoFlags)),
        (Flag::ZeroUpper, has(Trait::ZeroUpper) && !has(Trait::NewDestination)),
        (Flag::Masking, has(Trait::Masking)),
        (Flag::LowByte, has(Trait::LowByte)),
        (Flag::Mib, has(Trait::Mib)),
        (Flag::Relaxable, reading.is_relaxable),
        (Flag::Narrows, reading.narrows),
        // NASM takes a lone word that it does not know for a label.
        (
            Flag::Misassembled,
            reading.obeys(Rule::Misassembled) || has(Trait::Recent) && reading.row.operands.is_empty(),
        ),
        (Flag::Misscaled, encoding.guard_scale != 0),
        (Flag::Explicit, reading.obeys(Rule::Explicit)),
    ];
    flags.into_iter().map(|(flag, holds)| u32::from(holds) << flag as u8).sum()
}

/// The widths of the fields that follow the address.
fn field_widths(reading: &Reading) -> Vec<u8> {
    let encoding = &reading.row.encoding;
    if reading.row.operands.iter().any(|operand| operand.others == Class::Offset) {
        return vec![entry::WIDTH_OF_ADDRESS];
    } else if encoding.is4 || matches!(reading.further(), Further::Suffix(_)) {
        return vec![1];
    }
    let width = |immediate: &Immediate| match immediate {
        Immediate::Implied | Immediate::DefaultFlags | Immediate::Nibble => None,
        Immediate::Byte | Immediate::UnsignedByte | Immediate::SignedByte | Immediate::ShortBranch => Some(1),
        Immediate::Word | Immediate::Segment => Some(2),
        Immediate::Dword | Immediate::SignedDword => Some(4),
        Immediate::Qword => Some(8),
        Immediate::OperandSized | Immediate::NearBranch => Some(match encoding.operand_width {
            Width::Word => 2,
            Width::Unstated | Width::OfMode => entry::WIDTH_OF_MODE,
            _ => 4,
        }),
    };
    encoding.immediates.iter().filter_map(width).collect()
}

fn source(reading: &Reading, index: usize) -> OperandSource {
    let operands = &reading.row.operands;
    let operand = &operands[index];
    if !operand.is_immediate() {
        return match operand.role {
            place::REG => OperandSource::Reg,
            place::RM | place::OPCODE => OperandSource::Rm,
            place::VVVV => OperandSource::Vvvv,
            place::IS4 => OperandSource::Is4,
            _ if operand.is_memory() => OperandSource::Offset,
            _ => OperandSource::Implied,
        };
    }
    let field = |operand: &Operand| operand.is_immediate().then(|| Immediate::ALL[usize::from(operand.role)]);
    let is_first_field = |field| !matches!(field, Immediate::Implied | Immediate::DefaultFlags | Immediate::Segment);
    let is_wide = matches!(reading.row.encoding.operand_width, Width::Qword | Width::DefaultQword);
    match Immediate::ALL[usize::from(operand.role)] {
        Immediate::Implied => OperandSource::One,
        Immediate::DefaultFlags => OperandSource::DefaultFlags,
        Immediate::Nibble => OperandSource::Nibble,
        Immediate::Segment => OperandSource::Second,
        _ if operands[..index].iter().filter_map(field).any(is_first_field) => OperandSource::Second,
        Immediate::SignedByte => OperandSource::SignedByte,
        Immediate::SignedDword => OperandSource::SignedDword,
        Immediate::OperandSized if is_wide => OperandSource::SignedDword,
        Immediate::ShortBranch | Immediate::NearBranch => OperandSource::Branch,
        _ => OperandSource::Unsigned,
    }
}

/// Whether ndisasm writes the operand's size.
fn has_keyword(reading: &Reading, operand: &Operand) -> bool {
    if operand.is_memory() {
        reading.obeys(Rule::SizedMemory) || operand.sizing != Sizing::Optional && !reading.obeys(Rule::BareMemory)
    } else {
        // APX's fourth map holds the instructions of the first two.
        let is_general = reading.is_legacy() && reading.row.encoding.map < 2 || reading.row.encoding.map == 4;
        let is_usual = operand.sizing == Sizing::Required || !is_general;
        operand.is_immediate()
            && (reading.obeys(Rule::SizedImmediate) || is_usual && !reading.obeys(Rule::BareImmediate))
    }
}
