//! Holds every instruction form against NASM and iced-x86.

pub fn run(_arguments: &mut lexopt::Parser) -> anyhow::Result<()> {
    anyhow::bail!("this task is not built yet")
}
