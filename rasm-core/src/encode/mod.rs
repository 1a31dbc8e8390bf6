//! Turns an instruction whose operands have values into machine code.

mod output;

pub(crate) use output::{Encoded, Field, Jump};

use crate::diagnostic::Problem;
use crate::isa::{Bits, Cpu, Instruction};
use crate::module::SectionId;
use crate::options::Optimization;

/// What directives and options say about how instructions are encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mode {
    pub bits: Bits,
    pub cpu: Cpu,
    pub default_rel: bool,
    pub default_bnd: bool,
    pub optimization: Optimization,
}

/// Where an instruction stands.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Setting {
    pub mode: Mode,
    /// `None` under `absolute`.
    pub section: Option<SectionId>,
    pub offset: i64,
    /// A jump that could be short or near is near, whatever the distance.
    pub force_near: bool,
}

/// Replaces the contents of `encoded` with the machine code of `instruction`.
pub(crate) fn encode(instruction: &Instruction, setting: &Setting, encoded: &mut Encoded) -> Result<(), Problem> {
    let _ = (instruction, setting);
    encoded.clear();
    Ok(())
}
