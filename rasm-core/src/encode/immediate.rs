//! Writes immediates and displacements, and warns of those that do not fit.

use super::Encoded;
use super::request::EncodingRequest;
use crate::diagnostic::{Problem, WarningClass};
use crate::expr::Address;
use crate::isa::{Bits, Form, Immediate, Size, Width};
use crate::module::RelocationKind;
use crate::parse::instruction::OperandKind;
use crate::source::Pos;

causes! {
    enum ImmediateError {
        Overflow { value: String, field: String } => "{value} does not fit in {field}",
        LateNibble => "these four bits share a byte with others, so they cannot wait for a Rust value",
        FarLabel => "a far jump to a label needs its segment, which this output format does not have",
    }
}

/// Which numbers a field holds.
#[derive(Clone, Copy)]
pub(super) enum Range {
    /// Signed or unsigned ones, and complements such as `~0x80`.
    Wrapping,
    Unsigned,
    /// Those that come back when the processor extends the field's sign to this many bytes.
    SignExtended(u8),
}

impl Range {
    fn holds(self, value: i64, width: u8) -> bool {
        let extend = |bytes: u8| value << (64 - 8 * bytes) >> (64 - 8 * bytes);
        match self {
            Range::Wrapping => width == 8 || matches!(value >> (8 * width), 0 | -1),
            Range::Unsigned => value >> (8 * width) == 0,
            Range::SignExtended(size) => extend(width) == extend(size) && Range::Wrapping.holds(value, size),
        }
    }

    /// Warns unless the field holds `value`.
    pub fn check(self, value: i64, width: u8, pos: Pos, encoded: &mut Encoded) {
        if !self.holds(value, width) {
            let kind = match self {
                Range::SignExtended(size) if size > width => "a sign-extended",
                Range::Unsigned => "an unsigned",
                _ => "a",
            };
            warn_of_overflow(value, format!("{kind} {}", Size::keyword(width)), pos, encoded);
        }
    }
}

fn warn_of_overflow(value: i64, field: String, pos: Pos, encoded: &mut Encoded) {
    let value = if value > 0xFFFF { format!("{value:#x}") } else { value.to_string() };
    encoded.warn(WarningClass::NumberOverflow, ImmediateError::Overflow { value, field }, pos);
}

/// Appends a number, or leaves a field for what is not a plain number.
pub(super) fn push(value: &Address, width: u8, range: Range, pos: Pos, encoded: &mut Encoded) {
    match (value.as_constant(), range) {
        (Some(number), _) => {
            range.check(number, width, pos, encoded);
            encoded.push_number(number, width);
        }
        (None, Range::SignExtended(size)) if size > width => encoded.push_field(*value, width, RelocationKind::Signed),
        (None, _) => encoded.push_field(*value, width, RelocationKind::Absolute),
    }
}

/// The operand size of a form, in bytes.
fn operand_size(form: Form, bits: Bits) -> u8 {
    match form.operand_width() {
        Width::Word => 2,
        Width::Dword => 4,
        Width::Qword | Width::DefaultQword => 8,
        Width::Unstated | Width::OfMode => bits as u8 / 8,
    }
}

/// The width of a field that is a word or a dword by the operand size.
pub(super) fn operand_sized_width(form: Form, bits: Bits) -> u8 {
    if operand_size(form, bits) == 2 { 2 } else { 4 }
}

/// Appends the immediate operands of a form. `is4` is the number of the register that shares a byte with one.
pub(super) fn push_all(
    request: &EncodingRequest<'_>,
    form: Form,
    is4: Option<u8>,
    encoded: &mut Encoded,
) -> Result<(), Problem> {
    let bits = request.mode.bits;
    let mut last_byte = is4.map(|number| number << 4);
    let mut segment = None;
    let mut index = 0;
    while index < request.instruction.operand_count {
        let (operand, slot) = (&request.instruction.operands[index], form.slot(index));
        index += 1;
        let OperandKind::Immediate(value) = &operand.kind else { continue };
        let pos = operand.pos;
        match slot.immediate() {
            Immediate::Implied | Immediate::DefaultFlags => {}
            Immediate::Byte => push(value, 1, Range::Wrapping, pos, encoded),
            Immediate::UnsignedByte => push(value, 1, Range::Unsigned, pos, encoded),
            Immediate::SignedByte => push(value, 1, Range::SignExtended(operand_size(form, bits)), pos, encoded),
            Immediate::Word => push(value, 2, Range::Wrapping, pos, encoded),
            Immediate::Dword => push(value, 4, Range::Wrapping, pos, encoded),
            Immediate::SignedDword => push(value, 4, Range::SignExtended(8), pos, encoded),
            Immediate::Qword => push(value, 8, Range::Wrapping, pos, encoded),
            Immediate::OperandSized => {
                let range = Range::SignExtended(operand_size(form, bits));
                push(value, operand_sized_width(form, bits), range, pos, encoded);
            }
            Immediate::ShortBranch => encoded.push_branch(*value, 1),
            Immediate::NearBranch => encoded.push_branch(*value, operand_sized_width(form, bits)),
            Immediate::Segment if index == request.instruction.operand_count => {
                return Err(Problem::error(ImmediateError::FarLabel).at(pos).help("write `segment:offset`"));
            }
            Immediate::Segment => segment = Some((value, pos)),
            Immediate::Nibble => last_byte = Some(last_byte.unwrap_or(0) | nibble(value, pos, encoded)),
        }
    }
    if let Some((value, pos)) = segment {
        push(value, 2, Range::Wrapping, pos, encoded);
    }
    if let Some(byte) = last_byte {
        encoded.push(byte);
    }
    Ok(())
}

/// The low four bits of a value that should have no others.
pub(super) fn nibble(value: &Address, pos: Pos, encoded: &mut Encoded) -> u8 {
    if value.late.is_some() {
        encoded.warnings.push(Problem::error(ImmediateError::LateNibble).at(pos));
    } else if value.offset >> 4 != 0 || value.base.is_some() {
        warn_of_overflow(value.offset, "four bits".into(), pos, encoded);
    }
    value.offset as u8 & 0xF
}
