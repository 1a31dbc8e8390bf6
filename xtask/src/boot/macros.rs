//! Runs the examples that are written with the macros: the kernel and the UEFI program.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use super::{BARE, qemu, sysroot};
use crate::tools;

const KERNEL_OUTPUT: &str = "\
boot: entered with the magic number 0x2badb002, now in the top 2 GiB
interrupts: exception 6 in ring 0, error code 0x0
interrupts: exception 13 in ring 0, error code 0x1230
interrupts: the vectors from 32 to 255 add up to 32144
tasks: the task is at 1
tasks: the kernel is at 10
tasks: the task is at 2
tasks: the kernel is at 20
tasks: the task is at 3
tasks: the kernel is at 30
smp: processor 0 starts processor 1
smp: processor 1 is in long mode, on a stack of its own
user: hello from ring 3
interrupts: exception 14 in ring 3, error code 0x5
user: exited with 42
";

const UEFI_OUTPUT: &str = "Hello from UEFI!\r\nThe firmware called back 3 times.\r\n";
const FIRMWARE: &str = "/usr/share/ovmf/OVMF.fd";

/// The settings that tell Cargo's profiles apart. Under its own name, `release` would compile rasm a second time.
struct Profile {
    name: &'static str,
    is_optimised: bool,
    lto: &'static str,
}

const DEV: Profile = Profile { name: "dev", is_optimised: false, lto: "false" };
const RELEASE: Profile = Profile { name: "release", is_optimised: true, lto: "false" };
const FAT_LTO: Profile = Profile { name: "release with fat LTO", is_optimised: true, lto: "fat" };

pub fn check(shell: &Shell, folder: &Path) -> Result<()> {
    for profile in [DEV, RELEASE, FAT_LTO] {
        let kernel = build(shell, "kernel", BARE, &profile, folder)?;
        qemu::boot(&["-smp", "2", "-kernel", &kernel.to_string_lossy()], KERNEL_OUTPUT).context("kernel")?;
        println!("kernel boots on two processors, in {}", profile.name);
    }

    ensure!(Path::new(FIRMWARE).is_file(), "this task needs {FIRMWARE}: install Debian's ovmf");
    for profile in [DEV, FAT_LTO] {
        let program = build(shell, "uefi", "x86_64-unknown-uefi", &profile, folder)?.with_extension("efi");
        qemu::run_on_firmware(FIRMWARE, &program, UEFI_OUTPUT).context("uefi")?;
        println!("uefi runs under OVMF, in {}", profile.name);
    }
    Ok(())
}

fn build(shell: &Shell, example: &str, target: &str, profile: &Profile, folder: &Path) -> Result<PathBuf> {
    let shell = shell.clone();
    shell.change_dir(tools::workspace().join("examples").join(example));
    sysroot::provide(&shell, target)?;
    shell.set_var("CARGO_TARGET_DIR", folder);
    shell.set_var("CARGO_PROFILE_DEV_LTO", profile.lto);
    if profile.is_optimised {
        shell.set_var("CARGO_PROFILE_DEV_OPT_LEVEL", "3");
        shell.set_var("CARGO_PROFILE_DEV_CODEGEN_UNITS", "16");
        for check in ["DEBUG_ASSERTIONS", "OVERFLOW_CHECKS"] {
            shell.set_var(format!("CARGO_PROFILE_DEV_{check}"), "false");
            shell.set_var(format!("CARGO_PROFILE_DEV_BUILD_OVERRIDE_{check}"), "true");
        }
    }
    // The example's own configuration names the target.
    cmd!(shell, "cargo rustc --quiet -- -Dwarnings").quiet().run()?;
    Ok(folder.join(target).join("debug").join(example))
}
