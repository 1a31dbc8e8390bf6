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

fn listing_of(source: &str) -> String {
    let assembly = assemble("a.asm", source, Options::new(Format::Bin).listing(true), &FileSystem);
    String::from_utf8_lossy(assembly.listing().unwrap()).into()
}

/// NASM's listing also has rows for the macros that it predefines.
#[test]
fn definitions_calls_and_expansions_are_listed_as_in_nasm() {
    let listing = listing_of(include_str!("details.asm"));
    assert_eq!(listing.lines().collect::<Vec<_>>(), include_str!("details.lst").lines().collect::<Vec<_>>());
}

#[test]
fn what_a_standard_macro_writes_is_listed_on_request() {
    assert!(listing_of("%pragma list options +f\nbits 32").contains("<1> [bits 32]"));
    assert!(!listing_of("bits 32").contains("[bits 32]"));
}
