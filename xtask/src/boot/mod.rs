//! Boots the example boot sector, boot loader and kernel in QEMU.

pub fn run(_arguments: &mut lexopt::Parser) -> anyhow::Result<()> {
    anyhow::bail!("this task is not built yet")
}
