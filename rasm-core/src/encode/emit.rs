//! Writes an instruction in a chosen form: its prefixes, its opcode and its operands.

use super::address::{Addressing, Unit};
use super::fields::{Fields, needs_64_bit_mode};
use super::immediate::{self, Range};
use super::request::EncodingRequest;
use super::{Encoded, faults, prefixes, vex};
use crate::diagnostic::{Problem, WarningClass};
use crate::expr::BaseHint;
use crate::isa::{Bits, Class, Form, Level, Prefix, Register, Scheme, Trait, Width};
use crate::parse::instruction::Memory;

causes! {
    enum EncodingError {
        NeedsInstruction { prefix: &'static str } => "`{prefix}` needs an instruction after it",
        SecondIndex => "the address has an index already",
        Obsolete => "this instruction is obsolete, although the chosen processor has it",
        Removed => "this instruction is obsolete, and the chosen processor lacks it",
        DoesNothing => "this instruction is obsolete, and does nothing on the chosen processor",
    }
}

pub(super) fn prefixes_alone(request: &EncodingRequest<'_>, encoded: &mut Encoded) -> Result<(), Problem> {
    let written = &request.instruction.prefixes;
    let part_of_rex = written.operand_size.filter(|&prefix| prefix == Prefix::O64);
    match part_of_rex.or(written.scheme).or(written.no_flags).or(written.zero_upper) {
        Some(prefix) => Err(Problem::error(EncodingError::NeedsInstruction { prefix: prefix.name() })),
        None => prefixes::push(request, None, encoded),
    }
}

pub(super) fn emit(request: &EncodingRequest<'_>, form: Form, encoded: &mut Encoded) -> Result<(), Problem> {
    let mut fields = Fields::new(request, form);
    let indexed;
    let mut addressing = None;
    if let (Some((operand, mut memory)), true) = (fields.memory, fields.has_mod_rm) {
        if let Some(index) = fields.separate_index {
            indexed = with_index(memory, index).map_err(|problem| problem.at(operand.pos))?;
            memory = &indexed;
        }
        let unit = Unit::of(form, operand.modifiers.broadcast != 0);
        let address = Addressing::new(request, form, memory, unit, operand.pos, encoded)?;
        fields.base = address.base;
        if let Some(index) = address.index {
            (fields.index, fields.index_is_vector) = (index.number, index.is_vector());
        }
        addressing = Some(address);
    }
    if form.has(Trait::Obsolete) || form.has(Trait::Never) {
        warn_of_obsolescence(request, form, encoded);
    }

    prefixes::push(request, Some(form), encoded)?;
    if form.has(Trait::Restricted) || request.is_decorated || request.has_prefixes {
        faults::check(request, form, encoded)?;
    }
    match form.scheme() {
        Scheme::Legacy => push_legacy(request, form, &fields, encoded)?,
        Scheme::Vex | Scheme::Xop => vex::push_vex(request, form, &fields, encoded)?,
        Scheme::Evex => vex::push_evex(request, form, &fields, encoded)?,
    }
    push_opcode(request, form, &fields, &addressing, encoded);
    match (fields.has_immediates, fields.is4) {
        (false, None) => Ok(()),
        _ => immediate::push_all(request, form, fields.is4, encoded),
    }
}

/// The address of `bndldx bnd0, [rax], rbx`, whose index is an operand of its own.
fn with_index(memory: &Memory, index: Register) -> Result<Memory, Problem> {
    match memory.index {
        Some(_) => Err(Problem::error(EncodingError::SecondIndex)),
        None => Ok(Memory { index: Some(index), scale: 1, hint: BaseHint::Index(index), ..*memory }),
    }
}

/// Appends the opcode and all that follows it, up to the immediates.
fn push_opcode(
    request: &EncodingRequest<'_>,
    form: Form,
    fields: &Fields<'_>,
    addressing: &Option<Addressing<'_>>,
    encoded: &mut Encoded,
) {
    let added = if fields.adds_to_opcode { fields.base & 7 } else { 0 };
    if form.has(Trait::Detour) {
        // The opposite condition skips the near jump that follows.
        encoded.push(form.opcode() ^ 1);
        encoded.push(1 + immediate::operand_sized_width(form, request.mode.bits));
    } else {
        encoded.push(if form.has(Trait::Suffix) { form.opcode() } else { form.opcode() + added });
    }
    match (addressing, fields.memory) {
        (Some(addressing), _) => addressing.push(fields.reg, encoded),
        (None, Some((operand, offset))) => {
            immediate::push(
                &offset.displacement,
                request.address_bits as u8 / 8,
                Range::Wrapping,
                operand.pos,
                encoded,
            );
        }
        (None, None) if fields.has_mod_rm => encoded.push(0xC0 | (fields.reg & 7) << 3 | fields.base & 7),
        (None, None) => {}
    }
    if form.has(Trait::Suffix) {
        encoded.push(form.suffix() + added);
    }
}

fn push_legacy(
    request: &EncodingRequest<'_>,
    form: Form,
    fields: &Fields<'_>,
    encoded: &mut Encoded,
) -> Result<(), Problem> {
    const MANDATORY: &[u8] = &[0, prefixes::OPERAND_SIZE, prefixes::REP, prefixes::REPNE];
    let written = &request.instruction.prefixes;
    let is_wide = match form.operand_width() {
        Width::Qword => true,
        Width::DefaultQword => false,
        _ => matches!(written.operand_size, Some(Prefix::O64)),
    };
    let rex = (is_wide as u8) << 3 | fields.extensions(3);
    let has_rex2 = request.has_high_general || form.has(Trait::Rex2) || matches!(written.scheme, Some(Prefix::Rex2));
    let needs_rex = fields.needs_rex && !(form.has(Trait::LowByte) && matches!(request.mode.bits, Bits::B64));
    if form.has(Trait::LowByte) {
        fields.refuse_high_byte()?;
    }
    let has_rex = has_rex2 || rex != 0 || needs_rex || matches!(written.scheme, Some(Prefix::Rex));
    if form.mandatory_prefix() != 0 {
        encoded.push(MANDATORY[form.mandatory_prefix() as usize]);
    }
    if has_rex {
        if !matches!(request.mode.bits, Bits::B64) {
            push_rex_substitute(request, form, rex, encoded)?;
        } else if has_rex2 {
            fields.refuse_high_byte()?;
            encoded.push(0xD5);
            encoded.push(form.map() << 7 | fields.extensions(4) << 4 | rex);
            return Ok(());
        } else {
            fields.refuse_high_byte()?;
            encoded.push(0x40 | rex);
        }
    }
    if form.map() != 0 {
        encoded.push(0x0F);
        match form.map() {
            2 => encoded.push(0x38),
            3 => encoded.push(0x3A),
            _ => {}
        }
    }
    Ok(())
}

/// Outside 64-bit mode there is no REX, but AMD lets `lock` stand for REX.R to reach `cr8`.
fn push_rex_substitute(
    request: &EncodingRequest<'_>,
    form: Form,
    rex: u8,
    encoded: &mut Encoded,
) -> Result<(), Problem> {
    let moves_control_register = form.slots().any(|slot| slot.registers() == Class::Control);
    if moves_control_register && rex == 0b100 && request.mode.cpu.level >= Level::X64 && !request.has_high_general {
        encoded.push(prefixes::LOCK);
        return Ok(());
    }
    Err(needs_64_bit_mode(request))
}

fn warn_of_obsolescence(request: &EncodingRequest<'_>, form: Form, encoded: &mut Encoded) {
    let (class, cause) = if !form.has(Trait::Never) && form.level() == request.mode.cpu.level {
        (WarningClass::ObsoleteValid, EncodingError::Obsolete)
    } else if form.has(Trait::Nop) {
        (WarningClass::ObsoleteNop, EncodingError::DoesNothing)
    } else {
        (WarningClass::ObsoleteRemoved, EncodingError::Removed)
    };
    encoded.warn(class, cause, request.instruction.pos);
}
