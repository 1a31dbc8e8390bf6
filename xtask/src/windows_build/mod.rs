//! Builds a program for Windows through rasm-build, and runs it under Wine.

use anyhow::{Result, ensure};
use xshell::cmd;

use crate::windows::{TARGET, rustflags, wine};
use crate::{newcomer, scratch, tools};

const FILES: [(&str, &str); 4] = [
    ("build.rs", include_str!("program/build.rs")),
    ("greet.asm", include_str!("program/greet.asm")),
    ("triple.asm", include_str!("program/triple.asm")),
    ("src/main.rs", include_str!("program/main.rs")),
];

pub fn run(_arguments: &mut lexopt::Parser) -> Result<()> {
    let folder = tools::work_folder("windows-build")?;
    let tables = format!("[build-dependencies]\n{}", scratch::path_dependency("rasm-build", "rasm-build"));
    let shell = scratch::create(&folder, &tables, &FILES)?;
    // The boot task builds rasm-build with the same settings.
    let target_folder = tools::work_folder("boot")?.join("target");
    shell.set_var("CARGO_TARGET_DIR", &target_folder);
    shell.set_var("CARGO_ENCODED_RUSTFLAGS", rustflags()?);
    newcomer::hide_nasm(&shell, &folder)?;

    cmd!(shell, "cargo build --quiet --target {TARGET}").quiet().run()?;
    let printed = wine(&shell, &target_folder.join(TARGET).join("debug/scratch.exe"))?;
    ensure!(printed == "Hello from win64 assembly: 42", "the program printed:\n{printed}");
    println!("{printed}");
    Ok(())
}
