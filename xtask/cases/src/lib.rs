//! What the tests and the tasks share: the format of the test cases, and readable descriptions of output files.
//!
//! The cases lie in `rasm-core/tests/cases`, whose `README.md` explains the format.

mod case;
mod describe;
mod outcome;

pub use case::{Case, CaseFile, SOURCE_NAME};
pub use describe::{describe, difference};
pub use outcome::Outcome;
