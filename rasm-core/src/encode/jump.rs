//! Chooses between the short and the near form of a jump.

use super::request::EncodingRequest;
use super::{Encoded, InstructionSite, Jump, emit, explain, immediate, select};
use crate::diagnostic::Problem;
use crate::expr::Certainty;
use crate::isa::{Form, Mnemonic, Prefix, Trait};
use crate::module::Base;
use crate::options::Optimization;
use crate::parse::instruction::OperandKind;

pub(super) fn encode(
    request: &EncodingRequest<'_>,
    mnemonic: Mnemonic,
    short: Form,
    setting: &InstructionSite,
    encoded: &mut Encoded,
) -> Result<(), Problem> {
    let Some(near) = select::select(request, mnemonic, false) else { return Err(explain::explain(request, mnemonic)) };
    let operand = &request.instruction.operands[0];
    let OperandKind::Immediate(target) = &operand.kind else { return emit::emit(request, near, encoded) };
    // `-O0` shortens conditional jumps, as NASM 0.98 did, although `-O1` does not.
    let may_shorten = match setting.mode.optimization {
        _ if setting.mode.has_subsections => false,
        Optimization::Full => true,
        Optimization::Immediates => false,
        Optimization::None => short.has(Trait::Hinted),
    };
    let is_unknown = matches!(target.certainty, Certainty::Unknown);
    let is_local = match (target.base, setting.section) {
        (Some(Base::Section(section)), Some(current)) => section.0 == current.0,
        (base, current) => base.is_none() && current.is_none(),
    };
    if !may_shorten || operand.modifiers.strict || !(is_unknown || is_local && target.late == setting.late) {
        return emit::emit(request, near, encoded);
    }

    emit::emit(request, short, encoded)?;
    let short_size = encoded.length as u8;
    let distance = target.offset.wrapping_sub(setting.offset).wrapping_sub(short_size as i64);
    if setting.force_near || !is_unknown && distance != distance as i8 as i64 {
        encoded.clear();
        emit::emit(request, near, encoded)?;
    }
    let near_size = short_size + growth(request, short, near);
    encoded.jump = Some(Jump { target: (!is_unknown).then_some(target.offset), short_size, near_size });
    encoded.reads_position = true;
    Ok(())
}

/// How many bytes longer the near form is.
fn growth(request: &EncodingRequest<'_>, short: Form, near: Form) -> u8 {
    let repeat = request.instruction.prefixes.repeat;
    let is_bounded = matches!(repeat, Some(Prefix::Bnd)) || request.mode.default_bnd && repeat.is_none();
    let regains_bnd = is_bounded && !short.has(Trait::Bnd);
    let opcode_growth = if near.has(Trait::Detour) { 2 } else { near.map() };
    regains_bnd as u8 + opcode_growth + immediate::operand_sized_width(near, request.mode.bits) - 1
}
