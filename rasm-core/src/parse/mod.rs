//! Parses a line of tokens: a directive, or a label and a statement.

mod advice;
mod data;
mod directive;
pub(crate) mod foreign;
pub(crate) mod instruction;
mod statement;

pub(crate) use advice::{advise, undefined_symbol};
pub(crate) use data::{Count, Data, DataPiece, Repeater, overflow};
pub(crate) use directive::{DirectiveLine, spelling};
pub(crate) use statement::{Label, Statement, label, statement};
