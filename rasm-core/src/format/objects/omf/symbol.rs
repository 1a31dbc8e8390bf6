//! What follows the colon in `extern e:wrt dgroup` and `common c 10:far 2:wrt data`.

use super::error::OmfError;
use crate::diagnostic::{Problem, WarningClass};
use crate::format::Environment;
use crate::format::error::show;
use crate::format::words::split_word;
use crate::module::{Place, Symbol, SymbolId};

/// How the linker is to make room for a common symbol.
#[derive(Clone, Copy)]
pub(super) enum Allocation {
    /// In the default data segment.
    Near {
        size: u64,
    },
    Far {
        count: u64,
        element_size: u64,
    },
}

fn parts(attributes: &[u8]) -> impl Iterator<Item = &[u8]> {
    attributes.split(|&byte| byte == b':').map(<[u8]>::trim_ascii).filter(|part| !part.is_empty())
}

fn after_keyword<'a>(part: &'a [u8], keyword: &str) -> Option<&'a [u8]> {
    let (word, rest) = split_word(part);
    word.eq_ignore_ascii_case(keyword.as_bytes()).then_some(rest)
}

/// The name of the segment or group that a symbol is taken to be an offset into.
pub(super) fn default_frame(attributes: &[u8]) -> Option<&[u8]> {
    parts(attributes).filter_map(|part| after_keyword(part, "wrt")).last()
}

/// Checks a symbol's attributes. `None`: the linker makes no room for it.
pub(super) fn allocation(
    id: SymbolId,
    symbol: &Symbol,
    environment: &mut dyn Environment,
) -> Result<Option<Allocation>, Problem> {
    let name = || show(&symbol.name);
    // Zero stands for near.
    let mut element_size = 1;
    for part in parts(symbol.attributes.as_ref().map_or(&[][..], |attributes| &attributes.text)) {
        let expression = match (symbol.place, after_keyword(part, "far"), after_keyword(part, "near")) {
            (Place::External | Place::Common(_), ..) if after_keyword(part, "wrt").is_some() => continue,
            (Place::Common(_), Some([]), _) => b"1",
            (Place::Common(_), _, Some([])) => b"0",
            (Place::Common(_), far, near) => far.or(near).unwrap_or(part),
            _ => return Err(Problem::error(OmfError::SymbolAttribute { name: name(), text: show(part) })),
        };
        element_size = environment.constant_for(id, expression)? as u64;
    }
    let Place::Common(size @ 1..) = symbol.place else { return Ok(None) };
    if size.max(element_size) > u32::MAX.into() {
        return Err(Problem::error(OmfError::CommonTooLarge { name: name() }));
    }
    let Some(count) = size.checked_div(element_size) else { return Ok(Some(Allocation::Near { size })) };
    if count * element_size != size {
        let cause = OmfError::Remainder { name: name(), size, element: element_size };
        environment.report(symbol.origin, Problem::warning(WarningClass::Suspect, cause));
    }
    Ok(Some(Allocation::Far { count, element_size }))
}
