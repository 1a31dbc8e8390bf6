//! Expressions.

mod value;

pub(crate) use value::{Address, BaseHint, Certainty, RegisterTerm, Value, Wrt};
