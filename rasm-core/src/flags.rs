//! The parser of NASM's command-line flags.
