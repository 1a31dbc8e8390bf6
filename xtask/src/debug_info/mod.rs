//! Holds the line information of rasm's objects against gdb and LLVM's readers.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::scripted::{self, LINUX};
use crate::tools;

/// Lines of the inputs, each with the value that `eax` has when it is about to run.
const STOPS: [(&str, u32, u32); 4] =
    [("program.asm", 6, 1), ("included.inc", 3, 2), ("program.asm", 12, 4), ("program.asm", 17, 5)];

struct Checker {
    shell: Shell,
    rasm: PathBuf,
}

pub fn run(_arguments: &mut lexopt::Parser) -> Result<()> {
    let shell = tools::shell()?;
    shell.change_dir(tools::work_folder("debug-info")?);
    shell.write_file("program.asm", include_str!("inputs/program.asm"))?;
    shell.write_file("included.inc", include_str!("inputs/included.inc"))?;
    let checker = Checker { shell, rasm: tools::rasm()? };
    // LLVM cannot apply the relocations of x32.
    for format in ["elf32", "elf64", "macho32", "macho64"] {
        checker.dwarf(format)?;
    }
    checker.step(&checker.link("elf32", "-m32")?, "elf32")?;
    checker.step(&checker.link("elf64", "-m64")?, "elf64")?;
    checker.step(&checker.build_with_cargo()?, "rasm-build")?;
    checker.mingw()?;
    checker.codeview("win32", "x86")?;
    checker.codeview("win64", "x64")
}

fn expect(output: &str, text: &str) -> Result<()> {
    ensure!(output.contains(text), "expected `{text}` in:\n{output}");
    Ok(())
}

impl Checker {
    fn assemble(&self, format: &str) -> Result<String> {
        let (rasm, object) = (&self.rasm, format!("{format}.o"));
        let second = if format.starts_with("macho") { "__TEXT,__cold code" } else { ".cold exec" };
        cmd!(self.shell, "{rasm} -g -f {format} -DSECOND_SECTION={second} program.asm -o {object}").quiet().run()?;
        Ok(object)
    }

    fn dwarf(&self, format: &str) -> Result<()> {
        let (dwarfdump, object) = (tools::program("llvm-dwarfdump", "llvm")?, self.assemble(format)?);
        expect(&cmd!(self.shell, "{dwarfdump} --verify {object}").read()?, "No errors.")?;
        let table = cmd!(self.shell, "{dwarfdump} --debug-line {object}").read()?;
        let rows = table.lines().filter(|row| row.starts_with("0x"));
        let lines: Vec<&str> = rows.filter_map(|row| row.split_whitespace().nth(1)).collect();
        for (file, line, _) in STOPS {
            expect(&table, file)?;
            ensure!(lines.contains(&line.to_string().as_str()), "{format} has no row for {file}:{line}:\n{table}");
        }
        println!("{format}: llvm-dwarfdump accepts it");
        Ok(())
    }

    fn link(&self, format: &str, mode: &str) -> Result<PathBuf> {
        let (gcc, object) = (tools::program("gcc", "gcc-multilib")?, self.assemble(format)?);
        cmd!(self.shell, "{gcc} {mode} -z noexecstack {object} -o {format}").quiet().run()?;
        Ok(format.into())
    }

    /// The same program from a build script, where only the profile asks for debug information.
    fn build_with_cargo(&self) -> Result<PathBuf> {
        let script = r#"fn main() {
            rasm_build::Build::new().file("program.asm").define("SECOND_SECTION", ".cold exec").compile("program");
        }"#;
        let files = [("build.rs", script), ("src/main.rs", "#![no_main]")];
        let shell = scripted::create(&self.shell.current_dir(), &files)?;
        cmd!(shell, "cargo build --quiet --target {LINUX}").quiet().run()?;
        scripted::program(LINUX, "scratch")
    }

    /// Stops at each line in gdb, where `eax` shows that it is the right instruction.
    fn step(&self, program: &Path, maker: &str) -> Result<()> {
        let gdb = tools::program("gdb", "gdb")?;
        let breakpoints = STOPS.map(|(file, line, _)| format!("break {file}:{line}\n")).concat();
        let stops =
            STOPS.map(|(file, line, _)| format!("printf \"{file}:{line} has %d\\n\", $eax\ncontinue\n")).concat();
        self.shell.write_file("script", format!("{breakpoints}run\n{stops}"))?;
        let output = cmd!(self.shell, "{gdb} --batch --nx --command script {program}").ignore_stderr().read()?;
        for (file, line, value) in STOPS {
            expect(&output, &format!("at {file}:{line}\n"))?;
            expect(&output, &format!("{file}:{line} has {value}\n"))?;
        }
        expect(&output, "the line after a long gap")?;
        println!("{maker}: gdb stops at each line");
        Ok(())
    }

    /// MinGW's own tools find the lines in a program that has another unit before rasm's.
    fn mingw(&self) -> Result<()> {
        let script = r#"fn main() {
            let objects = rasm_build::Build::new().file("program.asm").define("SECOND_SECTION", ".cold code")
                .target("x86_64-pc-windows-gnu").compile_objects().unwrap();
            std::fs::copy(&objects[0], "mingw.o").unwrap();
        }"#;
        let shell =
            scripted::create(&self.shell.current_dir(), &[("build.rs", script), ("src/main.rs", "fn main() {}")])?;
        cmd!(shell, "cargo check --quiet --target {LINUX}").quiet().run()?;
        let tool = |name| tools::program(&format!("x86_64-w64-mingw32-{name}"), "MinGW");
        let (gcc, objdump) = (tool("gcc")?, tool("objdump")?);
        shell.write_file("first.c", "int first(void) { return 1; }")?;
        cmd!(shell, "{gcc} -g first.c mingw.o -o mingw.exe").quiet().run()?;
        let text = cmd!(shell, "{objdump} --disassemble --line-numbers mingw.exe").read()?;
        for (file, line, _) in STOPS {
            expect(&text, &format!("{file}:{line}\n"))?;
        }
        println!("windows-gnu: objdump finds each line");
        Ok(())
    }

    /// Reads the object, and then the program database that a linker makes of it.
    fn codeview(&self, format: &str, machine: &str) -> Result<()> {
        let (readobj, pdbutil) = (tools::program("llvm-readobj", "llvm")?, tools::program("llvm-pdbutil", "llvm")?);
        let (lld, object) = (tools::program("ld.lld", "lld")?, self.assemble(format)?);
        let records = cmd!(self.shell, "{readobj} --codeview {object}").read()?;
        let flags = "-flavor link /wx /debug /dll /noentry".split(' ');
        cmd!(self.shell, "{lld} {flags...} /machine:{machine} {object} /out:{format}.dll").quiet().run()?;
        let database = cmd!(self.shell, "{pdbutil} dump -l {format}.pdb").read()?;
        for (file, line, _) in STOPS {
            expect(&records, file)?;
            expect(&records, &format!("LineNumberStart: {line}\n"))?;
            expect(&database, &format!(" {line} 0000"))?;
        }
        println!("{format}: llvm-readobj and lld accept it");
        Ok(())
    }
}
