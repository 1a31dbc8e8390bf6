//! Each option of `-L` gives the listing that NASM gave, and the rest of what a listing shows is as the docs say.

use std::fs;

use rasm_cases::{RecordedListing, comparable_listing};
use rasm_core::{FileSystem, Format, Options, assemble, flags};

fn listing(source: &str, arguments: &[&str]) -> String {
    let mut options = Options::new(Format::Bin);
    flags::parse(["-l", "a.lst"].iter().chain(arguments), &mut options, &FileSystem).unwrap();
    String::from_utf8_lossy(assemble("a.asm", source, &options, &FileSystem).listing().unwrap()).into()
}

/// Each row's words, with one space between them.
fn rows(source: &str, arguments: &[&str]) -> Vec<String> {
    let words = |row: &str| row.split_whitespace().filter(|word| !word.starts_with("**")).collect::<Vec<_>>().join(" ");
    listing(source, arguments).lines().map(words).collect()
}

#[test]
fn the_listings_are_nasms() {
    for recorded in RecordedListing::all().unwrap() {
        let found = listing(&fs::read_to_string(&recorded.source).unwrap(), &[&recorded.flag]);
        let (found, wanted) = (comparable_listing(found.as_bytes()), fs::read_to_string(&recorded.path).unwrap());
        assert!(found.lines().eq(wanted.lines()), "{} is not\n{found}", recorded.path.display());
    }
}

#[test]
fn errors_stand_in_place_whichever_stage_finds_them() {
    let source = "%macro m 0\n%error early\ndb late\n%endmacro\nm\nx: nop\nx: nop";
    let rows = rows(source, &[]);
    assert_eq!(rows[5..7], ["2 <1> %error early", "2 <1> error: early"]);
    assert!(rows[8].starts_with("3 <1> error: `late`"), "{rows:?}");
    assert!(rows[11].starts_with("7 error: `x`") && rows.len() == 12, "{rows:?}");
}

#[test]
fn what_is_found_after_the_layout_stands_under_the_line_of_the_file() {
    let source = "%macro m 0\nxor ebx, ebx\n%endmacro\nglobal f\nf: nop\nm\nret\nnop";
    let rows = rows(source, &["-felf64", "-w+abi"]);
    let warning = rows.iter().position(|row| row.ends_with("[-w+abi]")).unwrap();
    assert!(["6 m", "7 00000003 C3 ret"].contains(&&*rows[warning - 1]), "{rows:?}");

    let rows = self::rows("extern e\nnop\ndw e\nnop", &["-fwin64"]);
    assert!(rows[2] == "3 dw e" && rows[3].starts_with("3 error: "), "{rows:?}");
}

#[test]
fn a_message_about_an_option_has_line_0() {
    assert_eq!(rows("nop", &["--before", "%warning w"]), ["0", "0 warning: w [-w+user]", "1 00000000 90 nop"]);
    assert_eq!(rows("nop", &["-DA=1", "-Ls"]), ["0 ;;; %define A 1", "1 00000000 90 nop"]);
}

#[test]
fn a_standard_macro_shows_the_lines_that_it_writes() {
    assert_eq!(rows("\nbits 32", &[]), ["1", "2 bits 32"]);
    assert_eq!(rows("\nbits 32", &["-Lf"]), ["1", "2 bits 32", "2 <1> [bits 32]"]);
}

#[test]
fn a_package_shows_its_text_on_request() {
    assert_eq!(rows("%use altreg", &["-Ls"]), ["1 %use altreg"]);
    assert!(rows("%use altreg", &["-Lb"]).iter().any(|row| row.contains("<1> %idefine r0 ")));
}

#[test]
fn the_pragma_counts_from_its_line_on() {
    let rows = rows("times 16 nop\n%pragma list options +dz\ntimes 16 nop\n%pragma list options -d\nresb 16", &[]);
    let counts = [0, 2, 4].map(|index| rows[index].split(['<', '>']).nth(1).unwrap());
    assert_eq!(counts, ["rep 10h", "rep 16", "res 10h"]);
}
