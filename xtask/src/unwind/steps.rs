//! Single-steps functions of every shape, and at each instruction has the system's unwinder find their caller.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use super::generate;
use super::programs::Crate;
use crate::{tools, windows};

pub struct Stepper {
    shell: Shell,
    rasm: PathBuf,
    inputs: PathBuf,
}

impl Stepper {
    pub fn new(seed: u64, random_functions: usize) -> Result<Self> {
        let (shell, inputs) = (tools::shell()?, tools::workspace().join("xtask/src/unwind/inputs"));
        shell.change_dir(tools::work_folder("unwind")?);
        let functions = shell.read_file(inputs.join("shapes.asm"))? + &generate::functions(seed, random_functions);
        shell.write_file("functions.asm", format!("%include 'listed.inc'\n{functions}\nsection .data\npointer 0\n"))?;
        Ok(Stepper { shell, rasm: tools::rasm()?, inputs })
    }

    /// The objects of the functions and of their caller.
    pub fn assemble(&self, format: &str) -> Result<[String; 2]> {
        let (rasm, inputs) = (&self.rasm, &self.inputs);
        let objects = ["functions", "trace"].map(|name| format!("{name}-{format}.o"));
        for (source, object) in [PathBuf::from("functions.asm"), inputs.join("trace.asm")].iter().zip(&objects) {
            let command = cmd!(self.shell, "{rasm} --unwind -w+abi -Xgnu -f {format} -I {inputs} {source} -o {object}");
            // The functions keep all of the convention but the stack's alignment, so any other warning is false.
            let messages = command.read_stderr()?;
            let false_ones: Vec<&str> = messages.lines().filter(|line| !line.contains("a multiple of 16")).collect();
            ensure!(false_ones.is_empty(), "{format}: {}", false_ones.join("\n"));
        }
        Ok(objects)
    }

    /// Like [`Stepper::assemble`], with the functions as `x86_global!` makes them for `target`.
    pub fn through_macro(&self, program: &Crate, format: &str, target: &str) -> Result<[String; 2]> {
        let ([_, caller], source) = (self.assemble(format)?, self.shell.read_file("functions.asm")?);
        Ok([program.through_macro(&source, target)?.display().to_string(), caller])
    }

    pub fn elf(&self, what: &str, mode: &str, objects: [String; 2]) -> Result<()> {
        let (gcc, main) = (tools::program("gcc", "gcc-multilib")?, self.inputs.join("step.c"));
        cmd!(self.shell, "{gcc} {mode} -O1 -no-pie -Wl,--fatal-warnings,-z,now {main} {objects...} -o elf")
            .quiet()
            .run()?;
        let output = cmd!(self.shell, "./elf").ignore_status().output()?;
        judge(&format!("{what}, by libgcc"), &String::from_utf8_lossy(&output.stdout), &["lost_"])
    }

    pub fn windows(&self, what: &str, objects: [String; 2], excused: &[&str]) -> Result<()> {
        let gcc = tools::program("x86_64-w64-mingw32-gcc", "gcc-mingw-w64-x86-64")?;
        let main = self.inputs.join("step.c");
        cmd!(self.shell, "{gcc} -O1 {main} {objects...} -o win64.exe").quiet().run()?;
        let printed = windows::wine(&self.shell, Path::new("win64.exe"))?;
        judge(&format!("{what}, by Wine's RtlVirtualUnwind"), &printed, excused)
    }

    pub fn shell(&self) -> &Shell {
        &self.shell
    }
}

/// An unwinder may stop in the functions whose names start with one of `excused`.
fn judge(what: &str, printed: &str, excused: &[&str]) -> Result<()> {
    let (mut functions, mut all_right, mut all_stopped, mut faults) = (0, 0, 0, Vec::new());
    for line in printed.lines() {
        let (name, numbers) = line.split_once(' ').context("a line has no name")?;
        let numbers = numbers.split_whitespace().map(str::parse).collect::<Result<Vec<i64>, _>>()?;
        let [right, stopped, wrong, first] = numbers[..] else {
            anyhow::bail!("{what}: the unwinder crashes in `{name}`")
        };
        if wrong > 0 || stopped > 0 && !excused.iter().any(|start| name.starts_with(start)) {
            faults.push(format!("{name}+{first:#x}: {right} steps right, {stopped} stopped, {wrong} wrong"));
        }
        (functions, all_right, all_stopped) = (functions + 1, all_right + right, all_stopped + stopped);
    }
    ensure!(faults.is_empty() && all_right > all_stopped, "{what}: {all_right} steps right\n{}", faults.join("\n"));
    println!("{what}: {functions} functions, {all_right} steps right, {all_stopped} stopped, none wrong");
    Ok(())
}
