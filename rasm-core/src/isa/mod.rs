//! The x86 instruction set as data: registers, mnemonics and their forms. `table/README.md` explains the notation.

mod cpu;
mod fact_words;
mod facts;
mod form;
mod mnemonic;
mod prefix;
mod register;
mod size;
mod vocabulary;

pub(crate) use cpu::{Baseline, Cpu};
pub(crate) use fact_words::{Access, Effect, Extension, Flow, Implicit};
pub(crate) use facts::Facts;
pub(crate) use form::{Form, Slot};
pub(crate) use mnemonic::Mnemonic;
pub(crate) use prefix::{Prefix, Prefixes};
pub(crate) use register::{Bank, Register};
pub(crate) use size::Size;
pub(crate) use vocabulary::form::MOST_OPERANDS;
#[cfg(feature = "disassemble")]
pub(crate) use vocabulary::words;
pub(crate) use vocabulary::{Class, Immediate, Level, Scheme, Sizing, Trait, Width, is_beyond_rex2, mark, place};

/// The processor mode that code is assembled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bits {
    B16 = 16,
    B32 = 32,
    B64 = 64,
}
