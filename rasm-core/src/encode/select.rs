//! Finds the form that an instruction is encoded in.

use super::request::EncodingRequest;
use crate::isa::{
    Bank, Bits, Class, Form, Mnemonic, Prefix, Register, Scheme, Sizing, Slot, Trait, is_beyond_rex2, mark,
};
use crate::options::Optimization;
use crate::parse::instruction::{Operand, OperandKind};

/// Why a form does not take operands of the right classes. A later variant is a nearer miss. The numbers are operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Refusal {
    NotOffered,
    Keyword(usize),
    Size(usize),
    Group(usize),
    Mask(usize),
    Zeroing(usize),
    Broadcast(usize),
    BroadcastCount(usize),
    Rounding(usize),
    HighRegister,
    Prefix(Prefix),
    SchemeDisabled,
    Mode,
    Processor,
    SizeMissing(usize),
}

/// How operands fit a form.
#[derive(Clone, Copy)]
pub(super) enum Fit {
    Exact,
    /// Only if this operand, which has no size keyword, is taken to have the form's size.
    Inferring(usize),
}

/// The first form that fits outright, or else the first that fits once the one possible memory size is inferred.
pub(super) fn select(request: &EncodingRequest<'_>, mnemonic: Mnemonic, may_relax: bool) -> Option<Form> {
    let mut forms = mnemonic.forms();
    let mut inferred = None;
    let mut inferred_size = 0;
    let mut is_ambiguous = false;
    while let Some(form) = forms.next_taking(&request.classes, request.instruction.operand_count) {
        // A form from NASM 3 must not change what NASM 2 makes of a line.
        if inferred_size != 0 && form.has(Trait::Recent) && matches!(inferred, Some((_, false))) {
            break;
        }
        match fit(request, form) {
            Err(_) => {}
            Ok(Fit::Exact) => {
                if let (Ok(()), true) = (availability(request, form), may_relax || !form.has(Trait::Relaxed)) {
                    return Some(form);
                }
            }
            Ok(Fit::Inferring(operand)) => {
                let size = form.slot(operand).size();
                is_ambiguous |= inferred_size != 0 && inferred_size != size;
                inferred_size = size;
                if let (None, Ok(())) = (inferred, availability(request, form)) {
                    inferred = Some((form, form.has(Trait::Recent)));
                }
            }
        }
    }
    match inferred {
        Some((form, _)) if !is_ambiguous => Some(form),
        _ => None,
    }
}

/// Holds the operands' keywords and decorators, and the prefixes in braces, against a form that takes their classes.
pub(super) fn fit(request: &EncodingRequest<'_>, form: Form) -> Result<Fit, Refusal> {
    // A line that asks for nothing of APX must not turn into an instruction that only APX has.
    if form.has(Trait::Optimized) && !matches!(request.mode.optimization, Optimization::Full)
        || form.has(Trait::Promoted) && !form.has(Trait::NewDestination) && !request.asks_for_apx()
    {
        return Err(Refusal::NotOffered);
    }
    let (mut fit, mut missing) = (Ok(Fit::Exact), None);
    let mut index = 0;
    while index < request.instruction.operand_count {
        let (operand, slot) = (&request.instruction.operands[index], form.slot(index));
        let modifiers = &operand.modifiers;
        let disputed = (modifiers.marks ^ slot.marks()) & mark::KEYWORDS;
        if disputed != 0 && !(slot.sizing() == Sizing::Ignored && disputed & !mark::DISTANCES == 0) {
            return Err(Refusal::Keyword(index));
        }
        if modifiers.size != 0 {
            let size = if modifiers.broadcast != 0 { form.broadcast_element() } else { slot.size() };
            if modifiers.size != size && !matches!(slot.sizing(), Sizing::Ignored) {
                return Err(Refusal::Size(index));
            }
        } else if modifiers.broadcast == 0 && !matches!(operand.kind, OperandKind::Register(_)) {
            match slot.sizing() {
                Sizing::Inferred => fit = Ok(Fit::Inferring(index)),
                Sizing::Required => missing = Some(index),
                Sizing::Optional | Sizing::Ignored => {}
            }
        }
        index += 1;
    }
    if request.is_decorated {
        for index in 0..request.instruction.operand_count {
            check_decorators(&request.instruction.operands[index], index, form, form.slot(index))?;
        }
    }
    if request.has_prefixes || request.has_high_vector || request.has_high_general {
        check_scheme(request, form)?;
    }
    match missing {
        Some(index) => Err(Refusal::SizeMissing(index)),
        None => fit,
    }
}

