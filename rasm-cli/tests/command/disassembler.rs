//! The `rdisasm` command. The listings are ndisasm 2.16.03's, but for that of `-a`, which does nothing there.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::{fs, thread};

use crate::folder::{Folder, Run};

const RDISASM: &str = env!("CARGO_BIN_EXE_rdisasm");
/// A jump over one byte of data, and two `nop`s.
const JUMP: &[u8] = b"\xEB\x01\xB8\x90\x90";

fn run(arguments: &str, bytes: &[u8]) -> Run {
    let folder = Folder::with(&[]);
    fs::write(folder.path("a.bin"), bytes).unwrap();
    Run::of(folder.command(RDISASM).args(arguments.split_whitespace()))
}

#[track_caller]
fn lists(arguments: &str, bytes: &[u8], lines: &[&str]) {
    assert_eq!(run(arguments, bytes).succeeds().lines().collect::<Vec<_>>(), lines);
}

fn piped(flags: &str) -> Child {
    let mut command = Command::new(RDISASM);
    command.args(flags.split_whitespace()).arg("-");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

#[test]
fn lines_have_an_address_bytes_and_text() {
    lists("a.bin", JUMP, &["00000000  EB01              jmp short 0x3", "00000002  B89090            mov ax,0x9090"]);
    let long = ["100000000  48B8112233445566  mov rax,0x8877665544332211", "         -7788"];
    lists("-b 64 -o 0x100000000 a.bin", b"\x48\xB8\x11\x22\x33\x44\x55\x66\x77\x88", &long);
    let stray = [
        "00000000  66                o16",
        "00000001  49                rex.wb",
        "00000002  B8                db 0xb8",
    ];
    lists("-b64 a.bin", b"\x66\x49\xB8", &stray);
    lists("a.bin", b"", &[]);
}

#[test]
fn flags_have_ndisasms_spellings() {
    for flags in ["-u -o 256 -e 1", "-b32 -o100h -e0x1", "-B 32 -uo$100 -E 1b"] {
        lists(&format!("a.bin {flags}"), b"\xFF\x40", &["00000100  40                inc eax"]);
    }
    lists("-o -1 a.bin", b"\x90\xF4", &["FFFFFFFFFFFFFFFF  90                nop", "00000000  F4                hlt"]);
    lists("-u -p cyrix a.bin", b"\x0F\x51\xC1", &["00000000  0F51C1            paddsiw mm0,mm1"]);
    assert!(run("-v", b"").succeeds().starts_with("NDISASM version 2.16.03"));
    assert!(run("-h", b"").succeeds().contains("--source"));
}

#[test]
fn instructions_start_at_sync_points() {
    let synced = [
        "00000100  EB01              jmp short 0x103",
        "00000102  B8                db 0xb8",
        "00000103  90                nop",
        "00000104  90                nop",
    ];
    for flag in ["-s 0x103", "-s 0x104 -s 0x103 -s 3", "-a", "-i"] {
        lists(&format!("-o 0x100 {flag} a.bin"), JUMP, &synced);
    }
    lists("-o 0x100 -k 0x102,1 a.bin", JUMP, &[synced[0], "00000102  skipping 0x1 bytes", synced[2], synced[3]]);
    lists("-o 0x100 -k 0x102,100 a.bin", JUMP, &[synced[0], "00000102  skipping 0x64 bytes"]);
    assert!(run("-o 0xf0000 -a a.bin", JUMP).succeeds().contains("000F0003  90"));
}

#[test]
fn instructions_and_skips_cross_the_buffers() {
    let listing = run("-k 3000,99999 a.bin", &b"\xB8\x01\x02".repeat(60_000)).succeeds();
    assert_eq!(listing.lines().filter(|line| line.ends_with("mov ax,0x201")).count(), 60_000 - 33_333);
    assert_eq!(listing.lines().count(), 60_000 - 33_333 + 1);
}

/// A file is sought in, and a pipe is read through.
#[test]
fn a_file_and_a_pipe_skip_alike() {
    let bytes = [vec![0; 300_000], JUMP.into()].concat();
    let rest = ["00030D40  EB01              jmp short 0xd43", "00030D42  B89090            mov ax,0x9090"];
    for (flags, lines) in [
        ("-e 100000 -k 0,200000", &["00000000  skipping 0x30D40 bytes", rest[0], rest[1]][..]),
        ("-e 300006", &[]),
        ("-e 0xffffffffffffffff", &[]),
        ("-k 0,0xffffffffffffffff", &["00000000  skipping 0xFFFFFFFFFFFFFFFF bytes"]),
    ] {
        lists(&format!("{flags} a.bin"), &bytes, lines);
        let mut child = piped(flags);
        child.stdin.take().unwrap().write_all(&bytes).unwrap();
        let listing = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
        assert_eq!(listing.lines().collect::<Vec<_>>(), lines);
    }
}

#[test]
fn a_source_assembles_back() {
    let source = run("--source -a -o 0x7c00 a.bin", JUMP).succeeds();
    assert_eq!(source, "bits 16\norg 0x7c00\n\n    jmp loc_7c03\n    db 0xb8\nloc_7c03:\n    nop\n    nop\n");
    let folder = Folder::with(&[("a.asm", &source)]);
    folder.rasm("a.asm -o a.bin").succeeds();
    assert_eq!(fs::read(folder.path("a.bin")).unwrap(), JUMP);
    assert_eq!(run("--source -e 2 -k 0,1 a.bin", JUMP).succeeds(), "bits 16\n\n    db 0xb8\n    nop\n    nop\n");
}

#[test]
fn endless_input_streams_and_a_closed_pipe_ends_it_quietly() {
    let mut child = piped("");
    let mut stdin = child.stdin.take().unwrap();
    let feeder = thread::spawn(move || while stdin.write_all(&[0x90; 64]).is_ok() {});
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    assert_eq!(first, "00000000  90                nop");
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    feeder.join().unwrap();
}

#[test]
fn mistakes_are_named() {
    for (arguments, message) in [
        ("", "no file"),
        ("a.bin b.bin", "`b.bin` follows `a.bin`"),
        ("b.bin", "cannot read `b.bin`"),
        (".", "cannot read `.`"),
        ("-b 8 a.bin", "`-b` takes 16, 32 or 64, not `8`"),
        ("-o 7c00 a.bin", "`-o` takes an address, not `7c00`"),
        ("-k 5 a.bin", "a comma"),
        ("-p via a.bin", "intel, amd, cyrix or idt"),
        ("-x a.bin", "'-x'"),
        ("a.bin -s", "missing argument"),
    ] {
        run(arguments, JUMP).fails_with(message);
    }
}
