//! The procedural macros of rasm.
