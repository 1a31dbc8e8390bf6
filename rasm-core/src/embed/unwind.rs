//! Unwind tables as the directives that stand among a section's bytes, and what the analysis is told of a function.

use crate::Assembly;
use crate::diagnostic::Warnings;
use crate::options::{Convention, Options};

/// One directive. Registers go by the numbers that encode them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unwinding {
    /// A DWARF entry starts.
    StartEntry,
    /// DWARF's instructions for the bytes that come next, in whichever block those are.
    Row(Vec<u8>),
    /// It ends.
    EndEntry,
    /// A Windows entry starts.
    StartFragment,
    /// Its prologue has pushed a register.
    Push(u8),
    /// Its prologue has taken this many bytes.
    Allocate(u32),
    /// Its prologue has stored a general register at an offset.
    Save(u8, u32),
    /// Its prologue has stored a vector register at an offset.
    SaveVector(u8, u32),
    /// Its prologue has pointed a register at an offset.
    SetFrame(u8, u32),
    /// Its prologue ends.
    EndPrologue,
    /// The section ends in a call, so one more byte is needed for the return address to lie inside.
    Trap,
    /// It ends.
    EndFragment,
}

/// A source that is the body of one function, which starts at its first instruction.
#[derive(Clone, Debug)]
pub struct Function {
    /// What warnings call it.
    pub name: String,
    /// `None` if rasm does not know it, and so checks nothing.
    pub convention: Option<Convention>,
    /// It is declared `-> !`.
    pub never_returns: bool,
}

/// A symbol for how far the stack pointer lies below its place at the function's entry.
///
/// That is known only once the function is assembled. So each assembly finds the depths for the next, until they agree.
pub const DEPTH: &str = "__?STACK_DEPTH?__";

/// The value of [`DEPTH`] in each statement that uses it, with the statement's number.
pub type Depths = Vec<(u64, i32)>;

impl Assembly {
    #[doc(hidden)]
    pub fn stack_depths(&self) -> Option<&Depths> {
        Some(&self.module()?.template.as_ref()?.depths)
    }
}

impl Options {
    #[doc(hidden)]
    pub fn function(&mut self, function: Function) -> &mut Self {
        if function.convention.is_some() {
            _ = self.warnings.apply("+abi", &Warnings::default());
        }
        self.frames.function = Some(function);
        self
    }

    #[doc(hidden)]
    pub fn stack_depths(&mut self, depths: Depths) -> &mut Self {
        self.frames.depths = Some(depths);
        self
    }
}
