//! The listing of `source.asm` is the one that NASM 2.16.03 wrote with `-f elf32 -w-all`.

use std::path::Path;

use rasm_core::{FileSystem, Format, Options, assemble};

#[test]
fn a_listing_is_nasms() {
    let mut options = Options::new(Format::Elf32);
    options.listing(true).include_directory(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/listing"));
    let assembly = assemble("source.asm", include_str!("source.asm"), &options, &FileSystem);
    let listing = String::from_utf8_lossy(assembly.listing().unwrap());
    assert_eq!(listing.lines().collect::<Vec<_>>(), include_str!("nasm.lst").lines().collect::<Vec<_>>());
}

#[test]
fn offsets_wrap_at_the_top_of_memory() {
    let source = "%use smartalign\nabsolute -1\ndb 1, 2\nabsolute -3\nalign 4";
    let assembly = assemble("top.asm", source, Options::new(Format::Bin).listing(true), &FileSystem);
    assert!(assembly.diagnostics()[0].message().contains("absolute"), "{:?}", assembly.diagnostics());
}
