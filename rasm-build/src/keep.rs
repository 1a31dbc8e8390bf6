//! Has the linker keep the objects that nothing refers to.
//!
//! Linking a library whole does that, but a program can be given one library twice: a crate's unit tests have it, and
//! so has the copy of the crate that a dev-dependency uses. Each symbol would then be defined twice.
//!
//! An ELF object is made a COMDAT group, of which the linker drops the second. The other formats have no such group
//! for a whole object. There the library is linked on demand, and a second one is linked whole. That one defines no
//! symbol: it has the objects without any, and a table with the address of one symbol from each of the others.

use std::env;

use rasm_core::{FileSystem, Options, Style, assemble};

use crate::archive::Member;
use crate::error::{Cause, Error};
use crate::paths::digest;

/// The name of a library that goes with the library `name`. No other package has one of that name.
pub(crate) fn companion(name: &str, purpose: &str) -> String {
    let package = ["CARGO_PKG_NAME", "CARGO_PKG_VERSION"].map(env::var_os);
    format!("{name}-{purpose}-{:016x}", digest(package))
}

/// Whether [`table`] can refer to a symbol. A prefix from the command line can make any name.
pub(crate) fn can_name(symbol: &[u8]) -> bool {
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || b"_?@".contains(byte);
    symbol.first().is_some_and(is_letter)
        && symbol.iter().all(|byte| is_letter(byte) || byte.is_ascii_digit() || b"$#~.".contains(byte))
}

/// An object that refers to each of `symbols`.
pub(crate) fn table(symbols: &[Vec<u8>], options: &Options) -> Result<Member, Error> {
    let data: &[u8] = if matches!(options.format().name(), "win64" | "macho64") { b"dq" } else { b"dd" };
    let mut source = b"section .data align=8\n".to_vec();
    for symbol in symbols {
        source.extend([b"[extern $", &symbol[..], b"]\n", data, b" $", symbol, b"\n"].concat());
    }
    let assembly = assemble("kept.asm", source, options, &FileSystem);
    let contents = assembly.output().ok_or_else(|| {
        Cause::Source(assembly.diagnostics().iter().map(|diagnostic| diagnostic.render(Style::Plain)).collect())
    })?;
    Ok(Member { name: "kept.o".into(), contents: contents.into(), symbols: Vec::new() })
}
