//! Holds the tables that Rust programs get, from the macros and from a build script, against panics and debuggers.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::{scratch, scripted, tools, windows};

const FILES: [(&str, &str); 4] = [
    ("build.rs", include_str!("inputs/panics/build.rs")),
    ("from_file.asm", include_str!("inputs/panics/from_file.asm")),
    ("src/main.rs", include_str!("inputs/panics/main.rs")),
    (
        "src/lib.rs",
        "#![no_std]\n#[cfg(functions)]\nrasm::x86_global!(include_str!(\"../functions.asm\"), NONE = const 0, SOME = const 3);\n",
    ),
];
const FRAMES: [&str; 5] = ["innermost", "from_file", "from_global", "from_macro", "outermost"];

pub struct Crate {
    shell: Shell,
}

impl Crate {
    pub fn new() -> Result<Self> {
        let tables = format!(
            "[dependencies]\n{}[build-dependencies]\n{}[lints.rust]\nunexpected_cfgs = 'allow'",
            scratch::path_dependency("rasm", "."),
            scratch::path_dependency("rasm-build", "rasm-build"),
        );
        let shell = scratch::create(&tools::work_folder("unwind")?.join("program"), &tables, &FILES)?;
        shell.set_var("CARGO_TARGET_DIR", scripted::target_folder()?);
        Ok(Crate { shell })
    }

    pub fn panics(&self) -> Result<()> {
        let (gdb, linux) = (tools::program("gdb", "gdb")?, scripted::LINUX);
        let program = scripted::program(linux, "scratch")?;
        for debug in ["true", "false"] {
            let setting = format!("--config=profile.dev.package.scratch.debug={debug}");
            cmd!(self.shell, "cargo build --quiet --target {linux} {setting}").quiet().run()?;
            let printed = cmd!(self.shell, "{program}").read()?;
            ensure!(printed.ends_with("dropped\ncaught"), "the panic goes astray:\n{printed}");
            names_frames(printed.lines().filter(|line| !line.trim_start().starts_with("at ")))?;
            let stack = cmd!(self.shell, "{gdb} -batch -nx -ex 'break innermost' -ex run -ex bt {program}")
                .ignore_stderr()
                .read()?;
            names_frames(stack.lines().filter(|line| line.starts_with('#')))?;
        }
        println!("a panic crosses `x86_fn!`, `x86_global!` and a file, and gdb and `std::backtrace` name each frame");
        Ok(())
    }

    /// The object that rustc makes of `x86_global!` with this source.
    pub fn through_macro(&self, source: &str, target: &str) -> Result<PathBuf> {
        let inputs = tools::workspace().join("xtask/src/unwind/inputs");
        for name in ["listed.inc", "machine.inc"] {
            self.shell.copy_file(inputs.join(name), name)?;
        }
        self.shell.write_file("functions.asm", source)?;
        let object = self.shell.current_dir().join(format!("{target}.o"));
        let emit = format!("--emit=obj={}", object.display());
        let command =
            cmd!(self.shell, "cargo rustc --quiet --lib --target {target} -- --cfg functions -Ccodegen-units=1 {emit}");
        let command = command.env("CARGO_INCREMENTAL", "0").quiet();
        if target == windows::TARGET { command.env("CARGO_ENCODED_RUSTFLAGS", windows::rustflags()?) } else { command }
            .run()?;
        Ok(object)
    }
}

fn names_frames<'l>(lines: impl Iterator<Item = &'l str>) -> Result<()> {
    let lines: Vec<&str> = lines.collect();
    let follow = |window: &[&str]| {
        window.iter().zip(FRAMES).all(|(line, name)| line.contains(name) && !line.contains("inner_label"))
    };
    lines
        .windows(FRAMES.len())
        .find(|window| follow(window))
        .map(drop)
        .with_context(|| format!("{FRAMES:?} are not in\n{}", lines.join("\n")))
}
