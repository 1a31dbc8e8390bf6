//! Builds the bare-metal examples with no nasm on `PATH`, boots them in QEMU and checks what they print.

mod header;
mod linker;
mod qemu;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use crate::scripted::{self, LINUX, program};
use crate::{newcomer, rustlib, tools};
use linker::Linker;

const LOADER_OUTPUT: &str = "\
stage 1: reading 3 sectors
stage 2: real mode
stage 2: protected mode
stage 2: the payload is whole
";

const KERNEL_OUTPUT: &str = "\
long mode, entered with the magic number 0x2badb002
exception 6 with error code 0x0
exception 13 with error code 0x1230
the vectors from 32 to 255 add up to 32144
";

pub fn run(_arguments: &mut lexopt::Parser) -> Result<()> {
    let folder = tools::work_folder("boot")?;
    let shell = tools::shell()?;
    newcomer::hide_nasm(&shell, &folder)?;

    for (example, expected) in [("boot-sector", "Hello from a boot sector!\r\n"), ("boot-loader", LOADER_OUTPUT)] {
        let image = folder.join(example).with_extension("img");
        cmd!(shell, "cargo run --quiet --package {example} -- {image}").quiet().run()?;
        qemu::boot(["-drive", &format!("format=raw,file={}", image.display())], expected).context(example)?;
        println!("{example} boots");
    }

    shell.set_var("CARGO_TARGET_DIR", scripted::target_folder()?);
    let boot_kernel = |target| qemu::boot(["-kernel", &program(target, "kernel")?.to_string_lossy()], KERNEL_OUTPUT);
    shell.change_dir(tools::workspace().join("examples/kernel"));
    for linker in Linker::ALL {
        linker.build(&shell, &program(LINUX, "kernel")?)?;
        boot_kernel(LINUX).context("kernel")?;
        println!("kernel boots, linked by {linker}");
    }
    build_with_own_core(&shell, "x86_64-unknown-none")?;
    boot_kernel("x86_64-unknown-none").context("kernel")?;
    println!("kernel boots, built for x86_64-unknown-none");

    header::check(&folder.join("header"))?;

    shell.change_dir(tools::workspace().join("examples/invoke"));
    build_with_own_core(&shell, "i686-unknown-linux-gnu").context("this needs Debian's gcc-multilib")?;
    let printed = shell.cmd(program("i686-unknown-linux-gnu", "invoke")?).read()?;
    ensure!(printed == "cdecl says 6 * 7 = 42", "invoke printed: {printed}");
    println!("invoke runs as a 32-bit program");
    Ok(())
}

/// Builds for a target whose standard library need not be installed, by compiling `core` for it.
fn build_with_own_core(shell: &Shell, target: &str) -> Result<()> {
    let build = cmd!(shell, "cargo build --quiet -Zbuild-std=core --target {target}").quiet();
    Ok(build.envs(rustlib::own_core_variables()?).run()?)
}
