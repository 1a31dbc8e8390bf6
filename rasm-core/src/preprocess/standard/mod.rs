//! The standard macros and the packages.

mod builtin;
mod clock;
mod packages;

use std::time::SystemTime;

pub(super) use self::builtin::Builtin;
use self::clock::Moment;
pub(super) use self::packages::Package;
use super::directive::{Case, look_up};
use super::function::MacroFunction;
use super::table::{MultiMacro, SingleHeader, SingleKind};
use crate::context::Context;
use crate::lex::{Token, lex_at};
use crate::source::Pos;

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

/// The kinds of macro that `%clear` removes.
#[derive(Clone, Copy, Default)]
pub(super) struct MacroKinds {
    pub singles: bool,
    pub aliases: bool,
    pub multis: bool,
}

/// A macro that exists from the start.
pub(super) enum Predefined {
    Single(SingleHeader, Vec<Token>),
    Multi(MultiMacro),
}

impl Predefined {
    fn single(name: &str, case: Case, kind: SingleKind, body: &str, cx: &mut Context<'_>) -> Self {
        let header = SingleHeader { name: cx.names.intern(name.as_bytes()), case, kind, parameters: None };
        Predefined::Single(header, lex_at(body.as_bytes(), Pos(0), &mut cx.names))
    }
}

#[derive(Default)]
pub(super) struct StandardMacros {
    /// What `%clear` has removed, and so must not turn up later.
    cleared: MacroKinds,
    time: Option<SystemTime>,
}

impl StandardMacros {
    pub fn clear(&mut self, kinds: MacroKinds) {
        self.cleared.singles |= kinds.singles;
        self.cleared.aliases |= kinds.aliases;
        self.cleared.multis |= kinds.multis;
    }

    /// The standard macro that a lower-case name belongs to.
    pub fn predefined(&mut self, word: &[u8], cx: &mut Context<'_>) -> Option<Predefined> {
        match word {
            [b'%', name @ ..] if !self.cleared.singles => {
                let kind = SingleKind::Function(MacroFunction::named(name)?);
                let header =
                    SingleHeader { name: cx.names.intern(word), case: Case::Insensitive, kind, parameters: None };
                Some(Predefined::Single(header, Vec::new()))
            }
            [b'_', b'_', b'?', stem @ .., b'?', b'_', b'_'] if !self.cleared.singles => {
                let stem = String::from_utf8_lossy(stem).to_ascii_uppercase();
                let name = format!("__?{stem}?__");
                match self.single(&stem, cx) {
                    Some((kind, body)) => Some(Predefined::single(&name, Case::Sensitive, kind, &body, cx)),
                    // It stands for itself, so that `%ifdef` can tell that the operator exists.
                    None => is_operator(&stem)
                        .then(|| Predefined::single(&name, Case::Insensitive, SingleKind::Text, "%?", cx)),
                }
            }
            [b'_', b'_', stem @ .., b'_', b'_'] if !self.cleared.aliases => {
                let stem = String::from_utf8_lossy(stem).into_owned();
                let (stem, case) = match stem.to_ascii_uppercase() {
                    _ if is_operator(&stem) => (stem, Case::Insensitive),
                    upper if upper == "DEBUG_FORMAT" || self.single(&upper, cx).is_some() => (upper, Case::Sensitive),
                    _ => return None,
                };
                Some(Predefined::single(&format!("__{stem}__"), case, SingleKind::Alias, &format!("__?{stem}?__"), cx))
            }
            [b'a'..=b'z', b'a'..=b'z', ..] if !self.cleared.multis => {
                let (arity, builtin) = Builtin::named(word, cx.options.format)?;
                Some(Predefined::Multi(MultiMacro::builtin(cx.names.intern(word), arity, builtin)))
            }
            _ => None,
        }
    }

    /// The kind and the body of `__?STEM?__`.
    fn single(&mut self, stem: &str, cx: &Context<'_>) -> Option<(SingleKind, String)> {
        if let Some(computed) = look_up(COMPUTED, stem.as_bytes()) {
            return Some((SingleKind::Computed(computed), String::new()));
        }
        let body = match stem {
            "OUTPUT_FORMAT" => cx.options.format.name().into(),
            "DEBUG_FORMAT" => cx.options.debug_format()?.into(),
            _ => match look_up(FIXED, stem.as_bytes()) {
                Some(body) => body.into(),
                None => Moment::macro_body(stem, || *self.time.get_or_insert_with(|| cx.host.now()))?,
            },
        };
        Some((SingleKind::Text, body))
    }
}
