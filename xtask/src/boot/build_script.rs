//! Boots a small multiboot kernel whose assembly comes from a build script.

use std::path::Path;

use anyhow::{Context, Result};
use xshell::cmd;

use super::linker::Linker;
use super::{BARE, qemu, sysroot};
use crate::scripted::{self, LINUX, program};

const FILES: [(&str, &str); 6] = [
    ("boot.asm", include_str!("inputs/boot.asm")),
    ("build.rs", include_str!("inputs/build.rs")),
    ("link.ld", include_str!("inputs/link.ld")),
    ("multiboot.asm", include_str!("inputs/multiboot.asm")),
    ("runtime.asm", include_str!("inputs/runtime.asm")),
    ("src/main.rs", include_str!("inputs/main.rs")),
];

const OUTPUT: &str = "long mode, entered with the magic number 0x2badb002\n";

pub fn check(folder: &Path) -> Result<()> {
    let shell = scripted::create(folder, &FILES)?;
    shell.set_var("CARGO_PROFILE_DEV_PANIC", "abort");
    let boot = |target| qemu::boot(&["-kernel", &program(target, "scratch")?.to_string_lossy()], OUTPUT);
    for linker in Linker::ALL {
        linker.build(&shell, &program(LINUX, "scratch")?)?;
        boot(LINUX).context("a build script's kernel")?;
        println!("a build script's kernel boots, linked by {linker}");
    }
    sysroot::provide(&shell, BARE)?;
    cmd!(shell, "cargo build --quiet --target {BARE}").quiet().run()?;
    boot(BARE).context("a build script's kernel")?;
    println!("a build script's kernel boots, built for {BARE}");
    Ok(())
}
