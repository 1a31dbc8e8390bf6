fn main() {
    rasm_build::Build::new().file("from_file.asm").compile("frames");
}
