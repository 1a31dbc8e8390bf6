//! Assembles the sector into a flat binary.

fn main() {
    rasm_build::Build::new().file("sector.asm").flat("sector");
}
