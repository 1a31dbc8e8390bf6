//! Builds published crates, unmodified, with only the `[patch]` for nasm-rs and no nasm on `PATH`, and runs them.
//!
//! `crates rav1e` builds only rav1e, and only with the dev profile. It needs no NASM: it compares with the clips in
//! `recorded`, which each full run writes from rav1e's build with NASM.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};
use lexopt::{Arg, Parser};
use object::{Object, ObjectSymbol};
use xshell::{Shell, cmd};

use crate::{newcomer, scratch, tools};

/// A program that uses a published crate.
struct Program {
    name: &'static str,
    requirement: &'static str,
    source: &'static str,
    /// A function that is written in assembly. openh264 builds without its assembly if assembling fails.
    symbol: &'static str,
}

const RAV1E: Program = Program {
    name: "rav1e",
    requirement: r#"{ version = "=0.8.1", default-features = false, features = ["asm"] }"#,
    source: include_str!("programs/rav1e.rs"),
    symbol: "rav1e_avg_8bpc_avx2",
};
const RAV1D: Program = Program {
    name: "rav1d",
    requirement: r#""=1.1.0""#,
    source: include_str!("programs/rav1d.rs"),
    symbol: "dav1d_avg_8bpc_avx2",
};
const OPENH264: Program = Program {
    name: "openh264",
    requirement: r#""=0.9.9""#,
    source: include_str!("programs/openh264.rs"),
    symbol: "WelsSampleSad16x16_sse2",
};

const BIT_DEPTHS: [&str; 2] = ["8", "10"];
/// rav1e runs other assembly for each, as far as the processor has it, and all give the same clip.
const EXTENSIONS: [&str; 5] = ["native", "sse2", "ssse3", "sse4.1", "avx2"];

pub fn run(arguments: &mut Parser) -> Result<()> {
    let only_rav1e = match arguments.next()? {
        Some(Arg::Value(name)) if name == RAV1E.name => true,
        Some(other) => return Err(other.unexpected().into()),
        None => false,
    };
    let folder = tools::work_folder("crates")?;
    let shell = tools::shell()?;
    if only_rav1e {
        return check_encoder(&shell, "dev", &folder).map(drop);
    }
    let reference = build_with_nasm(&RAV1E, &folder)?;
    for depth in BIT_DEPTHS {
        shell.copy_file(encode(&shell, &reference, depth, "native")?, recorded_clip(depth))?;
    }
    for profile in ["dev", "release"] {
        let clips = check_encoder(&shell, profile, &folder)?;
        let decoder = build_with_rasm(&RAV1D, profile, &folder)?;
        for (depth, clip) in BIT_DEPTHS.iter().zip(&clips) {
            let luma = cmd!(shell, "{decoder} {clip}").output()?.stdout;
            ensure!(luma == fs::read(clip.with_extension("luma"))?, "rav1d decodes the {depth}-bit clip wrongly");
            println!("  the {depth}-bit clip decodes to the {} bytes of luma that its encoder had", luma.len());
        }
        let codec = build_with_rasm(&OPENH264, profile, &folder)?;
        cmd!(shell, "{codec}").quiet().run()?;
        println!("  a clip survives a round trip");
    }
    Ok(())
}

fn recorded_clip(depth: &str) -> PathBuf {
    tools::workspace().join(format!("xtask/src/crates/recorded/{depth}-bit.clip"))
}

/// Returns a clip of each depth.
fn check_encoder(shell: &Shell, profile: &str, folder: &Path) -> Result<Vec<PathBuf>> {
    let encoder = build_with_rasm(&RAV1E, profile, folder)?;
    // Unoptimised, rav1e takes seconds for each clip.
    let extensions = if profile == "dev" { &EXTENSIONS[..1] } else { &EXTENSIONS };
    let mut clips = Vec::new();
    for depth in BIT_DEPTHS {
        let expected = shell.read_binary_file(recorded_clip(depth))?;
        for extension in extensions {
            let clip = encode(shell, &encoder, depth, extension)?;
            ensure!(fs::read(&clip)? == expected, "with {extension}, rav1e's {depth}-bit clip is not that of NASM");
            clips.push(clip);
        }
        println!("  the {depth}-bit clip has the same {} bytes as with NASM", expected.len());
    }
    clips.dedup();
    Ok(clips)
}

/// Returns the path of the clip. Its luma lies beside it.
fn encode(shell: &Shell, encoder: &Path, depth: &str, extension: &str) -> Result<PathBuf> {
    let clip = encoder.with_file_name(format!("{depth}-bit.clip"));
    let luma = clip.with_extension("luma");
    cmd!(shell, "{encoder} {depth} {clip} {luma}").env("RAV1E_CPU_TARGET", extension).quiet().run()?;
    Ok(clip)
}

fn build_with_nasm(program: &Program, folder: &Path) -> Result<PathBuf> {
    // Debug information would only make the reference slower to build.
    let tables = format!("[profile.dev.package.{}]\ndebug = false\n", program.name);
    let shell = create(program, &tables, folder, "nasm")?;
    shell.set_var("NASM", tools::nasm()?);
    build(&shell, program, "dev", "NASM")
}

fn build_with_rasm(program: &Program, profile: &str, folder: &Path) -> Result<PathBuf> {
    let tables = format!("[patch.crates-io]\n{}", scratch::path_dependency("nasm-rs", "rasm-build/nasm-rs"));
    let shell = create(program, &tables, folder, "rasm")?;
    newcomer::hide_nasm(&shell, folder)?;
    // While this file stands, rav1e keeps the library that an earlier rasm made.
    for stamp in glob::glob(&format!("{}/target/*/build/rav1e-*/out/asm.hash", folder.display()))? {
        shell.remove_path(stamp?)?;
    }
    build(&shell, program, profile, "rasm")
}

fn create(program: &Program, tables: &str, folder: &Path, assembler: &str) -> Result<Shell> {
    let Program { name, requirement, source, .. } = program;
    let tables = format!("[dependencies]\n{name} = {requirement}\n\n{tables}");
    let shell = scratch::create(&folder.join(format!("{name}-{assembler}")), &tables, &[("src/main.rs", source)])?;
    shell.set_var("CARGO_TARGET_DIR", folder.join("target"));
    Ok(shell)
}

fn build(shell: &Shell, program: &Program, profile: &str, assembler: &str) -> Result<PathBuf> {
    let Program { name, symbol, .. } = program;
    let start = Instant::now();
    cmd!(shell, "cargo build --quiet --profile {profile}").quiet().run()?;
    // The crates share a target folder, where the next build replaces this program.
    let built = Path::new(&shell.var("CARGO_TARGET_DIR")?).join(profile.replace("dev", "debug")).join("scratch");
    let executable = shell.current_dir().join(name);
    fs::copy(built, &executable)?;
    let has_assembly = object::File::parse(&*fs::read(&executable)?)?.symbols().any(|found| found.name() == Ok(symbol));
    ensure!(has_assembly, "{name} was built without its assembly: `{symbol}` is missing");
    println!("{name}, {profile} profile, with {assembler}: built in {} s", start.elapsed().as_secs());
    Ok(executable)
}
