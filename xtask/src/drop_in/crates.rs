//! Builds crates whose C libraries have assembly, and sends data through them and back.

use anyhow::{Result, ensure};
use object::{Object, ObjectSymbol};
use xshell::cmd;

use super::Stage;
use crate::{scratch, tools};

/// Runs `nasm` through nasm-rs.
pub fn mozjpeg(stage: &Stage) -> Result<()> {
    let dependency =
        r#"mozjpeg = { version = "0.10", default-features = false, features = ["nasm_simd", "parallel"] }"#;
    round_trip(stage, dependency, include_str!("guests/mozjpeg.rs"), "jsimd_idct_islow_avx2")
}

/// Runs `nasm` through CMake.
pub fn turbojpeg(stage: &Stage) -> Result<()> {
    tools::program("cmake", "Debian's cmake")?;
    let dependency = r#"turbojpeg = { version = "1", default-features = false, features = ["cmake", "require-simd"] }"#;
    round_trip(stage, dependency, include_str!("guests/turbojpeg.rs"), "jsimd_idct_islow_avx2")
}

/// Runs `nasm` through autotools.
pub fn isa_l(stage: &Stage) -> Result<()> {
    for (program, package) in [("autoconf", "autoconf"), ("automake", "automake"), ("libtoolize", "libtool")] {
        tools::program(program, &format!("Debian's {package}"))?;
    }
    round_trip(stage, r#"isal-rs = "0.5""#, include_str!("guests/isa_l.rs"), "crc32_gzip_refl_by16_10")
}

/// `routine` is written in assembly. These libraries fall back on C if they dislike the assembler.
fn round_trip(stage: &Stage, dependency: &str, program: &str, routine: &str) -> Result<()> {
    let files = [("src/main.rs", program), ("src/picture.rs", include_str!("guests/picture.rs"))];
    let shell = scratch::create(&stage.folder, &format!("[dependencies]\n{dependency}\n"), &files)?;
    stage.install(&shell)?;
    cmd!(shell, "cargo run --quiet").quiet().run()?;

    let executable = shell.read_binary_file("target/debug/scratch")?;
    let is_linked = object::File::parse(&*executable)?.symbols().any(|symbol| symbol.name() == Ok(routine));
    ensure!(is_linked, "the program lacks the assembly routine `{routine}`");
    ensure!(stage.files_assembled()? > 20, "another assembler did the work");
    Ok(())
}
