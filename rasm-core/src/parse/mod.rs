//! Statements.

pub(crate) use crate::expr::{Keyword, Parser, Word};
