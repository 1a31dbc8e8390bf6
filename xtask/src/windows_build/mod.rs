//! Builds a program for Windows through rasm-build, and runs it under Wine.

mod twice;

use anyhow::{Result, ensure};
use xshell::cmd;

use crate::windows::{TARGET, rustflags, wine};
use crate::{scripted, tools};

const FILES: [(&str, &str); 4] = [
    ("build.rs", include_str!("program/build.rs")),
    ("greet.asm", include_str!("program/greet.asm")),
    ("triple.asm", include_str!("program/triple.asm")),
    ("src/main.rs", include_str!("program/main.rs")),
];

pub fn run(_arguments: &mut lexopt::Parser) -> Result<()> {
    let shell = scripted::create(&tools::work_folder("windows-build")?, &FILES)?;
    shell.set_var("CARGO_ENCODED_RUSTFLAGS", rustflags()?);
    cmd!(shell, "cargo build --quiet --target {TARGET}").quiet().run()?;
    let printed = wine(&shell, &scripted::program(TARGET, "scratch.exe")?)?;
    ensure!(printed == "Hello from win64 assembly: 42", "the program printed:\n{printed}");
    println!("{printed}");
    twice::check(&tools::work_folder("windows-twice")?)
}
