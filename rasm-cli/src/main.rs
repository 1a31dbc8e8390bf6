//! The `rasm` command.

fn main() {}
