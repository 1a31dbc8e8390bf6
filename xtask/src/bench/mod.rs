//! `cargo xtask bench [row...]`: measures rasm beside its peers, and prints the table for `docs/performance.md`.

mod assembling;
mod building;
mod decoding;
mod long;

use anyhow::{Context, Result, ensure};
use lexopt::{Parser, ValueExt};

use crate::compare::measure::Run;

type Measurement = fn() -> Result<Figures>;

/// Each row's name, work, peer, target and measurement.
const ROWS: &[(&str, &str, &str, Target, Measurement)] = &[
    ("rav1e", "rav1e's 39 files", "NASM", Target::TimesBetter(120.0), assembling::rav1e),
    ("unoptimized", "The same, at opt-level 0", "NASM", Target::TimesBetter(28.0), assembling::rav1e_unoptimized),
    ("unwind", "The same files with `--unwind`", "rasm without", Target::AtMost(1.25), assembling::with_tables),
    ("small", "aws-lc, isa-l, openh264 and mozjpeg", "NASM", Target::TimesBetter(6.0), assembling::small_files),
    ("yasm", "Those of them that yasm takes", "yasm", Target::TimesBetter(1.0), assembling::beside_yasm),
    ("memory", "Peak memory on rav1e's `itx_avx2.asm`", "NASM", Target::AtMost(0.4), assembling::memory),
    ("fasm", "A million lines with no macros", "fasm", Target::TimesBetter(2.0), long::beside_fasm),
    ("fasm-memory", "Peak memory on those", "fasm", Target::AtMost(1.0), long::memory_beside_fasm),
    ("long", "Peak memory on 50 MB of such lines", "NASM", Target::AtMost(1.0), long::memory_on_long_source),
    ("long-listed", "The same with `-l`", "NASM", Target::AtMost(1.0), long::memory_with_listing),
    ("incbin", "Peak memory on a 100 MB `incbin`", "NASM", Target::AtMost(1.0), long::memory_on_incbin),
    ("macro-build", "A clean build of a crate that uses `x86!`", "dynasm", Target::AtMost(1.25), building::with_macro),
    ("git-build", "The same, as a Git dependency", "dynasm", Target::AtMost(1.25), building::with_macro_as_from_git),
    ("script-build", "A clean build with rasm-build", "dynasm", Target::AtMost(1.5), building::with_build_script),
    ("rav1e-build", "A clean build of rav1e with the `[patch]`", "nasm-rs", Target::AtMost(1.0), building::rav1e),
    ("check", "`cargo check` of 1,000 `x86!` calls", "dynasm", Target::AtMost(1.3), building::many_calls),
    ("rdisasm", "Disassembling libc's `.text`", "ndisasm", Target::TimesBetter(5.0), decoding::beside_ndisasm),
    ("decode", "`decode`, for an instruction of it", "iced-x86", Target::None, decoding::decode),
    ("format", "The same, and its text", "iced-x86", Target::None, decoding::format),
];

#[derive(Clone, Copy)]
enum Target {
    /// The peer's figure is at least this many times rasm's.
    TimesBetter(f64),
    /// rasm's figure is at most this many times the peer's.
    AtMost(f64),
    None,
}

struct Figures {
    rasm: f64,
    peer: f64,
    unit: &'static str,
}

impl Figures {
    fn seconds(rasm: f64, peer: f64) -> Self {
        Figures { rasm, peer, unit: "s" }
    }

    fn peaks(rasm: &Run, peer: &Run) -> Self {
        Figures { rasm: rasm.peak_bytes as f64 / 1e6, peer: peer.peak_bytes as f64 / 1e6, unit: "MB" }
    }
}

/// For work of about a second or less.
const MANY_TURNS: u8 = 15;

/// Takes the mean of several measurements. The two sides take turns, so that a slow spell of the machine hits both.
fn in_turns(turns: u8, rasm: impl Fn() -> Result<f64>, peer: impl Fn() -> Result<f64>) -> Result<Figures> {
    let mut mean = Figures::seconds(0.0, 0.0);
    for _ in 0..turns {
        mean.rasm += rasm()? / f64::from(turns);
        mean.peer += peer()? / f64::from(turns);
    }
    Ok(mean)
}

pub fn run(arguments: &mut Parser) -> Result<()> {
    let all: Vec<&str> = ROWS.iter().map(|row| row.0).collect();
    let names = arguments.raw_args()?.map(|name| name.string()).collect::<Result<Vec<_>, _>>()?;
    for name in &names {
        ensure!(all.contains(&name.as_str()), "`{name}` is not among {}", all.join(", "));
    }
    println!("| Work | rasm | Peer | Ratio | Target |\n|---|--:|--:|---|---|");
    let mut missed = Vec::new();
    for &(name, work, peer_name, target, measure) in ROWS {
        if !names.is_empty() && !names.iter().any(|wanted| wanted == name) {
            continue;
        }
        let Figures { rasm, peer, unit } = measure().with_context(|| format!("in the row `{name}`"))?;
        let (holds, ratio, goal) = match target {
            Target::TimesBetter(least) => {
                (peer / rasm >= least, format!("{:.1} times as fast", peer / rasm), format!("at least {least}"))
            }
            Target::AtMost(most) => {
                (rasm / peer <= most, format!("{:.2} times as much", rasm / peer), format!("at most {most}"))
            }
            Target::None => (true, format!("{:.2} times as much", rasm / peer), "none".into()),
        };
        println!("| {work} | {rasm:.2} {unit} | {peer_name}: {peer:.2} {unit} | {ratio} | {goal} |");
        missed.extend((!holds).then_some(name));
    }
    ensure!(missed.is_empty(), "these rows miss their target: {}", missed.join(", "));
    Ok(())
}
