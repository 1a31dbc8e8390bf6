//! Runaway sources end with the name of a limit, and large ones fit a small stack.

use std::io;
use std::path::Path;

use rasm_core::{Assembly, Format, Host, Limit, Options, Severity, assemble};

/// Gives every file the same text.
struct Everywhere(&'static str);

impl Host for Everywhere {
    fn read(&self, _path: &Path, _limit: u64) -> io::Result<Vec<u8>> {
        Ok(self.0.into())
    }
}

fn on_a_small_stack(source: &str, options: &Options) -> Assembly {
    let run = || assemble("a.asm", source, options, &Everywhere("%include 'again'"));
    let thread = std::thread::Builder::new().stack_size(1 << 20);
    std::thread::scope(|scope| thread.spawn_scoped(scope, run).unwrap().join().unwrap())
}

fn bytes(source: &str) -> Vec<u8> {
    let assembly = on_a_small_stack(source, &Options::new(Format::Bin));
    assembly.output().unwrap_or_else(|| panic!("{:?}", assembly.diagnostics().first())).into()
}

/// Repeats a template, with `{i}` counting from 0 and `{j}` from 1.
fn numbered(count: usize, template: &str) -> String {
    (0..count).map(|i| template.replace("{i}", &i.to_string()).replace("{j}", &(i + 1).to_string())).collect()
}

fn forever(body: &str) -> String {
    format!("%rep 1000000\n%rep 1000000\n{body}\n%endrep\n%endrep")
}

#[test]
fn each_limit_names_itself() {
    let doubling_calls = numbered(40, "%macro m{j} 0\nm{i}\nm{i}\n%endmacro\n") + "%macro m0 0\n%endmacro\nm40";
    let runaways = [
        (Limit::MacroLevels, "macro-levels", "%include 'again'".into()),
        (Limit::MacroTokens, "macro-tokens", numbered(40, "%define d{j} d{i}+d{i}\n") + "dq d40"),
        (Limit::MacroCalls, "mmacros", doubling_calls),
        (Limit::Rep, "rep", "%rep 501\n%endrep".into()),
        (Limit::Eval, "eval", format!("db {}1", "(".repeat(600))),
        (Limit::Lines, "lines", forever("%define a")),
        (Limit::Statements, "statements", forever("nop")),
        (Limit::Passes, "passes", "a equ b+1\nb equ a+1".into()),
        (Limit::StalledPasses, "stalled-passes", "a: resb n\nb:\nn equ b-a+1".into()),
        (Limit::Bytes, "bytes", "times 501 nop".into()),
        (Limit::Memory, "memory", forever("jmp $")),
    ];
    for (limit, name, source) in runaways {
        let assembly = on_a_small_stack(&source, Options::new(Format::Bin).limit(limit, 500));
        let message = assembly.diagnostics().last().map(|last| last.message()).unwrap_or_default();
        assert!(assembly.output().is_none() && message.ends_with(&format!("`{name}` limit is 500")), "{message}");
    }
}

/// Whether the source passes the limit, which must then be its first error.
fn exceeds(source: &str, limit: Limit, value: u64) -> bool {
    let assembly = on_a_small_stack(source, Options::new(Format::Bin).limit(limit, value));
    let error = assembly.diagnostics().iter().find(|found| found.severity() == Severity::Error);
    error.is_some_and(|error| error.message().ends_with(&format!("limit is {value}")))
}

#[test]
fn each_part_of_the_preprocessor_counts_against_memory() {
    let words = ["1"; 100].join(",");
    let sources = [
        format!("%macro m 0\n{}%endmacro", format!("db {words}\n").repeat(1000)),
        format!("%assign i 0\n%rep 1000\n%define d%[i] {words}\n%assign i i+1\n%endrep"),
        format!("%rep 1000\n%macro m 0-* {words}\n%endmacro\n%endrep"),
        format!("%rmacro m 1+\n%assign i i+1\nuse16\n%if i < 1000\nm %1\n%endif\n%endmacro\n%assign i 0\nm {words}"),
        "%rep 80000\n%push\n%endrep".into(),
        "%macro open 0\n%if 1\n%endmacro\n%rep 200000\nopen\n%endrep".into(),
    ];
    for source in sources {
        // Memory is counted once in some thousands of lines.
        let source = format!("[warning -all]\n{source}\n%rep 9000\n%undef x\n%endrep");
        let [low, high] = [1, 8].map(|megabytes| exceeds(&source, Limit::Memory, megabytes << 20));
        assert!(low && !high, "{low} {high} {}", &source[..40]);
    }
}

#[test]
fn a_listing_counts_against_memory() {
    let source = format!("%rep 10000\n%undef {}\n%endrep", "x".repeat(200));
    for is_listed in [false, true] {
        let assembly =
            on_a_small_stack(&source, Options::new(Format::Bin).limit(Limit::Memory, 1 << 20).listing(is_listed));
        assert_eq!(assembly.output().is_none(), is_listed);
    }
}

#[test]
fn a_line_counts_for_what_it_costs() {
    let (ones, skipped) = (["1"; 24], format!("%if 0\n{}%endif", "nop\n".repeat(8)));
    let overloads = numbered(8, "%macro many {i}\n%endmacro\n");
    // Each round of the loop counts as a line too.
    for (before, body, lines) in [
        ("", "db 1, 2, 3", 2),
        ("", &*format!("db {}", ones.join(",")), 5),
        ("", "%assign a 1", 2),
        ("", &*format!("%assign a {}", ["1"; 36].join("+")), 4),
        (&*overloads, "many", 4),
        ("", &*skipped, 2),
        ("%pragma preproc fast_paths off", &*skipped, 11),
    ] {
        let source = format!("{before}\n%rep 1000\n{body}\n%endrep");
        let [low, high] = [lines * 1000 - 100, lines * 1000 + 400].map(|most| exceeds(&source, Limit::Lines, most));
        assert!(low && !high, "{low} {high} {body}");
    }
}

#[test]
fn a_source_may_reach_a_limit_but_not_pass_it() {
    for (limit, source, need) in [
        (Limit::MacroLevels, "%rep 1\n%rep 1\n%rep 1\n%endrep\n%endrep\n%endrep", 3),
        (Limit::Rep, "%rep 4\n%endrep", 4),
        (Limit::MacroCalls, "%macro a 0\n%endmacro\n%macro b 0\na\na\n%endmacro\nb\nb", 3),
        (Limit::Lines, "%define a\n%define b\n%define c", 3),
    ] {
        let verdicts = [need - 2, need - 1, need].map(|value| exceeds(source, limit, value));
        assert_eq!(verdicts, [true, true, false], "{source}");
    }
}

#[test]
fn errors_stop_at_their_cap_and_say_so() {
    let assembly = on_a_small_stack(&numbered(20, "db x{i}\n"), Options::new(Format::Bin).limit(Limit::Errors, 3));
    let severities: Vec<Severity> = assembly.diagnostics().iter().map(|found| found.severity()).collect();
    assert_eq!(severities, [Severity::Error, Severity::Error, Severity::Error, Severity::Note]);
    assert!(assembly.diagnostics()[3].message().ends_with("the `errors` limit is 3"));
}

#[test]
fn a_source_can_raise_a_limit() {
    let source = "%pragma limit rep 10\n%rep 10\nnop\n%endrep";
    assert_eq!(
        on_a_small_stack(source, Options::new(Format::Bin).limit(Limit::Rep, 5)).output(),
        Some(&[0x90; 10][..])
    );
}

#[test]
fn deep_nesting_fits_a_small_stack() {
    let depth = 9_000;
    let nested = |open: &str, inner: &str, close: &str| [&open.repeat(depth), inner, &close.repeat(depth)].concat();
    let sources = [
        format!("db {}", nested("(", "7", ")")),
        format!("db {}", nested("- ", "7", "")),
        format!("db {}", nested("1 dup (", "7", ")")),
        nested("%if 1\n", "db 7\n", "%endif\n"),
        nested("%rep 1\n", "db 7\n", "%endrep\n"),
        numbered(depth, "%define d{i} d{j}\n") + &format!("%define d{depth} 7\ndb d0"),
        numbered(depth, "%macro m{j} 0\nm{i}\n%endmacro\n") + &format!("%macro m0 0\ndb 7\n%endmacro\nm{depth}"),
        numbered(depth, "e{i} equ e{j}\n") + &format!("e{depth} equ 7\ndb e0"),
        format!("db {}7{}", "%eval(".repeat(20), ")".repeat(20)),
    ];
    for source in sources {
        assert_eq!(bytes(&source), [7], "{}", &source[..40]);
    }
}

#[test]
fn functions_that_nest_too_deeply_are_refused_on_a_small_stack() {
    for (opening, closing) in [("%eval(", ")"), ("%cond(", ",1)"), ("%isnum(", ")"), ("%num(", ")")] {
        let source = format!("db {}7{}", opening.repeat(500), closing.repeat(500));
        let assembly = on_a_small_stack(&source, &Options::new(Format::Bin));
        assert!(assembly.diagnostics()[0].message().contains("64"), "{:?}", assembly.diagnostics()[0]);
    }
}

/// Each jump is in reach only while the next one is short, so sweeps would settle one jump at a time.
#[test]
fn a_chain_of_jumps_settles_in_few_sweeps() {
    let count = 4_000;
    let source = format!("bits 32\n{}dd 0\nnop\nt{count}:", numbered(count, "jmp t{j}\nt{i}: times 125 db 0\n"));
    let assembly = on_a_small_stack(&source, Options::new(Format::Bin).limit(Limit::Passes, 1_000));
    let link = [&[0xE9, 130, 0, 0, 0][..], &[0; 125]].concat();
    assert_eq!(assembly.output().unwrap()[..count * link.len()], link.repeat(count));
}

#[test]
fn many_threads_assemble_at_once() {
    let options = Options::new(Format::Bin);
    std::thread::scope(|scope| {
        for number in 0..16_u8 {
            let options = &options;
            scope.spawn(move || {
                let source = format!("%assign n {number}\n%rep 100\n%include 'byte.inc'\n%endrep");
                assert_eq!(assemble("a.asm", source, options, &Everywhere("db n")).output(), Some(&[number; 100][..]));
            });
        }
    });
}
