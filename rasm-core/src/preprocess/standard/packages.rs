//! What `%use` can name. A package has a text, which defines `__?USE_NAME?__`, and may have built-in macros. The older
//! spelling `__USE_NAME__` is not defined, since NASM 2.16.03 lacks it.

use super::builtin::{Builtin, BuiltinRow, OF_MASM, OF_SMARTALIGN};
use crate::preprocess::table::Arity;

const PACKAGES: &[(&str, &str, &[BuiltinRow])] = &[
    ("altreg", include_str!("altreg.mac"), &[]),
    ("fp", include_str!("fp.mac"), &[]),
    ("ifunc", include_str!("ifunc.mac"), &[]),
    ("masm", include_str!("masm.mac"), OF_MASM),
    ("smartalign", include_str!("smartalign.mac"), OF_SMARTALIGN),
    ("vtern", include_str!("vtern.mac"), &[]),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::preprocess) struct Package(usize);

impl Package {
    pub fn named(name: &[u8]) -> Option<Package> {
        PACKAGES.iter().position(|row| row.0.as_bytes().eq_ignore_ascii_case(name)).map(Package)
    }

    pub fn list() -> String {
        PACKAGES.iter().map(|row| row.0).collect::<Vec<_>>().join(", ")
    }

    pub fn text(self) -> &'static str {
        PACKAGES[self.0].1
    }

    /// Each takes the place of the standard macro of the same name.
    pub fn builtins(self) -> impl Iterator<Item = (&'static str, Arity, Builtin)> {
        PACKAGES[self.0].2.iter().map(|&(name, parameters, builtin)| (name, Arity::from_digits(parameters), builtin))
    }
}
