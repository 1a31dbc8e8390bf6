//! Unwind tables and the checks of the calling convention. `cargo xtask unwind` holds the tables against real unwinders.

mod depths;
mod objects;
mod random;
mod rows;
mod warnings;

use rasm_core::{Assembly, FileSystem, Format, Options, assemble};

/// Assembles `source` as the body of the global function `f`. `|` stands for a line break.
fn function(source: &str, format: Format, settings: impl FnOnce(&mut Options)) -> Assembly {
    let mut options = Options::new(format);
    settings(options.before("default rel").before("extern g").before("global f").before("f:"));
    let assembly = assemble("test.asm", source.replace('|', "\n"), &options, &FileSystem);
    assert!(assembly.output().is_some(), "{source}: {:#?}", assembly.diagnostics());
    assembly
}

fn with_tables(source: &str, format: Format) -> Vec<u8> {
    function(source, format, |options| _ = options.unwind(true)).output().unwrap().into()
}
