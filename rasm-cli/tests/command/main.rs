//! Runs the `rasm` command as a user would.

mod dependencies;
mod files;
mod flags;
mod folder;
mod omf;
