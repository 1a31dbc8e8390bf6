//! Links a library's unit tests, which have its assembly twice, for the formats without ELF's groups. An object that
//! nothing refers to must be there once, also in a program that has it only through the library.

use std::path::Path;

use anyhow::{Result, ensure};
use xshell::cmd;

use crate::windows::{TARGET, rustflags};
use crate::{rustlib, scripted, tools};

const MINGW: &str = "x86_64-pc-windows-gnu";
const MARK: &[u8] = b"nothing refers to this";

const LIBRARY: &str = r#"
    #![no_std]
    #![cfg_attr(test, no_main)]
    unsafe extern "C" { pub safe fn answer() -> u32; }
    #[cfg(not(test))] #[panic_handler] fn panic(_: &core::panic::PanicInfo) -> ! { loop {} }
    #[cfg(test)] #[unsafe(no_mangle)] extern "C" fn mainCRTStartup() -> u32 { answer() ^ user::answer() }"#;
const PROGRAM: &str = r#"
    #![no_std]
    #![no_main]
    #[unsafe(no_mangle)] extern "C" fn mainCRTStartup() -> u32 { scratch::answer() }"#;

const FILES: [(&str, &str); 7] = [
    ("build.rs", r#"fn main() { rasm_build::Build::new().files(["used.asm", "unused.asm"]).compile("twice"); }"#),
    ("used.asm", "global answer\nanswer: xor eax, eax\nret"),
    ("unused.asm", "global unused\nsection .CRT$XCU rdata\nunused: db 'nothing refers to this'"),
    ("src/lib.rs", LIBRARY),
    ("src/main.rs", PROGRAM),
    ("user/Cargo.toml", "[package]\nname = 'user'\nedition = '2024'\n[dependencies]\nscratch.path = '..'"),
    ("user/src/lib.rs", "#![no_std]\npub use scratch::answer;"),
];

pub fn check(folder: &Path) -> Result<()> {
    let shell = scripted::create(folder, &FILES)?;
    let tables = "[dev-dependencies]\nuser.path = 'user'\n[lib]\nharness = false\n";
    shell.write_file("Cargo.toml", format!("{}\n{tables}", shell.read_file("Cargo.toml")?))?;
    // rustc gives MinGW's linker these two objects of the standard library, which `core` does not need.
    let assembler = tools::program("x86_64-w64-mingw32-as", "MinGW")?;
    for object in ["rsbegin.o", "rsend.o"] {
        cmd!(shell, "{assembler} -o {object}").stdin("").quiet().run()?;
    }
    let mingw = "-Cpanic=abort\x1f-Clink-arg=-nostartfiles".to_owned();
    for (target, flags, core) in [(TARGET, rustflags()?, None), (MINGW, mingw, Some("-Zbuild-std=core"))] {
        shell.set_var("CARGO_ENCODED_RUSTFLAGS", flags);
        let variables = rustlib::own_core_variables()?;
        let cargo = |task: &[&str]| {
            let command = cmd!(shell, "cargo {task...} --quiet {core...} --target {target}");
            command.arg("--message-format=json-render-diagnostics").envs(variables.clone()).read()
        };
        let messages = cargo(&["test", "--no-run", "--lib"])?;
        let tests =
            messages.split(r#""executable":""#).nth(1).and_then(|rest| rest.split('"').next()).unwrap_or_default();
        cargo(&["build"])?;
        for program in [tests.into(), scripted::program(target, "scratch.exe")?] {
            let copies = shell.read_binary_file(&program)?.windows(MARK.len()).filter(|&bytes| bytes == MARK).count();
            ensure!(copies == 1, "{} has {copies} copies of the unused object", program.display());
        }
        println!("{target}: an unused object is linked once");
    }
    Ok(())
}
