//! What directives and pragmas have set for the lines that follow. The interpreter changes it, and so does
//! [`to_text`](super::to_text), which stands in for the assembler.

use super::standard::Package;
use crate::lex::Token;
use crate::source::Pos;

#[derive(Default)]
pub(super) struct Settings {
    /// `%pragma preproc fast_paths off`
    pub avoids_fast_paths: bool,
    /// `%pragma preproc sane_empty_expansion`
    pub keeps_empty_arguments: bool,
    /// The lines become text, not code.
    pub is_text_only: bool,
    /// What the last `[bits]` of such a text said, since no assembler follows it.
    pub text_mode: Option<u64>,
    /// `%use`
    pub packages: Vec<Package>,
    /// Where the files start that `%require` does not read again, in order.
    pub included: Vec<Pos>,
    /// `sectalign off`
    pub align_leaves_section: bool,
    /// `alignmode`: the mode and the threshold, as `[smartalign]` takes them.
    pub align_mode: Vec<Token>,
    /// `%stacksize`
    pub frame_layout: FrameLayout,
}

/// How `%arg` and `%local` lay out the stack.
#[derive(Clone, Copy)]
pub(super) struct FrameLayout {
    pointer: &'static str,
    slot_size: u64,
    next_argument: u64,
    locals_size: u64,
}

impl FrameLayout {
    pub const NAMED: &[(&str, FrameLayout)] = &[
        ("flat", FrameLayout::new("ebp", 4, 8)),
        ("flat64", FrameLayout::new("rbp", 8, 16)),
        ("large", FrameLayout::new("bp", 2, 4)),
        ("small", FrameLayout::new("bp", 2, 6)),
    ];

    const fn new(pointer: &'static str, slot_size: u64, first_argument: u64) -> Self {
        FrameLayout { pointer, slot_size, next_argument: first_argument, locals_size: 0 }
    }

    /// The room that a value of `size` bytes takes.
    pub fn room_for(&self, size: u64) -> u64 {
        size.next_multiple_of(self.slot_size)
    }

    /// The address of a further argument.
    pub fn add_argument(&mut self, room: u64) -> String {
        self.next_argument += room;
        format!("({}+{})", self.pointer, self.next_argument - room)
    }

    /// The address of a further local variable.
    pub fn add_local(&mut self, room: u64) -> String {
        self.locals_size += room;
        format!("({}-{})", self.pointer, self.locals_size)
    }
}

impl Default for FrameLayout {
    fn default() -> Self {
        Self::NAMED[0].1
    }
}
