//! Finds the plainest spelling that gives an instruction its bytes, by assembling one after the other.
//!
//! So the rules by which an assembler picks an encoding are not written a second time here.

use std::collections::HashMap;
use std::fmt::Write;
use std::io;
use std::path::Path;

use super::{OutputLine, sum};
use crate::decode::index::Flag;
use crate::decode::text::{CarrierName, Immediates, Text, TextStyle};
use crate::decode::{Instruction, Mode};
use crate::{Assembly, Format, Host, Limit, Options, Place};

/// The instructions that are assembled together.
const BATCH: usize = 2048;
/// A source whose labels take longer to settle would keep NASM busy for minutes.
const PASSES: u64 = 12;

/// An instruction and its bytes.
type Sample<'a> = (&'a Instruction, &'a [u8]);

pub(super) fn choose_styles(lines: &mut [OutputLine<'_>], bytes: &[u8], mode: Mode) {
    let mut styles = HashMap::new();
    let samples = lines.iter().map(|line| (line.instruction, &bytes[line.range.clone()]));
    let mut pending: Vec<Sample<'_>> = samples.filter(|(_, bytes)| styles.insert(*bytes, None).is_none()).collect();
    pending.retain(|(instruction, _)| !nasm_may_differ(instruction));
    for carrier in [CarrierName::Omitted, CarrierName::Kind, CarrierName::Length] {
        for immediates in [Immediates::Bare, Immediates::Sized, Immediates::Strict] {
            let style = TextStyle { immediates, carrier, fixes_distance: true };
            let tried: Vec<_> = pending.iter().filter(|(instruction, _)| style.tells_apart(instruction)).collect();
            let texts: Vec<_> = tried.iter().map(|(instruction, _)| spell(instruction, style)).collect();
            for ((_, bytes), output) in tried.into_iter().zip(assemble_each(&texts, mode)) {
                styles.insert(bytes, (output.as_deref() == Some(bytes)).then_some(style));
            }
            pending.retain(|(_, bytes)| styles[bytes].is_none());
        }
    }
    for line in lines {
        line.style = styles[&bytes[line.range.clone()]];
    }
}

/// Whether rasm's bytes are no proof of NASM 2.16.03's. `docs/differences.md` lists where the two part.
fn nasm_may_differ(instruction: &Instruction) -> bool {
    let Instruction { entry, prefixes, memory, .. } = instruction;
    // It drops `o64` from some instructions whose operands have no use for it.
    let is_idly_wide = prefixes.operand_size == 8 && instruction.has_idle_size_prefix() && entry.slots().count() > 0;
    let is_misscaled = entry.has(Flag::Misscaled) && memory.is_some_and(|memory| memory.field_width == 1);
    entry.has(Flag::Misassembled) || is_idly_wide || is_misscaled
}

/// The text with its target relative to `$`, so that it means the same anywhere.
fn spell(instruction: &Instruction, style: TextStyle) -> String {
    let target = instruction.distance().map(|distance| sum("$", distance + instruction.length() as i64));
    Text::new().spell(instruction, style).with_names(|_, address| address.and(target.clone()))
}

/// The bytes of each line that draws no error or warning.
pub(in crate::decode) fn assemble_each(lines: &[String], mode: Mode) -> Vec<Option<Vec<u8>>> {
    lines.chunks(BATCH).flat_map(|batch| assemble_batch(batch, mode)).collect()
}

/// An error leaves no output at all, so the other lines then go through again.
fn assemble_batch(lines: &[String], mode: Mode) -> Vec<Option<Vec<u8>>> {
    let mut is_faulty = vec![false; lines.len()];
    loop {
        let mut source = format!("bits {}\n", 8 * mode.address_size());
        for (index, line) in lines.iter().enumerate() {
            _ = writeln!(source, "at{index}: {}", if is_faulty[index] { "" } else { line });
        }
        let (assembly, known) = (assemble(&source), is_faulty.clone());
        for span in assembly.diagnostics().iter().filter_map(|diagnostic| diagnostic.span()) {
            // Lines count from 1, and the first has the mode.
            if let Some(is_faulty) = is_faulty.get_mut((span.line() as usize).wrapping_sub(2)) {
                *is_faulty = true;
            }
        }
        if let Some(outputs) = outputs(&assembly) {
            return outputs
                .into_iter()
                .zip(is_faulty)
                .map(|(bytes, is_faulty)| (!is_faulty).then(|| bytes.into()))
                .collect();
        } else if is_faulty == known {
            return vec![None; lines.len()];
        }
    }
}

/// The bytes from each label to the next.
fn outputs(assembly: &Assembly) -> Option<Vec<&[u8]>> {
    let (output, symbols) = (assembly.output()?, assembly.module()?.symbols());
    let starts = symbols.iter().filter_map(|symbol| match symbol.place() {
        Place::Section(_, offset) => usize::try_from(offset).ok(),
        _ => None,
    });
    let bounds: Vec<usize> = starts.chain([output.len()]).collect();
    bounds.windows(2).map(|pair| output.get(pair[0]..pair[1])).collect()
}

/// Whether `source` assembles to `bytes`.
pub(super) fn gives(source: &str, bytes: &[u8]) -> bool {
    assemble(source).output() == Some(bytes)
}

fn assemble(source: &str) -> Assembly {
    struct NoFiles;

    impl Host for NoFiles {
        fn read(&self, _: &Path, _: u64) -> io::Result<Vec<u8>> {
            Err(io::ErrorKind::NotFound.into())
        }
    }

    let mut options = Options::new(Format::Bin);
    options.limit(Limit::Passes, PASSES);
    for limit in [Limit::Lines, Limit::Statements, Limit::Bytes, Limit::Memory, Limit::Errors] {
        options.limit(limit, u64::MAX);
    }
    crate::assemble("trial.asm", source, &options, &NoFiles)
}
