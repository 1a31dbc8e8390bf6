//! Splits source bytes into small tokens whose spellings are interned.

mod names;
mod token;

pub(crate) use names::{Name, Names};
pub(crate) use token::{Kind, Token};
