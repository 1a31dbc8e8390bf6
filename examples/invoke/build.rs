//! Assembles and links the program's `main`.

fn main() {
    rasm_build::compile("main.asm");
    // The code holds absolute addresses.
    println!("cargo::rustc-link-arg=-no-pie");
}
