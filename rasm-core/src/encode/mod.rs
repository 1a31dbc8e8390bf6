//! Turns an instruction whose operands have values into machine code.
//!
//! `request` sorts the operands into classes, `select` finds the first form that takes them, and `emit` writes it.
//! When no form fits, `explain` looks again for the reason.

mod address;
mod advice;
mod branch;
mod emit;
mod explain;
mod faults;
mod fields;
mod immediate;
mod jump;
mod output;
mod prefixes;
mod recorded;
mod request;
mod select;
mod signature;
mod vex;

pub(crate) use branch::{BranchOpcode, BranchOpcodes};
pub(crate) use output::{Encoded, Jump};
pub(crate) use recorded::{Given, Recorded};
use request::EncodingRequest;

use crate::diagnostic::Problem;
use crate::expr::NodeId;
use crate::isa::{Bits, Cpu, Trait};
use crate::module::SectionId;
use crate::options::Optimization;
use crate::parse::instruction::ResolvedInstruction;

/// What directives and options say about how instructions are encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct EncodingMode {
    pub bits: Bits,
    pub cpu: Cpu,
    pub default_rel: bool,
    pub default_bnd: bool,
    /// The linker may move parts of a section apart, so no jump is short unless the source says so.
    pub has_subsections: bool,
    /// A late number in brackets is an address that `default rel` applies to, as a label is.
    pub late_is_address: bool,
    pub optimization: Optimization,
}

/// Where an instruction stands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct InstructionSite {
    pub mode: EncodingMode,
    /// `None` under `absolute`.
    pub section: Option<SectionId>,
    pub offset: i64,
    /// The late part of the offset. A target with another one is at an unknown distance.
    pub late: Option<NodeId>,
    /// A jump that could be short or near is near, whatever the distance.
    pub force_near: bool,
}

/// Replaces the contents of `encoded` with the machine code of `instruction`.
pub(crate) fn encode(
    instruction: &ResolvedInstruction,
    setting: &InstructionSite,
    encoded: &mut Encoded,
) -> Result<(), Problem> {
    encoded.clear();
    let mode = &setting.mode;
    let request = EncodingRequest::new(instruction, mode)?;
    let Some(mnemonic) = instruction.mnemonic else { return emit::prefixes_alone(&request, encoded) };
    let Some(form) = select::select(&request, mnemonic, true) else { return Err(explain::explain(&request, mnemonic)) };
    encoded.form = Some(form);
    if form.has(Trait::Relaxed) {
        jump::encode(&request, mnemonic, form, setting, encoded)
    } else {
        emit::emit(&request, form, encoded)
    }
}
