//! Expressions and the names in them.
//!
//! An expression is compiled once, to a constant or a short postfix program, and evaluated on each pass. Its value is
//! a linear sum of registers, section bases and a constant, so `[eax*5]` and `b - a` need no special cases.

mod compile;
mod evaluate;
mod float;
mod late;
mod operator;
mod parser;
mod program;
mod symbols;
mod terms;
mod unicode;
mod value;
mod words;

pub(crate) use evaluate::{Evaluator, Location};
pub(crate) use float::{FloatFormat, FloatMode};
pub(crate) use late::needed_now;
pub use late::{BlockId, Graph, Node, NodeId, Number};
pub use operator::{Binary, Logarithm, Unary};
pub(crate) use parser::{Parser, Scope};
pub(crate) use program::{Expr, LoneSymbol, Programs};
pub(crate) use symbols::{Declaration, Definition, Meaning, Symbols};
pub(crate) use value::{Address, BaseHint, Certainty, RegisterTerm, Value, Wrt};
pub(crate) use words::{Keyword, Pseudo, Word};
pub use words::{is_mnemonic, is_reserved};
