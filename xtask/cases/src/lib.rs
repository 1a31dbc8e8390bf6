//! What the tests and the tasks share: the format of the test cases, random macro programs, and readable descriptions of output files.
//!
//! The cases lie in `rasm-core/tests/cases`, whose `README.md` explains the format.

mod case;
mod describe;
mod listing;
mod macro_program;
mod outcome;

pub use case::{Case, CaseFile, SOURCE_NAME};
pub use describe::{describe, difference};
pub use listing::{RecordedListing, comparable_listing};
pub use macro_program::macro_program;
pub use outcome::Outcome;

/// The line that turns off every fast path of the preprocessor, which must change nothing but the time taken.
pub const NO_FAST_PATHS: &str = "%pragma preproc fast_paths off";
