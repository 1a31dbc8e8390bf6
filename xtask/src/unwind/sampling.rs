//! Has rav1e encode clips under a sampling signal, and unwinds from the samples that fall in its assembly.

use std::fs;

use anyhow::{Result, bail, ensure};
use object::{Object, ObjectSymbol, SymbolKind};
use xshell::cmd;

use crate::{scratch, tools};

const PROGRAM: &str = concat!(include_str!("../crates/programs/rav1e.rs"), include_str!("inputs/sampler.rs"));
const LEAST_SAMPLES: u64 = 500;
/// With the percentage of samples that must reach `main`. The SSE4.1 transforms move the stack pointer in a loop, with
/// no copy of it, so an unwinder must stop there.
const EXTENSIONS: [(&str, f64); 3] = [("native", 95.0), ("avx2", 95.0), ("sse4.1", 90.0)];

pub fn check() -> Result<()> {
    let folder = tools::work_folder("unwind")?.join("rav1e");
    let tables = format!(
        "[dependencies]\nlibc = \"0.2\"\nrav1e = {{ version = \"=0.8.1\", default-features = false, features = [\"asm\"] }}\n\
         [profile.dev]\ndebug = false\n[patch.crates-io]\n{}",
        scratch::path_dependency("nasm-rs", "rasm-build/nasm-rs")
    );
    let shell = scratch::create(&folder, &tables, &[("src/main.rs", PROGRAM)])?;
    // While this file stands, rav1e keeps the library that an earlier rasm made.
    for stamp in glob::glob(&format!("{}/target/debug/build/rav1e-*/out/asm.hash", folder.display()))? {
        shell.remove_path(stamp?)?;
    }
    cmd!(shell, "cargo build --quiet").env("NASMENV", "--unwind").quiet().run()?;
    let program = folder.join("target/debug/scratch");
    shell.write_file("assembly", assembly_bounds(&fs::read(&program)?)?)?;

    for (extension, least_share) in EXTENSIONS {
        let [mut reached, mut stopped] = [0, 0];
        while reached + stopped < LEAST_SAMPLES {
            for depth in ["8", "10"] {
                let command = cmd!(shell, "{program} {depth} clip luma").env("ASSEMBLY", "assembly");
                let printed = command.env("RAV1E_CPU_TARGET", extension).read()?;
                match printed.split(' ').map(str::parse).collect::<Result<Vec<u64>, _>>()?[..] {
                    [more @ 1..=u64::MAX, more_stopped, 0] => {
                        (reached, stopped) = (reached + more, stopped + more_stopped)
                    }
                    _ => bail!("with {extension}, these samples reached `main`, stopped and went astray: {printed}"),
                }
            }
        }
        let share = 100.0 * reached as f64 / (reached + stopped) as f64;
        println!(
            "rav1e with {extension}: {reached} samples in assembly reach `main` ({share:.1}%), and {stopped} stop"
        );
        ensure!(share >= least_share, "too few samples reach `main`");
    }
    Ok(())
}

/// The start and the end of each run of assembly: from a function of rav1e's to the next one of Rust's or C's.
fn assembly_bounds(program: &[u8]) -> Result<String> {
    let file = object::File::parse(program)?;
    let functions = file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text && symbol.is_definition());
    let mut starts: Vec<(u64, bool)> = functions
        .map(|symbol| (symbol.address(), symbol.name().is_ok_and(|name| name.starts_with("rav1e_"))))
        .collect();
    starts.sort_unstable();
    starts.dedup_by_key(|start| start.1);
    Ok(starts.iter().skip_while(|start| !start.1).map(|start| format!("{}\n", start.0)).collect())
}
