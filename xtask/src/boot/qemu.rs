//! Boots something in QEMU.

use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};

use anyhow::{Result, ensure};

use crate::tools;

const MACHINE: [&str; 5] = ["-nic", "none", "-display", "none", "-no-reboot"];
const DEBUG_PORTS: [&str; 4] = ["-debugcon", "stdio", "-device", "isa-debug-exit,iobase=0xf4,iosize=4"];

/// QEMU's status after 0x10 is written to the exit port.
const SUCCESS: i32 = 33;

/// Checks that `guest` prints `expected` on the debug console and then reports success.
pub fn boot(guest: &[&str], expected: &str) -> Result<()> {
    let (status, printed) = run(&[&DEBUG_PORTS, guest].concat())?;
    ensure!(status.code() == Some(SUCCESS) && printed == expected, "QEMU ended with {status} and printed:\n{printed}");
    Ok(())
}

/// Checks that a UEFI program prints `expected`, among the firmware's own output, and then turns the machine off.
pub fn run_on_firmware(firmware: &str, program: &Path, expected: &str) -> Result<()> {
    let (status, printed) = run(&["-serial", "stdio", "-bios", firmware, "-kernel", &program.to_string_lossy()])?;
    ensure!(status.success() && printed.contains(expected), "QEMU ended with {status} and printed:\n{printed:?}");
    Ok(())
}

fn run(arguments: &[&str]) -> Result<(ExitStatus, String)> {
    let output = Command::new(tools::program("timeout", "coreutils")?)
        .arg("60")
        .arg(tools::program("qemu-system-x86_64", "Debian's qemu-system-x86")?)
        .args(MACHINE)
        .args(arguments)
        .stdin(Stdio::null())
        .stderr(Stdio::inherit())
        .output()?;
    Ok((output.status, String::from_utf8_lossy(&output.stdout).into_owned()))
}
