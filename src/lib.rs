//! NASM-dialect x86 assembly in Rust.
