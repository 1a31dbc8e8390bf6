fn main() {
    let mut build = rasm_build::Build::new();
    build.files(["multiboot.asm", "boot.asm"]);
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "none") {
        println!("cargo::rustc-link-arg=--no-pie");
    } else {
        build.file("runtime.asm");
        for argument in ["-nostdlib", "-static", "-no-pie"] {
            println!("cargo::rustc-link-arg={argument}");
        }
    }
    build.compile("kernel");
    println!("cargo::rustc-link-arg=-T{}/link.ld", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rerun-if-changed=link.ld");
}
