//! Assembles NASM-dialect files from a build script.
