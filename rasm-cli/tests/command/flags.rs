//! Names of outputs, sources of flags, and where messages go.

use crate::folder::{Folder, RASM, Run};

#[test]
fn the_version_line_starts_as_build_systems_expect() {
    for flag in ["-v", "-version", "--version"] {
        let line = Folder::with(&[]).rasm(flag).succeeds();
        assert_eq!(line, format!("NASM version 2.16.03 compatible (rasm {})\n", env!("CARGO_PKG_VERSION")));
    }
}

#[test]
fn the_help_fits_one_screen() {
    let help = Folder::with(&[]).rasm("--help").succeeds();
    assert!(help.starts_with("Usage") && help.lines().count() < 24 && help.lines().all(|line| line.len() < 80));
}

#[test]
fn the_output_is_named_after_the_input_and_the_format() {
    for (flags, names) in [("", "a.b a.b.asm"), ("-felf64", "a.b.asm a.b.o"), ("-f win64", "a.b.asm a.b.obj")] {
        let folder = Folder::with(&[("a.b.asm", "db 1")]);
        folder.rasm(&format!("a.b.asm {flags}")).succeeds();
        assert_eq!(folder.names(), names);
    }
}

#[test]
fn an_output_that_would_get_the_inputs_name_goes_elsewhere() {
    let folder = Folder::with(&[("boot", "db 'x'")]);
    let run = folder.rasm("boot");
    assert!(run.code == Some(0) && run.stderr.contains("nasm.out"));
    assert_eq!(folder.read("nasm.out"), "x");
}

#[test]
fn usage_errors_exit_with_1() {
    let folder = Folder::with(&[("a.asm", "db 1, 2, 3")]);
    folder.rasm("").fails_with("no file to assemble");
    folder.rasm("a.asm b.asm").fails_with("one run assembles one file");
    folder.rasm("a.asm -o x -o y").fails_with("`-o` is given twice");
    folder.rasm("missing.asm").fails_with("cannot read `missing.asm`");
    folder.rasm("a.asm --frobnicate").fails_with("`--frobnicate` is not a known flag");
    folder.rasm("a.asm --limit-bytes 4").fails_with("the `bytes` limit is 4");
    assert_eq!(folder.names(), "a.asm");
}

#[test]
fn nasmenv_comes_before_the_command_line() {
    let folder = Folder::with(&[("a.asm", "db A, B")]);
    for (standing, output) in [("-DA='a'  -DB='b'", "ac"), ("!-DA='a b'!-DB='b'", "a bc")] {
        Run::of(folder.command(RASM).env("NASMENV", standing).args(["-DB='c'", "a.asm"])).succeeds();
        assert_eq!(folder.read("a"), output);
    }
}

#[test]
fn a_response_file_holds_one_flag_on_each_line() {
    let folder = Folder::with(&[("a.asm", "db A"), ("flags", "-DA='x y'\r\n-o my output\r\na.asm\r\n")]);
    folder.rasm("-@ flags").succeeds();
    assert_eq!(folder.read("my output"), "x y");
}

#[test]
fn preprocessed_text_goes_to_stdout_or_the_output() {
    let folder = Folder::with(&[("a.asm", "%define A 7\ndb A\n")]);
    let text = folder.rasm("-E a.asm").succeeds();
    assert!(text.contains("db 7"), "{text}");
    assert_eq!(folder.names(), "a.asm");
    assert_eq!(folder.rasm("-e a.asm -o a.i").succeeds(), "");
    assert_eq!(folder.read("a.i"), text);
}

#[test]
fn the_preprocessor_can_be_skipped() {
    let folder = Folder::with(&[("plain.asm", "db 'x'"), ("macro.asm", "%define A 7\ndb A\n")]);
    folder.rasm("-a plain.asm").succeeds();
    assert_eq!(folder.read("plain"), "x");
    folder.rasm("-a macro.asm").fails_with("macro.asm:1");
}

#[test]
fn a_listing_shows_offsets_bytes_and_source() {
    let folder = Folder::with(&[("a.asm", "db 1\ndw 0x0302\n")]);
    folder.rasm("a.asm -l a.lst").succeeds();
    assert_eq!(folder.read("a.lst").lines().nth(1), Some("     2 00000001 0203                    dw 0x0302"));
}

#[test]
fn a_listing_shows_what_comes_before_the_source_as_line_0() {
    let folder = Folder::with(&[("a.asm", "db 3\n"), ("first.inc", "nop\n")]);
    folder.rasm("a.asm -Pfirst.inc --before hlt -l a.lst").succeeds();
    assert_eq!(folder.read("a.lst").lines().next().map(str::trim), Some("0 00000000 90F4"));
}

#[test]
fn a_map_goes_where_its_directive_says() {
    let folder = Folder::with(&[("a.asm", "[map all WHERE]\nmy_label: db 1")]);
    let map = folder.rasm("a.asm -DWHERE=stdout").succeeds();
    assert!(map.contains("my_label"));
    folder.rasm("a.asm -DWHERE=a.map").succeeds();
    assert_eq!(folder.read("a.map"), map);
    folder.rasm("a.asm -DWHERE=a.asm").fails_with("is an input");
}

#[test]
fn messages_take_the_form_and_the_way_that_the_flags_say() {
    let folder = Folder::with(&[("a.asm", "\n%warning careful\n")]);
    let gnu = "a.asm:2: warning: careful [-w+user]\n";
    assert!(folder.rasm("a.asm").stderr.contains("2 | %warning careful"));
    assert_eq!(folder.rasm("a.asm -Xgnu").stderr, gnu);
    assert_eq!(folder.rasm("a.asm -Xvc").stderr, "a.asm(2) : warning: careful [-w+user]\n");
    assert_eq!(folder.rasm("a.asm -Xgnu -s").succeeds(), gnu);
    folder.rasm("a.asm -Xgnu -Z log").succeeds();
    assert_eq!(folder.read("log"), gnu);
    folder.rasm("a.asm -w-user -Z log").succeeds();
    assert_eq!(folder.read("log"), "");
    folder.rasm("a.asm -Werror").fails_with("careful");
}

#[test]
fn colour_is_for_terminals_unless_it_is_forced() {
    let folder = Folder::with(&[("a.asm", "%error no")]);
    assert!(!folder.rasm("a.asm").stderr.contains('\x1B'));
    assert!(Run::of(folder.command(RASM).env("CLICOLOR_FORCE", "1").arg("a.asm")).stderr.contains('\x1B'));
}
