//! Assembles the second stage, and then the first, which is told its size.

use rasm_build::Build;

fn main() -> std::io::Result<()> {
    let stage2 = Build::new().file("asm/stage2.asm").flat("stage2");
    let sectors = stage2.metadata()?.len().div_ceil(512);
    Build::new().file("asm/stage1.asm").define_value("STAGE2_SECTORS", sectors).flat("stage1");
    Ok(())
}
