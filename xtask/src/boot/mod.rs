//! Builds the bare-metal examples with no nasm on `PATH`, boots them in QEMU and checks what they print.

mod build_script;
mod header;
mod linker;
mod macros;
mod qemu;
mod sysroot;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::scripted::{self, program};
use crate::{newcomer, tools};

const BARE: &str = "x86_64-unknown-none";

const LOADER_OUTPUT: &str = "\
stage 1: reading 3 sectors
stage 2: real mode
stage 2: protected mode
stage 2: the payload is whole
";

pub fn run(_arguments: &mut lexopt::Parser) -> Result<()> {
    let folder = tools::work_folder("boot")?;
    let shell = tools::shell()?;
    newcomer::hide_nasm(&shell, &folder)?;

    macros::check(&shell, &folder.join("macros"))?;
    boot_disks(&shell, &folder)?;
    build_script::check(&folder.join("build-script"))?;
    header::check(&folder.join("header"))?;
    run_invoke(&shell)
}

fn boot_disks(shell: &Shell, folder: &Path) -> Result<()> {
    for (example, expected) in [("boot-sector", "Hello from a boot sector!\r\n"), ("boot-loader", LOADER_OUTPUT)] {
        let image = folder.join(example).with_extension("img");
        cmd!(shell, "cargo run --quiet --package {example} -- {image}").quiet().run()?;
        qemu::boot(&["-drive", &format!("format=raw,file={}", image.display())], expected).context(example)?;
        println!("{example} boots");
    }
    Ok(())
}

fn run_invoke(shell: &Shell) -> Result<()> {
    let target = "i686-unknown-linux-gnu";
    shell.set_var("CARGO_TARGET_DIR", scripted::target_folder()?);
    shell.change_dir(tools::workspace().join("examples/invoke"));
    sysroot::provide(shell, target)?;
    cmd!(shell, "cargo build --quiet --target {target}").quiet().run().context("this needs Debian's gcc-multilib")?;
    let printed = shell.cmd(program(target, "invoke")?).read()?;
    ensure!(printed == "cdecl says 6 * 7 = 42", "invoke printed: {printed}");
    println!("invoke runs as a 32-bit program");
    Ok(())
}
