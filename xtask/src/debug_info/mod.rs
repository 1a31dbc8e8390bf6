//! Checks debug information with gdb and the LLVM tools.

pub fn run(_arguments: &mut lexopt::Parser) -> anyhow::Result<()> {
    anyhow::bail!("this task is not built yet")
}
