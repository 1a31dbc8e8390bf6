//! Builds published crates through the stand-in for nasm-rs.

pub fn run(_arguments: &mut lexopt::Parser) -> anyhow::Result<()> {
    anyhow::bail!("this task is not built yet")
}
