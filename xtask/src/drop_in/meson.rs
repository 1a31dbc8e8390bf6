//! Builds a small Meson project, and builds it again after an include changes.

use anyhow::{Result, ensure};
use xshell::cmd;

use super::Stage;
use crate::tools;

const FILES: [(&str, &str); 3] = [
    ("meson.build", "project('answer', 'c', 'nasm')\nexecutable('answer', 'main.c', 'answer.asm')\n"),
    ("main.c", "#include <stdio.h>\nint answer(void);\nint main(void) { printf(\"%d\", answer()); }\n"),
    ("answer.asm", "%include 'the value.inc'\nglobal answer\nanswer: mov eax, VALUE\nret\n"),
];

pub fn check(stage: &Stage) -> Result<()> {
    let (meson, ninja) = (tools::program("meson", "Debian's meson")?, tools::program("ninja", "Debian's ninja-build")?);
    let shell = tools::shell()?;
    shell.change_dir(&stage.folder);
    stage.install(&shell)?;
    for (name, text) in FILES {
        shell.write_file(name, text)?;
    }
    cmd!(shell, "{meson} setup build").read()?;
    let build = || cmd!(shell, "{ninja} -C build").quiet().ignore_stdout().run();

    for value in ["41", "42"] {
        shell.write_file("the value.inc", format!("VALUE equ {value}\n"))?;
        build()?;
        let printed = cmd!(shell, "build/answer").read()?;
        ensure!(printed == value, "the program prints {printed}, but its include says {value}");
    }
    let before = stage.files_assembled()?;
    build()?;
    ensure!(before >= 2, "another assembler did the work");
    ensure!(stage.files_assembled()? == before, "a build with nothing changed assembles again");
    Ok(())
}
