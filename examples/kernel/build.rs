//! Assembles the stubs with the offsets of `Frame`, and links the kernel to 1 MiB.

#[path = "src/frame.rs"]
mod frame;

/// The name and offset of each of these fields of `Frame`.
macro_rules! offsets {
    ($($field:ident),*) => { [$((stringify!($field), std::mem::offset_of!(frame::Frame, $field))),*] };
}

fn main() {
    let mut build = rasm_build::Build::new();
    build.files(["asm/multiboot.asm", "asm/boot.asm", "asm/interrupts.asm"]);
    for (field, offset) in offsets!(rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11, vector, rip) {
        build.define_value(&format!("frame.{field}"), offset);
    }

    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "none") {
        println!("cargo::rustc-link-arg=--no-pie");
    } else {
        build.file("asm/runtime.asm");
        for argument in ["-nostdlib", "-static", "-no-pie"] {
            println!("cargo::rustc-link-arg={argument}");
        }
    }
    build.compile("kernel");

    println!("cargo::rustc-link-arg=-T{}/link.ld", env!("CARGO_MANIFEST_DIR"));
    println!("cargo::rerun-if-changed=link.ld");
}
