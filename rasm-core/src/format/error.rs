//! The errors and warnings that more than one format gives.

use crate::diagnostic::{Problem, WarningClass, nearest};

causes! {
    pub(super) enum FormatError {
        NotPowerOfTwo { value: u64 } => "the alignment {value} is not a power of two",
        NamelessSection => "a section needs a name",
        UnknownAttribute { word: String } => "`{word}` is not a section attribute of this format",
        NoSymbolAttributes { name: String, text: String } =>
            "`{name}` is declared with `:{text}`, but this output format has no symbol attributes",
        FieldOverflow { value: String, bits: u8 } => "the value {value} does not fit this {bits}-bit field, and is cut",
    }
}

/// Source bytes for a message.
pub(super) fn show(text: &[u8]) -> String {
    String::from_utf8_lossy(text).into_owned()
}

/// A warning that has no class of its own.
pub(super) fn warning(cause: impl std::error::Error + 'static) -> Problem {
    Problem::warning(WarningClass::Other, cause)
}

/// The warning that a section attribute is ignored, with the nearest of those that exist.
pub(super) fn ignored_attribute<'a>(word: &[u8], known: impl IntoIterator<Item = &'a str>) -> Problem {
    warning(FormatError::UnknownAttribute { word: show(word) })
        .suggest(nearest(word, known.into_iter().map(str::as_bytes)))
}

pub(super) fn power_of_two(value: u64) -> Result<u64, Problem> {
    if value.is_power_of_two() { Ok(value) } else { Err(Problem::error(FormatError::NotPowerOfTwo { value })) }
}

/// Refuses the symbol attributes that other formats take, as in `global f:function`.
pub(super) fn refuse_symbol_attributes(symbols: &[crate::module::Symbol], environment: &mut dyn super::Environment) {
    for symbol in symbols {
        if let Some(attributes) = symbol.attributes.as_ref().filter(|found| !found.text.trim_ascii().is_empty()) {
            let cause = FormatError::NoSymbolAttributes { name: show(&symbol.name), text: show(&attributes.text) };
            environment.report(attributes.origin, Problem::error(cause));
        }
    }
}
