//! The standard macros and the packages. A standard macro is only defined once its name turns up.

mod builtin;
mod clock;

use std::time::SystemTime;

pub(super) use self::builtin::{Builtin, Structure};
use self::clock::Moment;
use super::buffer::Tokens;
use super::directive::{Case, look_up};
use super::settings::Sorts;
use super::single::{Function, Meaning};
use super::{Outcome, Run};
use crate::lex::{Kind, Name, Token};
use crate::source::Pos;

/// Each defines `__?USE_NAME?__`. The older spelling `__USE_NAME__` is not defined, since NASM 2.16.03 lacks it.
const PACKAGES: &[(&str, &str)] = &[
    ("altreg", include_str!("altreg.mac")),
    ("fp", include_str!("fp.mac")),
    ("ifunc", include_str!("ifunc.mac")),
    ("masm", include_str!("masm.mac")),
    ("smartalign", include_str!("smartalign.mac")),
    ("vtern", include_str!("vtern.mac")),
];

/// The macros `__?NAME?__` whose bodies never change by themselves.
const FIXED: &[(&str, &str)] = &[
    ("FLOAT", "__?FLOAT_DAZ?__,__?FLOAT_ROUND?__"),
    ("FLOAT_DAZ", "nodaz"),
    ("FLOAT_ROUND", "near"),
    ("NASM_MAJOR", "2"),
    ("NASM_MINOR", "16"),
    ("NASM_PATCHLEVEL", "0"),
    ("NASM_SUBMINOR", "3"),
    ("NASM_VER", "\"2.16.03\""),
    ("NASM_VERSION_ID", "002100300h"),
    ("SECT", "[section .text]"),
];

const COMPUTED: &[(&str, Computed)] = &[
    ("BITS", Computed::Bits),
    ("FILE", Computed::File),
    ("LINE", Computed::Line),
    ("PASS", Computed::Pass),
    ("PTR", Computed::Pointer),
];

/// The assembler's operators `__?name?__` that also have the old spelling `__name__`, in any case.
const OPERATORS: &str = "float8 float16 float32 float64 float80m float80e float128l float128h infinity nan qnan snan \
    utf16 utf16le utf16be utf32 utf32le utf32be ilog2e ilog2w ilog2f ilog2c";

fn is_operator(stem: &str) -> bool {
    OPERATORS.split(' ').any(|operator| operator.eq_ignore_ascii_case(stem))
}

/// A macro whose body depends on where it is used.
#[derive(Clone, Copy)]
pub(super) enum Computed {
    Bits,
    File,
    Line,
    Pass,
    Pointer,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Package(usize);

pub(super) fn package(name: &[u8]) -> Option<Package> {
    PACKAGES.iter().position(|row| row.0.as_bytes().eq_ignore_ascii_case(name)).map(Package)
}

pub(super) fn list_packages() -> String {
    format!("the packages are {}", PACKAGES.iter().map(|row| row.0).collect::<Vec<_>>().join(", "))
}

#[derive(Default)]
pub(super) struct Standard {
    used: Vec<Package>,
    /// What `%clear` has removed, and so must not turn up later.
    cleared: Sorts,
    time: Option<SystemTime>,
    alignment: builtin::Alignment,
}

impl Standard {
    pub fn is_using(&self, package: Package) -> bool {
        self.used.contains(&package)
    }

    /// The package's text, unless it has been read before.
    pub fn begin_using(&mut self, package: Package) -> Option<&'static str> {
        (!self.is_using(package)).then(|| {
            self.used.push(package);
            PACKAGES[package.0].1
        })
    }

    pub fn clear(&mut self, sorts: Sorts) {
        self.cleared.singles |= sorts.singles;
        self.cleared.aliases |= sorts.aliases;
        self.cleared.multis |= sorts.multis;
    }
}

