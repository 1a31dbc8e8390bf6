//! Builds with the oldest supported Rust, each feature alone, and for Windows.

pub fn run(_arguments: &mut lexopt::Parser) -> anyhow::Result<()> {
    anyhow::bail!("this task is not built yet")
}
