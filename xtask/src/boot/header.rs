//! Checks that a header that nothing refers to reaches a program through a library crate, with no linker script.

use std::path::Path;

use anyhow::{Result, ensure};
use object::{Object, ObjectSection};

use super::linker::Linker;
use crate::scripted::{self, LINUX};

const FILES: [(&str, &str); 4] = [
    ("build.rs", r#"fn main() { rasm_build::compile("header.asm"); }"#),
    ("header.asm", "section .multiboot\ndd 1BADB002h\n"),
    ("src/lib.rs", ""),
    ("src/main.rs", "use scratch as _;\nfn main() {}\n"),
];

pub fn check(folder: &Path) -> Result<()> {
    let (shell, program) = (scripted::create(folder, &FILES)?, &scripted::program(LINUX, "scratch")?);
    for linker in Linker::ALL {
        linker.build(&shell, program)?;
        let bytes = shell.read_binary_file(program)?;
        let header = object::File::parse(&*bytes)?.section_by_name(".multiboot").map(|section| section.data());
        ensure!(header.transpose()? == Some(&0x1BAD_B002_u32.to_le_bytes()), "{linker} dropped the header");
        println!("{linker} keeps a library's unreferenced header");
    }
    Ok(())
}
