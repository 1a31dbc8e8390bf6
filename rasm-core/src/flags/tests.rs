use std::io;
use std::path::Path;

use super::{Request, parse};
use crate::{Format, Host, Limit, Optimization, Options, Style};

struct ResponseFiles;

impl Host for ResponseFiles {
    fn read(&self, path: &Path, _limit: u64) -> io::Result<Vec<u8>> {
        match path.to_str() {
            Some("flags") => {
                Ok("\u{FEFF}-D SUM=1 + 2\r\n\r\n  --before bits 32\r\n-MF a b.d\r\nmy file.asm\x1A-t".into())
            }
            Some("loop") => Ok("-@ loop".into()),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }
}

/// Parses arguments that are separated by `|`.
fn run(arguments: &str) -> Result<(Options, Vec<Request>), String> {
    let mut options = Options::new(Format::Bin);
    let requests = parse(arguments.split('|'), &mut options, &ResponseFiles).map_err(|error| error.to_string())?;
    Ok((options, requests))
}

fn requests(arguments: &str) -> Vec<Request> {
    run(arguments).unwrap().1
}

#[test]
fn every_spelling_of_a_flag_has_the_same_effect() {
    let spellings: &[&[&str]] = &[
        &["-Iinc", "-iinc", "-I|inc", "-I inc"],
        &["-DA=1=2", "-dA=1=2", "-D|A=1=2"],
        &["-UA", "-u|A"],
        &["-Pa.inc", "-p|a.inc", "--include|a.inc", "--include=a.inc"],
        &["--pragma|limit rep 5", "--before|%pragma limit rep 5"],
        &["--prefix|_", "--gprefix=_", "--PREFIX|_"],
        &["--postfix|_", "--gpostfix|_", "--suffix|_"],
        &["-w+float", "-Wfloat", "-w|+float"],
        &["-w-label-orphan", "-Wno-label-orphan", "-w-orphan-labels"],
        &["-w+error", "-Werror"],
        &["-O0", "-O|0", "-Ox|-O0v"],
        &["-E", "-e"],
        &["-v", "--v", "-version", "--version"],
        &["-h", "--help", "-hf"],
        &["--limit-rep|16", "--limit-rep=0x10"],
        &["-@|flags", "-@flags", "@flags", "-DSUM=1 + 2|--before|bits 32|-MF|a b.d|my file.asm"],
    ];
    let effect = |arguments| format!("{:?}", run(arguments).unwrap());
    for group in spellings {
        assert_ne!(effect(group[0]), effect(""), "{group:?}");
        for spelling in *group {
            assert_eq!(effect(spelling), effect(group[0]), "{spelling}");
        }
    }
}

#[test]
fn values_reach_the_options() {
    let (options, _) = run("-O1|--limit-errors|7|-g").unwrap();
    assert_eq!(options.optimization, Optimization::Immediates);
    assert_eq!(options.limit_value(Limit::Errors), 7);
    assert!(options.debug_info);
    assert!(run("--limit-rep|unlimited").unwrap().0.limit_value(Limit::Rep) > 1 << 60);
}

#[test]
fn the_file_after_md_is_optional() {
    assert_eq!(requests("-MD|a.d"), [Request::DependencyFile("a.d".into()), Request::Dependencies]);
    assert_eq!(requests("-MD|-Xvc"), [Request::Dependencies, Request::Style(Style::VisualC)]);
    assert_eq!(requests("-MD"), [Request::Dependencies]);
}

#[test]
fn a_double_dash_ends_the_flags() {
    assert_eq!(requests("--|-E"), [Request::Input("-E".into())]);
}

#[test]
fn doubtful_flags_are_taken_with_a_warning() {
    for arguments in ["-w+no-such-class", "--limit-patience|1", "--limit-rep|many"] {
        assert!(matches!(requests(arguments)[..], [Request::Warning(_)]), "{arguments}");
    }
}

#[test]
fn bad_flags_are_named() {
    for (arguments, message) in [
        ("-q", "`-q` is not a known flag"),
        ("--quiet", "`--quiet` is not a known flag"),
        ("-MX", "`-MX` is not a known flag"),
        ("-o", "`-o` needs a value"),
        ("-D|", "`-D` needs a value"),
        ("-MT", "`-MT` needs a value"),
        ("-faout", "`aout` is not an output format"),
        ("-Oy", "`-Oy` is not an optimisation level"),
        ("-Fdwarf", "`bin` output cannot hold `dwarf`"),
        ("-@missing", "cannot read the response file `missing`"),
        ("-@loop", "the response file `loop` includes itself"),
    ] {
        let error = run(arguments).unwrap_err();
        assert!(error.starts_with(message), "{arguments}: {error}");
    }
}

#[test]
#[cfg(feature = "objects")]
fn the_debug_format_must_suit_the_last_output_format() {
    assert!(run("-gdwarf|-fwin64|-fELF64").unwrap().0.debug_info);
    assert_eq!(run("-Fdwarf|-fwin64").unwrap_err(), "`win64` objects hold `cv8` debug information, not `dwarf`");
    assert!(matches!(requests("-felf|-Fstabs")[..], [Request::Warning(_)]));
}
