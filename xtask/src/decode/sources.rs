//! Checks that `rdisasm --source` gives the bytes back, with rasm and with NASM, and that neither warns.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use iced_x86::{CpuidFeature, Decoder, DecoderOptions};
use rayon::prelude::*;
use xshell::cmd;

use super::{Check, MODES, libc_text};
use crate::{sweep, table, tools};

const SEABIOS: &str = "/usr/share/seabios";

struct Image {
    name: String,
    bits: u32,
    origin: u64,
    bytes: Vec<u8>,
}

pub(super) fn check(check: &Check) -> Result<()> {
    println!("Sources that assemble back:\n{:>9} {:>9} {:>9}", "lines", "as `db`", "too new");
    let nasm = tools::nasm()?;
    let results: Vec<Result<String>> =
        images(check)?.par_iter().map(|image| image.check(check, &nasm).with_context(|| image.name.clone())).collect();
    results.iter().for_each(|result| match result {
        Ok(line) => println!("{line}"),
        Err(error) => println!("{error:#}"),
    });
    ensure!(results.iter().all(Result::is_ok), "a source does not give its bytes back");
    Ok(())
}

fn images(check: &Check) -> Result<Vec<Image>> {
    let (origin, bytes) = libc_text()?;
    let mut images = vec![Image { name: "libc".into(), bits: 64, origin, bytes }];
    for entry in fs::read_dir(SEABIOS).context("this task needs Debian's seabios")? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.ends_with(".bin") && entry.file_type()?.is_file() {
            let bytes = fs::read(entry.path())?;
            // A system BIOS ends at 1 MiB, and has code of both modes.
            let (origin, modes) =
                if name.starts_with("bios") { (0x10_0000 - bytes.len() as u64, &MODES[..2]) } else { (0, &MODES[..1]) };
            images.extend(modes.iter().map(|&bits| Image { name: name.clone(), bits, origin, bytes: bytes.clone() }));
        }
    }
    let mut rng = fastrand::Rng::with_seed(check.seed);
    for bits in MODES {
        let bytes = std::iter::repeat_with(|| rng.u8(..)).take(check.count / 50).collect();
        images.push(Image { name: "random-bytes".into(), bits, origin: 0x7C00, bytes });
        // Without most of the padding, one instruction follows another.
        let mut bytes = check.instructions(bits)?;
        bytes.dedup_by(|one, other| [*one, *other] == [0x90; 2]);
        images.push(Image { name: "random-instructions".into(), bits, origin: 0, bytes });
    }
    Ok(images)
}

impl Image {
    /// Gives a line of the report.
    fn check(&self, check: &Check, nasm: &Path) -> Result<String> {
        let name = format!("{}.{}", self.name, self.bits);
        let (shell, rdisasm, input) = (tools::shell()?, &check.rdisasm, check.write(&name, &self.bytes)?);
        let flags = [format!("-b{}", self.bits), format!("-o{}", self.origin)];
        let source = cmd!(shell, "{rdisasm} --source {flags...} {input}").read()?;
        let path = check.write(&format!("{name}.asm"), source.as_bytes())?;
        self.assemble(&check.rasm, &path)?;
        let mut newer = 0;
        // NASM stops after the first pass that has errors, so it may take several turns.
        while let Err(error) = self.assemble(nasm, &path) {
            match self.replace_newer_lines(&path, &check.rasm, nasm)? {
                0 => return Err(error),
                count => newer += count,
            }
        }
        let (lines, data) = (source.lines().count(), source.lines().filter(|line| line.contains(" ; ")).count());
        Ok(format!("{lines:9} {data:9} {newer:9}  {}, {} bits", self.name, self.bits))
    }

    fn assemble(&self, assembler: &Path, source: &Path) -> Result<()> {
        let (shell, output) = (tools::shell()?, source.with_extension("out"));
        let run = cmd!(shell, "{assembler} -o {output} {source}").ignore_status().output()?;
        let messages = String::from_utf8_lossy(&run.stderr);
        ensure!(run.status.success() && messages.is_empty(), "{} says: {messages:.2000}", assembler.display());
        let bytes = fs::read(output)?;
        let same = bytes.iter().zip(&self.bytes).take_while(|(one, other)| one == other).count();
        let near = |bytes: &[u8]| bytes[same.saturating_sub(6)..bytes.len().min(same + 6)].to_vec();
        ensure!(
            bytes == self.bytes,
            "{} has {:02x?} for {:02x?} around {same:#x}",
            assembler.display(),
            near(&bytes),
            near(&self.bytes)
        );
        Ok(())
    }

    /// Puts the bytes of each line that is too new for NASM in its place, and gives the number of those lines.
    fn replace_newer_lines(&self, source: &Path, rasm: &Path, nasm: &Path) -> Result<usize> {
        let (shell, output, listing) = (tools::shell()?, source.with_extension("out"), source.with_extension("lst"));
        let run = cmd!(shell, "{nasm} -w+error=label-orphan -o {output} {source}").ignore_status().output()?;
        let error_line = |message: &str| message.split_once(": error")?.0.rsplit(':').next()?.parse().ok();
        let refused: BTreeSet<usize> = String::from_utf8_lossy(&run.stderr).lines().filter_map(error_line).collect();
        // A row of the listing has the number of its line, and the offset of its bytes.
        cmd!(shell, "{rasm} -o {output} -l {listing} {source}").quiet().run()?;
        let mut starts = BTreeMap::new();
        for row in fs::read_to_string(listing)?.lines() {
            if let Some((number, offset)) = row.get(..6).zip(row.get(7..15))
                && let Ok(offset) = usize::from_str_radix(offset, 16)
            {
                starts.entry(number.trim().parse::<usize>()?).or_insert(offset);
            }
        }
        let mut lines: Vec<String> = fs::read_to_string(source)?.lines().map(String::from).collect();
        let mut count = 0;
        for &number in &refused {
            let mut offsets = starts.range(number..).map(|pair| *pair.1).chain([self.bytes.len()]);
            let (start, end) = offsets.next().zip(offsets.next()).context("a refused line has no bytes")?;
            let line = &mut lines[number - 1];
            if is_newer(line, &self.bytes[start..end], self.bits) {
                *line = self.bytes[start..end].iter().fold("db ".into(), |line, byte| format!("{line}{byte},"));
                count += 1;
            }
        }
        fs::write(source, lines.join("\n"))?;
        Ok(count)
    }
}

/// Whether NASM 2.16.03 may lack the instruction: iced-x86 lacks it too, or its mnemonic has rows from NASM 3.
fn is_newer(line: &str, bytes: &[u8], bits: u32) -> bool {
    static RECENT: LazyLock<Vec<(String, bool)>> = LazyLock::new(|| table::mnemonics().unwrap_or_default());
    let instruction = Decoder::new(bits, bytes, DecoderOptions::NONE).decode();
    let is_recent = |word| RECENT.iter().any(|(name, is_recent)| *is_recent && name == word);
    // The oldest instructions have such rows for APX alone.
    let is_old = instruction.cpuid_features().iter().all(|&feature| feature <= CpuidFeature::X64);
    instruction.is_invalid() || !is_old && (line.split(' ').any(is_recent) || sweep::is_unfinished(instruction.code()))
}
