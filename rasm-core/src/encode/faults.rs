//! The manuals' rules on operands and prefixes that have an encoding, but make the processor raise #UD.

use super::request::EncodingRequest;
use super::{Encoded, address, prefixes};
use crate::diagnostic::{Problem, WarningClass};
use crate::isa::{Bank, Bits, Class, Flow, Form, Level, Prefix, Register, Scheme, Trait, Width};
use crate::parse::instruction::{Operand, OperandKind};
use crate::source::Pos;

causes! {
    enum Fault {
        Repeated { name: &'static str } => "this instruction faults unless its registers differ, and `{name}` repeats one",
        Overwritten { name: &'static str } => "this instruction faults if `{name}` is both its destination and a source",
        StackPointer => "this instruction faults if an operand is `rsp`",
        Unmasked => "this instruction faults without a mask, such as `{{k1}}`",
        ZeroingUnmasked => "`{{z}}` without a mask makes this instruction fault",
        ZeroingStore => "`{{z}}` on a store makes this instruction fault",
        NoSuchRegister { name: &'static str } => "no processor has `{name}`, so this instruction faults",
        CodeSegment => "only a far jump, call or return can load `cs`, so this instruction faults",
        Address { kind: &'static str } => "this instruction faults with {kind} address",
        Prefix { name: &'static str } => "`{name}` makes this instruction fault",
    }
}

/// Refuses an instruction that can only fault. One that NASM 2.16.03 takes keeps its bytes, and gets a warning.
pub(super) fn check(request: &EncodingRequest<'_>, form: Form, encoded: &mut Encoded) -> Result<(), Problem> {
    let is_recent = form.has(Trait::Recent) || request.names_apx;
    let mut operands = request.instruction.operands().iter().enumerate();
    let fault = operands.find_map(|(index, operand)| Some((operand_fault(request, form, index)?, operand.pos)));
    match fault.or_else(|| prefix_fault(request, form, is_recent)) {
        None => {}
        Some((fault, pos)) if is_recent => return Err(Problem::error(fault).at(pos)),
        Some((fault, pos)) => encoded.warn(WarningClass::Suspect, fault, pos),
    }
    Ok(())
}

/// The register that an operand is, or the vector that indexes it.
fn register(operand: &Operand) -> Option<Register> {
    match operand.kind {
        OperandKind::Register(register) => Some(register),
        OperandKind::Memory(memory) => memory.index.filter(|index| index.is_vector()),
        OperandKind::Immediate(_) => None,
    }
}

fn operand_fault(request: &EncodingRequest<'_>, form: Form, index: usize) -> Option<Fault> {
    let operands = request.instruction.operands();
    let operand = &operands[index];
    let is_indexed = |class| (Class::XmmIndexed..=Class::ZmmIndexed).contains(&class);
    if index == 0 && operand.modifiers.mask == 0 {
        if form.has(Trait::Masking) && form.slots().any(|slot| is_indexed(slot.others())) {
            return Some(Fault::Unmasked);
        } else if operand.modifiers.zeroing {
            return Some(Fault::ZeroingUnmasked);
        }
    }
    if let OperandKind::Memory(memory) = &operand.kind {
        let is_mpx = form.slots().any(|slot| slot.registers() == Class::Bound);
        let is_label = memory.base.or(memory.index).is_none() && memory.displacement.base.is_some();
        if operand.modifiers.zeroing {
            return Some(Fault::ZeroingStore);
        } else if is_mpx && request.address_bits == Bits::B16 {
            return Some(Fault::Address { kind: "a 16-bit" });
        } else if form.has(Trait::Mib) && operands.len() == 2 && is_label && address::is_relative(memory, request.mode)
        {
            return Some(Fault::Address { kind: "a relative" });
        }
    }
    let named = register(operand)?;
    let name = named.name();
    let is_same = |other: &Operand| register(other).is_some_and(|other| other.number == named.number);
    Some(match (named.bank, named.number) {
        (Bank::Qword, 4) if form.has(Trait::NoStackPointer) => Fault::StackPointer,
        _ if named.is_reserved() => Fault::NoSuchRegister { name },
        (Bank::Segment, 1) if loads_any_segment(form, index) && request.mode.cpu.level > Level::I8086 => {
            Fault::CodeSegment
        }
        _ if form.has(Trait::Distinct) && operands[..index].iter().any(is_same) => Fault::Repeated { name },
        // Where the first source is left out, the destination stands for it.
        _ if form.has(Trait::EarlyClobber) && (index > 0 && is_same(&operands[0]) || operands.len() < 3) => {
            Fault::Overwritten { name }
        }
        _ => return None,
    })
}

/// `pop cs` is a form of its own, and has a warning of its own.
fn loads_any_segment(form: Form, index: usize) -> bool {
    form.slot(index).registers() == Class::Segment && form.facts().operand(index).writes() && form.map() == 0
}

/// VEX, XOP and EVEX stand in for the legacy prefixes, and must follow none but those of the address.
fn prefix_fault(request: &EncodingRequest<'_>, form: Form, is_recent: bool) -> Option<(Fault, Pos)> {
    let written = &request.instruction.prefixes;
    let is_absolute_jump = form.has(Trait::Rex2) && form.facts().flow() == Flow::Jump;
    let prefix = if is_absolute_jump {
        written.repeat.or(written.lock).or(written.address_size.filter(|&prefix| prefix != Prefix::A64))
    } else if form.scheme() != Scheme::Legacy {
        // On an older form `lock` has NASM's warning.
        written.repeat.or(written.lock.filter(|_| is_recent))
    } else {
        return None;
    };
    let has_size_byte = prefixes::switches_operand_size(written.operand_size, Width::Unstated, request.mode.bits);
    let size = written.operand_size.filter(|&size| has_size_byte || is_absolute_jump && size == Prefix::O64);
    Some((Fault::Prefix { name: prefix.or(size)?.name() }, request.instruction.pos))
}
