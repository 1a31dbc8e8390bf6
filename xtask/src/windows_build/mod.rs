//! Runs a Windows program built through rasm-build under Wine.

pub fn run(_arguments: &mut lexopt::Parser) -> anyhow::Result<()> {
    anyhow::bail!("this task is not built yet")
}
