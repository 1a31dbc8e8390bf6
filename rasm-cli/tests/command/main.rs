//! Runs the `rasm` command as a user would.

mod dependencies;
mod disassembler;
mod files;
mod flags;
mod folder;
mod long_sources;
mod omf;
