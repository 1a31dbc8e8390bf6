//! Finds the plainest spelling that gives an instruction its bytes, by assembling one after the other.
//!
//! So the rules by which an assembler picks an encoding are not written a second time here.

use std::collections::HashMap;
use std::fmt::Write;
use std::io;
use std::path::Path;

use super::{Line, sum};
use crate::decode::index::Flag;
use crate::decode::text::{Immediates, Style, Text};
use crate::decode::{Instruction, Mode};
use crate::{Assembly, Format, Host, Limit, Options, Place};

/// The instructions that are assembled together.
const BATCH: usize = 2048;
/// A source whose labels take longer to settle would keep NASM busy for minutes.
const PASSES: u64 = 12;

/// An instruction and its bytes.
type Sample<'a> = (&'a Instruction, &'a [u8]);

pub(super) fn choose_styles(lines: &mut [Line<'_>], bytes: &[u8], mode: Mode) {
    let mut styles = HashMap::new();
    let samples = lines.iter().map(|line| (line.instruction, &bytes[line.range.clone()]));
    let mut pending: Vec<Sample<'_>> = samples.filter(|(_, bytes)| styles.insert(*bytes, None).is_none()).collect();
    pending.retain(|(instruction, _)| !instruction.entry.has(Flag::Misassembled));
    for names_carrier in [false, true] {
        for immediates in [Immediates::Bare, Immediates::Sized, Immediates::Strict] {
            let style = Style { immediates, names_carrier, fixes_distance: true };
            let untried = pending.iter().filter(|(instruction, _)| style.tells_apart(instruction));
            for batch in untried.copied().collect::<Vec<_>>().chunks(BATCH) {
                styles.extend(passing(batch.to_vec(), style, mode).into_iter().map(|bytes| (bytes, Some(style))));
            }
            pending.retain(|(_, bytes)| styles[bytes].is_none());
        }
    }
    for line in lines {
        line.style = styles[&bytes[line.range.clone()]];
    }
}

/// The samples that `style` assembles to their bytes, with no error or warning.
fn passing(mut samples: Vec<Sample<'_>>, style: Style, mode: Mode) -> Vec<&[u8]> {
    loop {
        // Line N + 2 has the sample N, after a label.
        let mut source = format!("bits {}\n", 8 * mode.address_size());
        for (number, (instruction, _)) in samples.iter().enumerate() {
            let target = |distance| sum("$", distance + instruction.length() as i64);
            let text = Text::new()
                .spell(instruction, style)
                .with_names(|_, address| address.and(instruction.distance()).map(target));
            _ = writeln!(source, "at{number}: {text}");
        }
        let assembly = assemble(&source);
        let mut is_faulted = vec![false; samples.len()];
        for span in assembly.diagnostics().iter().filter_map(|diagnostic| diagnostic.span()) {
            if let Some(is_faulted) = is_faulted.get_mut((span.line() as usize).wrapping_sub(2)) {
                *is_faulted = true;
            }
        }
        if let Some(outputs) = outputs(&assembly) {
            let results = samples.iter().zip(outputs).zip(&is_faulted);
            return results
                .filter_map(|((&(_, bytes), output), is_faulted)| (bytes == output && !is_faulted).then_some(bytes))
                .collect();
        }
        if !is_faulted.contains(&true) {
            return Vec::new();
        }
        samples = samples
            .into_iter()
            .zip(is_faulted)
            .filter_map(|(sample, is_faulted)| (!is_faulted).then_some(sample))
            .collect();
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
