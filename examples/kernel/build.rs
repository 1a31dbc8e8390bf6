//! Links the kernel to the addresses in link.ld.

fn main() {
    println!("cargo::rustc-link-arg=--no-pie");
    println!("cargo::rustc-link-arg=-T{}/link.ld", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rerun-if-changed=link.ld");
}
