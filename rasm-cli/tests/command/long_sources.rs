//! The command maps a long source, and moves large sections into the output. The library does neither.

use std::fmt::Write;
use std::fs;

use rasm_core::{Assembly, FileSystem, Format, Options, Style};

use crate::folder::Folder;

/// Five megabytes, mostly of comments, which are cheap.
fn long_source(last_line: &str) -> String {
    let mut source = String::from("section .data\ndb 'first'\nsection .text\n");
    for block in 0..5000 {
        writeln!(source, "l{block}: add eax, {block} ; {:.<1000}\r\njz l{}\ndd l{block}", "", block / 2).unwrap();
    }
    source + last_line
}

fn by_library(source: &str, format: Format) -> Assembly {
    rasm_core::assemble("a.asm", source, Options::new(format).listing(true), &FileSystem)
}

#[test]
fn a_long_source_gives_what_the_library_gives() {
    let source = long_source("times 3000000 db 7\nsection .data\ndd l9");
    let folder = Folder::with(&[("a.asm", &source)]);
    let formats =
        [("bin", Format::Bin), ("elf32", Format::Elf32), ("win32", Format::Win32), ("macho32", Format::Macho32)];
    for (name, format) in formats {
        folder.rasm(&format!("-f {name} a.asm -o out -l list")).succeeds();
        let assembly = by_library(&source, format);
        assert!(fs::read(folder.path("out")).unwrap() == assembly.output().unwrap(), "the output in {name}");
        assert!(fs::read(folder.path("list")).unwrap() == assembly.listing().unwrap(), "the listing in {name}");
    }
}

#[test]
fn a_large_section_keeps_its_bytes_and_those_before_it() {
    let blob: Vec<u8> = (0..3_000_000_u32).map(|index| (index % 251) as u8).collect();
    let folder = Folder::with(&[("a.asm", "db 'head'\nsection .data\nincbin 'blob'\nsection .last\ndb 'tail'")]);
    fs::write(folder.path("blob"), &blob).unwrap();
    folder.rasm("a.asm -o out").succeeds();
    assert!(fs::read(folder.path("out")).unwrap() == [b"head", &blob[..], b"tail"].concat());
}

#[test]
fn a_message_quotes_lines_that_were_read_long_before() {
    let source = long_source("l1: nop");
    let message = by_library(&source, Format::Bin).diagnostics()[0].render(Style::Plain);
    assert!(message.contains("a.asm:15004:1") && message.contains("l1: add eax, 1"), "{message}");
    Folder::with(&[("a.asm", &source)]).rasm("a.asm").fails_with(message.trim_end());
}

#[test]
fn a_long_source_counts_against_the_limit_of_bytes() {
    Folder::with(&[("a.asm", &long_source(""))]).rasm("a.asm --limit-bytes 5000000").fails_with("5000000");
}
