//! Boots something in QEMU.

use std::process::{Command, Stdio};

use anyhow::{Result, ensure};

use crate::tools;

const MACHINE: &str = "-nic none -display none -no-reboot -debugcon stdio -device isa-debug-exit,iobase=0xf4,iosize=4";

/// QEMU's status after 0x10 is written to the exit port.
const SUCCESS: i32 = 33;

/// Checks that the guest in `medium` prints `expected` on the debug console and then reports success.
pub fn boot(medium: [&str; 2], expected: &str) -> Result<()> {
    let output = Command::new(tools::program("timeout", "coreutils")?)
        .arg("60")
        .arg(tools::program("qemu-system-x86_64", "Debian's qemu-system-x86")?)
        .args(MACHINE.split(' '))
        .args(medium)
        .stdin(Stdio::null())
        .stderr(Stdio::inherit())
        .output()?;
    let (status, printed) = (output.status, String::from_utf8_lossy(&output.stdout));
    ensure!(status.code() == Some(SUCCESS) && printed == expected, "QEMU ended with {status} and printed:\n{printed}");
    Ok(())
}
