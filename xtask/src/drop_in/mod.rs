//! Builds projects that run `nasm` themselves, with rasm under that name.

pub fn run(_arguments: &mut lexopt::Parser) -> anyhow::Result<()> {
    anyhow::bail!("this task is not built yet")
}