impl Run<'_, '_> {
    /// Defines whatever standard macro a lower-case name belongs to.
    pub(super) fn define_standard(&mut self, folded: Name) {
        let cleared = self.pp.standard.cleared;
        match self.cx.names.text(folded) {
            [b'%', name @ ..] => {
                if let Some(function) = Function::named(name).filter(|_| !cleared.singles) {
                    self.add_single(folded, Case::Insensitive, Meaning::Function(function));
                }
            }
            [b'_', b'_', b'?', stem @ .., b'?', b'_', b'_'] if !cleared.singles => {
                let stem = String::from_utf8_lossy(stem).to_ascii_uppercase();
                if let Some((meaning, body)) = self.standard_single(&stem) {
                    self.add_standard(&format!("__?{stem}?__"), Case::Sensitive, meaning, &body);
                } else if is_operator(&stem) {
                    // It stands for itself, so that `%ifdef` can tell that the operator exists.
                    self.add_standard(&format!("__?{stem}?__"), Case::Insensitive, Meaning::Body, "%?");
                }
            }
            [b'_', b'_', stem @ .., b'_', b'_'] if !cleared.aliases => {
                let stem = String::from_utf8_lossy(stem).into_owned();
                let upper = stem.to_ascii_uppercase();
                if is_operator(&stem) {
                    self.add_standard(
                        &format!("__{stem}__"),
                        Case::Insensitive,
                        Meaning::Alias,
                        &format!("__?{stem}?__"),
                    );
                } else if upper == "DEBUG_FORMAT" || self.standard_single(&upper).is_some() {
                    self.add_standard(
                        &format!("__{upper}__"),
                        Case::Sensitive,
                        Meaning::Alias,
                        &format!("__?{upper}?__"),
                    );
                }
            }
            name => {
                if let Some((parameters, builtin)) = Builtin::named(name, self.cx.options.format)
                    && !cleared.multis
                {
                    self.add_builtin(folded, parameters, builtin);
                }
            }
        }
    }

    /// The meaning and the body of `__?STEM?__`.
    fn standard_single(&mut self, stem: &str) -> Option<(Meaning, String)> {
        if let Some(computed) = look_up(COMPUTED, stem.as_bytes()) {
            return Some((Meaning::Computed(computed), String::new()));
        }
        let options = self.cx.options;
        let body = match stem {
            "OUTPUT_FORMAT" => options.format.name().into(),
            "DEBUG_FORMAT" => options.format.debug_format().filter(|_| options.debug_info)?.into(),
            _ => match look_up(FIXED, stem.as_bytes()) {
                Some(body) => body.into(),
                None => Moment::macro_body(stem, || *self.pp.standard.time.get_or_insert_with(|| self.cx.host.now()))?,
            },
        };
        Some((Meaning::Body, body))
    }

    fn add_standard(&mut self, name: &str, case: Case, meaning: Meaning, body: &str) {
        let mut tokens = Tokens::default();
        self.push_lexed(body.as_bytes(), self.pp.start, &mut tokens);
        let name = self.cx.names.intern(name.as_bytes());
        let index = self.add_single(name, case, meaning);
        self.set_body(index, tokens.all(), false);
    }

    fn add_builtin(&mut self, name: Name, parameters: &str, builtin: Builtin) {
        let (mut line, pos) = (Tokens::default(), self.pp.start);
        self.push_lexed(parameters.as_bytes(), pos, &mut line);
        match self.signature_of(Token { kind: Kind::Identifier, spaced: false, name, pos }, line.all()) {
            Ok(signature) => self.add_builtin_multi(signature, builtin),
            Err(problem) => self.report(problem),
        }
    }

    /// Defines the multi-line macros of a package, in place of the standard ones of the same names.
    pub(super) fn add_builtins_of(&mut self, package: Package) -> Outcome {
        for &(name, parameters, builtin) in Builtin::of_package(PACKAGES[package.0].0) {
            let token = self.token(Kind::Identifier, name.as_bytes(), self.pp.start);
            if let Some((replaced, _)) = Builtin::named(name.as_bytes(), self.cx.options.format) {
                let mut operands = Tokens::default();
                operands.push(token);
                operands.space = true;
                self.push_lexed(replaced.as_bytes(), token.pos, &mut operands);
                self.undefine_multi(operands.all(), Case::Insensitive)?;
            }
            self.add_builtin(token.name, parameters, builtin);
        }
        Ok(())
    }

    /// The processor's mode in bits.
    pub(super) fn mode(&self) -> u64 {
        self.pp.text_mode.unwrap_or_else(|| self.program.bits() as u64)
    }

    pub(super) fn compute(&mut self, computed: Computed, pos: Pos) -> Outcome<Token> {
        let number = match computed {
            Computed::Bits => self.mode(),
            Computed::Pass => self.program.pass() as u64,
            Computed::Pointer => {
                let size = [&b"word"[..], b"dword", b"qword"][self.mode() as usize / 32];
                return Ok(self.token(Kind::Identifier, size, pos));
            }
            Computed::Line | Computed::File => {
                let origin = self.origin();
                let (path, line) = self.cx.sources.line_of(origin);
                if let Computed::File = computed {
                    return self.string(path.as_os_str().as_encoded_bytes(), pos);
                }
                line.into()
            }
        };
        Ok(self.number(number, pos))
    }
}
