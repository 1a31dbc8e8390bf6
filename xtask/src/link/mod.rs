//! Links rasm's objects with the real linker of each format, and runs the programs that this machine can run.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use crate::{tools, windows};

/// What `inputs/main.c` prints when every kind of reference in `inputs/library.asm` reaches its target.
const EXPECTED: &str = "calls 42, reads 7, counts 2, picks 30, shares 5";

struct Linker {
    shell: Shell,
    rasm: PathBuf,
    inputs: PathBuf,
}

pub fn run(_arguments: &mut lexopt::Parser) -> Result<()> {
    let shell = tools::shell()?;
    shell.change_dir(tools::work_folder("link")?);
    let linker = Linker { shell, rasm: tools::rasm()?, inputs: tools::workspace().join("xtask/src/link/inputs") };
    linker.elf("elf32", "-m32")?;
    linker.elf("elf64", "-m64")?;
    linker.windows()?;
    linker.link_only("elfx32", "ld", "binutils", &["-melf32_x86_64", "-znoexecstack", "-e", "calls", "-o", "x32"])?;
    let safe_handlers = ["-flavor", "link", "/safeseh", "/entry:calls", "/subsystem:console", "/out:win32.exe"];
    linker.link_only("win32", "ld.lld", "lld", &safe_handlers)?;
    linker.macos()
}

impl Linker {
    fn assemble(&self, format: &str, name: &str) -> Result<String> {
        let (rasm, source) = (&self.rasm, self.inputs.join(name).with_extension("asm"));
        let object = format!("{name}-{format}.o");
        let prefix = matches!(format, "win32" | "macho64").then_some(["--prefix", "_"]).into_iter().flatten();
        cmd!(self.shell, "{rasm} -Werror -f {format} {prefix...} {source} -o {object}").quiet().run()?;
        Ok(object)
    }

    /// As a position-independent program, and as a shared library that must need no relocation of its code.
    fn elf(&self, format: &str, mode: &str) -> Result<()> {
        let (gcc, main) = (tools::program("gcc", "gcc-multilib")?, self.inputs.join("main.c"));
        let object = self.assemble(format, "library")?;
        let strict = "-Wl,--fatal-warnings,-z,text";
        cmd!(self.shell, "{gcc} {mode} {strict} -pie -fPIE {main} {object} -o {format}").quiet().run()?;
        check(format, &cmd!(self.shell, "./{format}").read()?)?;
        cmd!(self.shell, "{gcc} {mode} {strict} -shared {object} -o lib{format}.so").quiet().run()?;
        cmd!(self.shell, "{gcc} {mode} {main} ./lib{format}.so -o {format}-shared").quiet().run()?;
        check(&format!("{format}, as a shared library"), &cmd!(self.shell, "./{format}-shared").read()?)
    }

    fn windows(&self) -> Result<()> {
        let gcc = tools::program("x86_64-w64-mingw32-gcc", "gcc-mingw-w64-x86-64")?;
        let (main, object) = (self.inputs.join("main.c"), self.assemble("win64", "library")?);
        cmd!(self.shell, "{gcc} {main} {object} -o win64.exe").quiet().run()?;
        check("win64", &windows::wine(&self.shell, "win64.exe".as_ref())?)
    }

    /// Links the library with stand-ins for what C would define.
    fn link_only(&self, format: &str, linker: &str, package: &str, flags: &[&str]) -> Result<()> {
        let linker = tools::program(linker, package)?;
        let objects = [self.assemble(format, "library")?, self.assemble(format, "stand_ins")?];
        cmd!(self.shell, "{linker} {flags...} {objects...}").quiet().run()?;
        println!("{format}: links");
        Ok(())
    }

    /// Nothing here runs a Mach-O program, so the disassembly shows where its references went.
    fn macos(&self) -> Result<()> {
        let flags = "-flavor darwin -arch x86_64 -platform_version macos 11.0 11.0 -e _calls -o macho64";
        self.link_only("macho64", "ld.lld", "lld", &flags.split(' ').collect::<Vec<_>>())?;
        let objdump = tools::program("llvm-objdump", "llvm")?;

        let code = cmd!(self.shell, "{objdump} --disassemble macho64").read()?;
        for target in ["_twice", "_from_c", "counter", "choices", "_shared"] {
            let is_reached = code.lines().any(|line| line.ends_with(&format!("<{target}>")));
            ensure!(is_reached, "no instruction of the Mach-O program refers to `{target}`:\n{code}");
        }
        Ok(())
    }
}

fn check(what: &str, output: &str) -> Result<()> {
    ensure!(output.trim() == EXPECTED, "{what}: the program printed `{output}`, not `{EXPECTED}`");
    println!("{what}: links and runs");
    Ok(())
}
