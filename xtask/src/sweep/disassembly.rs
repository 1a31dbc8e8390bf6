//! The second source of lines: `ndisasm` over random bytes. It knows NASM's own spellings, which iced-x86 does not.

use std::path::Path;

use anyhow::Result;
use xshell::cmd;

use super::dice::{Dice, signed_hex};
use super::line::{Line, PREFIXES};
use crate::tools;

pub fn lines(ndisasm: &Path, instructions: usize, dice: &mut Dice) -> Result<Vec<Line>> {
    let code: Vec<u8> = (0..instructions).flat_map(|_| likely_instruction(dice)).collect();
    let file = tempfile::NamedTempFile::new()?;
    let (path, bits) = (file.path(), dice.bits.to_string());
    std::fs::write(path, code)?;
    let shell = tools::shell()?;
    Ok(cmd!(shell, "{ndisasm} -b {bits} {path}").read()?.lines().filter_map(parse).collect())
}

/// Plain random bytes would hardly ever reach the deeper opcode maps, so most begin with an escape.
fn likely_instruction(dice: &mut Dice) -> Vec<u8> {
    let byte = dice.rng.u8(..);
    // Outside 64-bit mode, the top two bits tell VEX and EVEX from `les` and `bound`.
    let registers = if dice.bits == 64 { dice.rng.u8(..) & 0xF0 } else { 0xF0 };
    let no_source = dice.pick(&[0, 0x78]);
    let escape = dice.pick(&[&[0x0F][..], &[0x0F], &[0x0F, 0x38], &[0x0F, 0x3A], &[0x0F, 0x01], &[0x0F, 0x0F]]);
    let mut bytes = match dice.rng.u32(..12) {
        0 => Vec::new(),
        1 => escape.to_vec(),
        2 | 3 => [&[dice.pick(&[0x66, 0xF2, 0xF3, 0x48])], escape].concat(),
        4..7 => vec![0xC4, registers & 0xE0 | dice.rng.u8(1..=3), byte | no_source],
        7 => vec![0x8F, registers & 0xE0 | dice.rng.u8(8..=10), byte & 0xFC | no_source],
        _ => vec![0x62, registers | dice.pick(&[1, 2, 3, 5, 6]), byte | no_source | 4, dice.rng.u8(..) | 8],
    };
    bytes.extend((0..4).map(|_| dice.rng.u8(..)));
    bytes
}

/// Reads `00000000  EB10   jmp short 0x12`. Targets become relative to `$`, so that a line means the same anywhere.
fn parse(row: &str) -> Option<Line> {
    let (address, rest) = row.split_once("  ")?;
    let address = i64::from_str_radix(address, 16).ok()?;
    let mut line = Line::parse(rest.split_once(' ')?.1.trim());
    let relative = |target: &str| {
        let target = u64::from_str_radix(target.strip_prefix("0x")?, 16).ok()?.cast_signed();
        Some(format!("${}", signed_hex(i64::from(target.wrapping_sub(address) as i16))))
    };
    let is_branch = line.is_branch();
    for operand in &mut line.operands {
        if let Some((start, target)) = operand.value.split_once("rel ") {
            let (segment, target) = target.split_at(target.find("0x")?);
            operand.value = format!("{start}rel {segment}{}]", relative(target.trim_end_matches(']'))?);
        } else if is_branch && let Some(target) = relative(&operand.value) {
            operand.value = target;
        }
    }
    let is_stray = line.mnemonic == "db" || line.mnemonic.starts_with("rex") || PREFIXES.contains(&&*line.mnemonic);
    (!is_stray).then_some(line)
}
