//! Holds the Mach-O tables, which nothing here can run, against LLVM's tools and the ELF tables that were run.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use super::steps::Stepper;
use crate::tools;

pub fn check(stepper: &Stepper) -> Result<()> {
    let (shell, dump) = (stepper.shell(), tools::program("llvm-dwarfdump", "llvm")?);
    let [[elf, _], objects] = [stepper.assemble("elf64")?, stepper.assemble("macho64")?];
    let object = &objects[0];
    cmd!(shell, "{dump} --verify {object}").quiet().ignore_stdout().run()?;
    let expected = rows(shell, &elf)?;
    ensure!(rows(shell, object)? == expected, "the Mach-O object's rows are not those of the ELF object");

    // The lld of Rust is recent enough to take `__eh_frame` apart, as Apple's linker does.
    let libraries = cmd!(shell, "rustc --print target-libdir").read()?;
    let target = ["-arch", "x86_64", "-platform_version", "macos", "11.0", "11.0"];
    cmd!(
        shell,
        "{libraries}/../bin/rust-lld -flavor darwin {target...} -fatal_warnings -e trace {objects...} -o macho64"
    )
    .quiet()
    .run()?;
    let linked = rows(shell, "macho64")?;
    ensure!(
        linked.iter().zip(&expected).all(|pair| pair.0 == pair.1) && linked.len() > expected.len(),
        "linking changes the rows"
    );
    println!("macho64, by llvm-dwarfdump: the same {} rows as in ELF, also when linked", expected.len());
    Ok(())
}

/// Each row that differs from the one before, with its offset from the first.
fn rows(shell: &Shell, file: &str) -> Result<Vec<(u64, String)>> {
    let dump = tools::program("llvm-dwarfdump", "llvm")?;
    let mut rows = BTreeMap::new();
    for line in cmd!(shell, "{dump} --eh-frame {file}").read()?.lines() {
        if let Some((address, rules)) = line.trim().strip_prefix("0x").and_then(|row| row.split_once(": CFA=")) {
            let (frame, registers) = rules.rsplit_once(": ").context("a row has no registers")?;
            let changed: Vec<&str> = registers.split(", ").filter(|rule| !rule.ends_with("=same")).collect();
            rows.insert(u64::from_str_radix(address, 16)?, format!("{frame}: {}", changed.join(", ")));
        }
    }
    let first = *rows.keys().next().with_context(|| format!("`{file}` has no rows"))?;
    let mut rows: Vec<_> = rows.into_iter().map(|(address, rules)| (address - first, rules)).collect();
    rows.dedup_by(|second, first| first.1 == second.1);
    Ok(rows)
}
