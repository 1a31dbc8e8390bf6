//! Assembles and links the SIMD function, on the targets that can run it.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "x86_64") {
        rasm_build::compile("dot.asm");
    }
}
