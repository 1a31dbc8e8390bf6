//! The parser of NASM's command-line flags, in all their spellings.
//!
//! Flags that change the result of assembling go into an [`Options`]. The others, which say where files go or how
//! messages look, come back as [`Request`]s for the caller to act on.

mod parser;
mod request;
#[cfg(test)]
mod tests;

use std::ffi::OsString;

pub use request::{FlagError, Request};

use crate::host::Host;
use crate::options::Options;

/// Applies `arguments` to `options`, and returns in order what they ask of the caller. `host` reads response files.
///
/// ```
/// use rasm_core::flags::{self, Request};
/// use rasm_core::{FileSystem, Format, Options};
///
/// let mut options = Options::new(Format::Bin);
/// let requests = flags::parse(["-DDEBUG", "-w+all", "-o", "boot.img"], &mut options, &FileSystem)?;
/// assert_eq!(requests, [Request::Output("boot.img".into())]);
/// # Ok::<(), flags::FlagError>(())
/// ```
pub fn parse(
    arguments: impl IntoIterator<Item = impl Into<OsString>>,
    options: &mut Options,
    host: &dyn Host,
) -> Result<Vec<Request>, FlagError> {
    parser::parse(arguments.into_iter().map(Into::into).collect(), options, host).map_err(FlagError)
}

/// For `rdisasm` alone: the value of a number in any of NASM's spellings, as ndisasm's flags take them.
///
/// ```
/// assert_eq!(["256", "0x100", "100h", "1oo"].map(rasm_core::flags::number), [Some(256), Some(256), Some(256), None]);
/// ```
#[doc(hidden)]
pub fn number(text: &str) -> Option<u64> {
    let has_digit = text.strip_prefix('$').unwrap_or(text).starts_with(|first: char| first.is_ascii_hexdigit());
    let integer = crate::lex::integer(text.as_bytes()).ok()?;
    (has_digit && !integer.overflowed).then_some(integer.value)
}
