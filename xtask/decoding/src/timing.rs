//! Times both decoders on the same 64-bit code.

use std::fmt::Write;
use std::hint::black_box;
use std::time::Instant;

use anyhow::{Result, bail};
use iced_x86::{Decoder, DecoderOptions, Formatter, NasmFormatter};
use rasm_core::{Instruction, Mode, decode};

const ROUNDS: usize = 30;

/// Prints rasm's and iced-x86's nanoseconds for an instruction. The two take turns, and each one's best round counts.
pub fn run(work: &str, code: &[u8]) -> Result<()> {
    let formats = match work {
        "decode" => false,
        "format" => true,
        _ => bail!("no such work: `{work}`"),
    };
    let (mut text, mut formatter) = (String::new(), NasmFormatter::new());
    let mut best = [f64::INFINITY; 2];
    for _ in 0..ROUNDS {
        best[0] = best[0].min(time(|| {
            with_rasm(code, |instruction| {
                if formats {
                    text.clear();
                    _ = write!(text, "{instruction}");
                }
                black_box((instruction, &text));
            })
        }));
        best[1] = best[1].min(time(|| {
            with_iced(code, |instruction| {
                if formats {
                    text.clear();
                    formatter.format(instruction, &mut text);
                }
                black_box((instruction, &text));
            })
        }));
    }
    println!("{} {}", best[0], best[1]);
    Ok(())
}

fn time(work: impl FnOnce() -> u32) -> f64 {
    let start = Instant::now();
    let count = work();
    start.elapsed().as_secs_f64() * 1e9 / f64::from(count)
}

fn with_rasm(code: &[u8], mut visit: impl FnMut(&Instruction)) -> u32 {
    let (mut offset, mut count) = (0, 0);
    while offset < code.len() {
        offset += decode(&code[offset..], Mode::Bits64, offset as u64).as_ref().map_or(1, |instruction| {
            visit(instruction);
            instruction.length()
        });
        count += 1;
    }
    count
}

fn with_iced(code: &[u8], mut visit: impl FnMut(&iced_x86::Instruction)) -> u32 {
    let (mut decoder, mut instruction) = (Decoder::new(64, code, DecoderOptions::NONE), iced_x86::Instruction::new());
    let mut count = 0;
    while decoder.can_decode() {
        decoder.decode_out(&mut instruction);
        visit(&instruction);
        count += 1;
    }
    count
}
