//! Writes the VEX, XOP and EVEX prefixes.

use super::fields::{Fields, needs_64_bit_mode};
use super::request::EncodingRequest;
use super::{Encoded, immediate};
use crate::diagnostic::Problem;
use crate::isa::{Bits, Form, Immediate, Prefix, Scheme, Trait, mark};
use crate::parse::instruction::{Operand, OperandKind};

causes! {
    enum VexError {
        NeedsThreeBytes => "the two-byte VEX prefix cannot encode this instruction",
        RoundingWithMemory => "rounding and `{{sae}}` need all operands in registers",
    }
}

/// VEX and EVEX cannot name `ah`, and outside 64-bit mode they name only the first eight registers.
#[inline(always)]
fn check_registers(request: &EncodingRequest<'_>, fields: &Fields<'_>) -> Result<(), Problem> {
    fields.refuse_high_byte()?;
    match request.mode.bits {
        Bits::B64 => Ok(()),
        _ if (fields.reg | fields.base | fields.index | fields.vvvv | fields.is4.unwrap_or(0)) < 8 => Ok(()),
        _ => Err(needs_64_bit_mode(request)),
    }
}

pub(super) fn push_vex(
    request: &EncodingRequest<'_>,
    form: Form,
    fields: &Fields<'_>,
    encoded: &mut Encoded,
) -> Result<(), Problem> {
    check_registers(request, fields)?;
    let inverted = !fields.extensions(3) << 5;
    let last = (!fields.vvvv & 0xF) << 3 | form.vector_length() << 2 | form.mandatory_prefix();
    let fits_two_bytes = form.map() == 1 && form.w() == 0 && (fields.index | fields.base) < 8;
    match (request.instruction.prefixes.scheme, fits_two_bytes) {
        (Some(Prefix::Vex2), false) => {
            return Err(Problem::error(VexError::NeedsThreeBytes).at(request.instruction.pos));
        }
        (Some(Prefix::Vex3), _) | (_, false) => {
            encoded.push(if let Scheme::Xop = form.scheme() { 0x8F } else { 0xC4 });
            encoded.push(inverted | form.map());
            encoded.push(form.w() << 7 | last);
        }
        (_, true) => {
            encoded.push(0xC5);
            encoded.push(inverted & 0x80 | last);
        }
    }
    Ok(())
}

pub(super) fn push_evex(
    request: &EncodingRequest<'_>,
    form: Form,
    fields: &Fields<'_>,
    encoded: &mut Encoded,
) -> Result<(), Problem> {
    check_registers(request, fields)?;
    // The fifth bit of a vector register borrows a field that it leaves free: X in r/m, and V' as an index.
    let (x3, b4) =
        if fields.base_is_vector { (fields.base >> 4, 0) } else { (fields.index >> 3 & 1, fields.base >> 4) };
    let (mut v4, x4) =
        if fields.index_is_vector { (fields.index >> 4, 0) } else { (fields.vvvv >> 4, fields.index >> 4) };
    let extensions = (fields.reg >> 3 & 1) << 3 | x3 << 2 | (fields.base >> 3 & 1) << 1 | fields.reg >> 4;
    let mut vvvv = !fields.vvvv & 0xF;
    let mut last =
        if request.is_decorated { decorator_bits(request, form, fields)? } else { form.vector_length() << 5 };

    let written = &request.instruction.prefixes;
    last |= ((form.has(Trait::NewDestination) || written.zero_upper.is_some()) as u8) << 4;
    last |= ((form.has(Trait::NoFlagsSet) || written.no_flags.is_some()) as u8) << 2;
    if form.has(Trait::Conditional) {
        (vvvv, v4) = (default_flags(request, form, encoded), 1);
        last |= form.source_condition();
    }
    encoded.push(0x62);
    encoded.push(!extensions << 4 | b4 << 3 | form.map());
    encoded.push(form.w() << 7 | vvvv << 3 | (x4 ^ 1) << 2 | form.mandatory_prefix());
    encoded.push(last | (v4 ^ 1) << 3);
    Ok(())
}

/// The fields z, L'L, b and aaa of EVEX's last byte.
fn decorator_bits(request: &EncodingRequest<'_>, form: Form, fields: &Fields<'_>) -> Result<u8, Problem> {
    const B: u8 = 0x10;
    let (mut bits, mut length) = (0, form.vector_length());
    for operand in request.instruction.operands() {
        let modifiers = &operand.modifiers;
        bits |= (modifiers.zeroing as u8) << 7 | modifiers.mask | if modifiers.broadcast != 0 { B } else { 0 };
        if modifiers.marks & (mark::ROUNDING | mark::SAE) != 0 {
            if let Some((memory, _)) = fields.memory {
                return Err(Problem::error(VexError::RoundingWithMemory).at(memory.pos));
            }
            (bits, length) = (bits | B, modifiers.rounding);
        }
    }
    Ok(bits | length << 5)
}

fn default_flags(request: &EncodingRequest<'_>, form: Form, encoded: &mut Encoded) -> u8 {
    match &request.instruction.operands[0] {
        Operand { kind: OperandKind::Immediate(value), pos, .. }
            if form.slot(0).immediate() == Immediate::DefaultFlags =>
        {
            immediate::nibble(value, *pos, encoded)
        }
        _ => 0,
    }
}
