//! Measures speed, memory and compile time beside NASM, yasm and dynasm.

pub fn run(_arguments: &mut lexopt::Parser) -> anyhow::Result<()> {
    anyhow::bail!("this task is not built yet")
}
