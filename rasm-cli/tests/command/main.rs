//! Runs the `rasm` command as a user would.

mod dependencies;
mod disassembler;
mod files;
mod flags;
mod folder;
mod omf;
