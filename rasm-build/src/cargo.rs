//! The conversation with Cargo: variables in, directives out.
//!
//! Directives have one colon, because Cargo refuses `cargo::` from a package whose `rust-version` is below 1.77.

use std::env;
use std::path::Path;

/// Prints directives, unless the build script has asked to do that itself.
#[derive(Clone, Copy)]
pub(crate) struct Cargo {
    pub metadata: bool,
}

/// Which objects of a library go into a program.
#[derive(Clone, Copy)]
pub(crate) enum Linking {
    Whole,
    OnDemand,
    /// On demand, and from the library's own file, which the linker is given after the crate.
    OnDemandAtTheEnd,
}

impl Cargo {
    /// Reads a variable that the user may set, and reruns the build script when it changes.
    pub fn variable(self, name: &str) -> Option<String> {
        self.watch_variable(name);
        env::var(name).ok().filter(|value| !value.is_empty())
    }

    pub fn watch_variable(self, name: &str) {
        self.print("rerun-if-env-changed", name);
    }

    pub fn watch_file(self, path: &Path) {
        self.print("rerun-if-changed", watchable(path));
    }

    pub fn search(self, directory: &Path) {
        self.print("rustc-link-search", &format!("native={}", directory.display()));
    }

    pub fn link(self, library: &str, linking: Linking) {
        let modifiers = match linking {
            Linking::Whole => ":+whole-archive",
            Linking::OnDemand => "",
            Linking::OnDemandAtTheEnd => ":-bundle",
        };
        self.print("rustc-link-lib", &format!("static{modifiers}={library}"));
    }

    fn print(self, key: &str, value: &str) {
        if self.metadata && fits_directive(value) {
            println!("cargo:{key}={value}");
        }
    }
}

/// Shows a warning. Each line gets its own directive, so that no text of a source is taken for one.
pub(crate) fn warn(text: &str) {
    for line in text.lines() {
        println!("cargo:warning={line}");
    }
}

/// Whether the profile asks for debug information.
pub(crate) fn wants_debug_info() -> bool {
    env::var("DEBUG").is_ok_and(|level| !matches!(&*level, "false" | "0" | "none"))
}

/// Cargo reads a line at a time, and trims it.
fn fits_directive(text: &str) -> bool {
    !text.is_empty() && !text.contains('\n') && text.trim_end() == text
}

/// The path itself, or else the nearest directory above it whose name a directive can hold.
fn watchable(path: &Path) -> &str {
    path.ancestors().filter_map(Path::to_str).find(|text| fits_directive(text)).unwrap_or(".")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_would_break_a_directive_is_watched_through_its_directory() {
        assert_eq!(watchable(Path::new("asm/a b.inc")), "asm/a b.inc");
        assert_eq!(watchable(Path::new("asm/a\ncargo:rustc-cfg=b")), "asm");
        assert_eq!(watchable(Path::new("trailing ")), ".");
    }
}