fn check_decorators(operand: &Operand, index: usize, form: Form, slot: Slot) -> Result<(), Refusal> {
    let modifiers = &operand.modifiers;
    let is_memory = operand.is_memory();
    let group = match operand.kind {
        _ if slot.marks() & mark::GROUP == 0 => 0,
        OperandKind::Register(Register { bank: Bank::Mask, .. }) => 1,
        _ => 3,
    };
    let rounding = modifiers.marks & (mark::ROUNDING | mark::SAE);
    // `xmm/m128{k}{z}` in Intel's notation does not let a store zero.
    let is_store = is_memory && slot.takes_registers();
    let refusal = if modifiers.group != 0 && modifiers.group != group {
        Refusal::Group
    } else if modifiers.mask != 0 && !(index == 0 && form.has(Trait::Masking)) {
        Refusal::Mask
    } else if modifiers.zeroing && (index != 0 || !form.has(Trait::Zeroing) || is_store) {
        Refusal::Zeroing
    } else if modifiers.broadcast != 0 && !(is_memory && form.broadcast_element() != 0) {
        Refusal::Broadcast
    } else if modifiers.broadcast != 0 && modifiers.broadcast != slot.size() / form.broadcast_element() {
        Refusal::BroadcastCount
    } else if rounding & !slot.marks() != 0 {
        Refusal::Rounding
    } else {
        return Ok(());
    };
    Err(refusal(index))
}

/// Checks that the form's kind of prefix is the one asked for, and can name the registers.
fn check_scheme(request: &EncodingRequest<'_>, form: Form) -> Result<(), Refusal> {
    let (prefixes, scheme) = (&request.instruction.prefixes, form.scheme());
    let is_evex = matches!(scheme, Scheme::Evex);
    if !is_evex && (request.has_high_vector || request.has_high_general && !takes_rex2(form)) {
        return Err(Refusal::HighRegister);
    }
    // The short form of a store from the accumulator cannot end a lock's elision.
    if let (Some(prefix @ (Prefix::Xacquire | Prefix::Xrelease)), Class::Offset) =
        (prefixes.repeat, form.slot(0).others())
    {
        return Err(Refusal::Prefix(prefix));
    }
    for prefix in [prefixes.scheme, prefixes.no_flags, prefixes.zero_upper].into_iter().flatten() {
        let is_possible = match prefix {
            Prefix::Rex => scheme == Scheme::Legacy && request.mode.bits == Bits::B64,
            Prefix::Rex2 => takes_rex2(form) && request.mode.bits == Bits::B64,
            Prefix::Evex => is_evex,
            Prefix::NoFlags => form.has(Trait::NoFlags) || form.has(Trait::NoFlagsSet),
            Prefix::ZeroUpper => form.has(Trait::ZeroUpper),
            _ => matches!(scheme, Scheme::Vex | Scheme::Xop),
        };
        if !is_possible {
            return Err(Refusal::Prefix(prefix));
        }
    }
    Ok(())
}

fn takes_rex2(form: Form) -> bool {
    let is_reserved = is_beyond_rex2(form.map(), form.opcode());
    form.has(Trait::Rex2) || form.scheme() == Scheme::Legacy && !is_reserved && !form.has(Trait::NoRex2)
}

/// Holds a form against the mode and the `cpu` directive.
#[inline]
pub(super) fn availability(request: &EncodingRequest<'_>, form: Form) -> Result<(), Refusal> {
    let cpu = &request.mode.cpu;
    let is_enabled = match form.scheme() {
        Scheme::Legacy => true,
        Scheme::Evex => cpu.evex,
        Scheme::Vex | Scheme::Xop => cpu.vex && (!form.has(Trait::LateVex) || cpu.late_vex || !cpu.evex),
    };
    if !is_enabled && request.instruction.prefixes.scheme.is_none() {
        Err(Refusal::SchemeDisabled)
    } else if form.has(if let Bits::B64 = request.mode.bits { Trait::No64 } else { Trait::Only64 })
        || form.has(Trait::Only16) && !matches!(request.mode.bits, Bits::B16)
    {
        Err(Refusal::Mode)
    } else if !cpu.runs(form, request.mode.bits) || request.names_apx && !cpu.has_apx() {
        Err(Refusal::Processor)
    } else {
        Ok(())
    }
}
