//! Links and runs objects of each format.

pub fn run(_arguments: &mut lexopt::Parser) -> anyhow::Result<()> {
    anyhow::bail!("this task is not built yet")
}
