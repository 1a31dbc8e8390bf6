//! The names and attributes of a `section` directive.

use object::macho::{
    S_ATTR_DEBUG, S_ATTR_LIVE_SUPPORT, S_ATTR_NO_DEAD_STRIP, S_ATTR_PURE_INSTRUCTIONS, S_ATTR_SOME_INSTRUCTIONS,
    S_ATTR_STRIP_STATIC_SYMS, S_REGULAR, S_ZEROFILL,
};

use super::error::MachoError;
use crate::diagnostic::{Problem, nearest};
use crate::format::error::{FormatError, power_of_two, show};
use crate::format::objects::error::ObjectError;
use crate::format::words::{split_attribute, split_before, words};
use crate::module::SectionKind;

pub(super) const NAME_SIZE: usize = 16;
pub(super) const CODE: u32 = S_ATTR_PURE_INSTRUCTIONS | S_ATTR_SOME_INSTRUCTIONS;
/// The flags that say what a section holds.
const CONTENTS: u32 = CODE | S_ZEROFILL;

/// The names that other formats use, with Mach-O's.
const FAMILIAR_NAMES: [(&str, &str); 8] = [
    (".text", "__TEXT,__text"),
    (".data", "__DATA,__data"),
    (".rodata", "__DATA,__const"),
    (".bss", "__DATA,__bss"),
    (".debug_abbrev", "__DWARF,__debug_abbrev"),
    (".debug_info", "__DWARF,__debug_info"),
    (".debug_line", "__DWARF,__debug_line"),
    (".debug_str", "__DWARF,__debug_str"),
];

#[derive(Clone, Copy)]
enum AttributeEffect {
    Holds(u32),
    Adds(u32),
}

const ATTRIBUTES: [(&str, AttributeEffect); 9] = [
    ("data", AttributeEffect::Holds(S_REGULAR)),
    ("code", AttributeEffect::Holds(CODE)),
    ("mixed", AttributeEffect::Holds(S_ATTR_SOME_INSTRUCTIONS)),
    ("bss", AttributeEffect::Holds(S_ZEROFILL)),
    ("zerofill", AttributeEffect::Holds(S_ZEROFILL)),
    ("no_dead_strip", AttributeEffect::Adds(S_ATTR_NO_DEAD_STRIP)),
    ("live_support", AttributeEffect::Adds(S_ATTR_LIVE_SUPPORT)),
    ("strip_static_syms", AttributeEffect::Adds(S_ATTR_STRIP_STATIC_SYMS)),
    ("debug", AttributeEffect::Adds(S_ATTR_DEBUG)),
];

/// The `segment,section` that the source means by `name`.
pub(super) fn full_name(name: &[u8]) -> Result<&[u8], Problem> {
    if !name.contains(&b',') {
        let familiar = FAMILIAR_NAMES.iter().find(|row| row.0.as_bytes() == name);
        return familiar.map(|row| row.1.as_bytes()).ok_or_else(|| {
            Problem::error(MachoError::UnknownSection { name: show(name) })
                .suggest(nearest(name, FAMILIAR_NAMES.iter().map(|row| row.0.as_bytes())))
                .help("use `.text`, `.data`, `.rodata` or `.bss`, or name the segment too, as in `__TEXT,__cstring`")
        });
    }
    let (segment, section) = split_name(name);
    match [segment, section].into_iter().find(|part| !(1..=NAME_SIZE).contains(&part.len())) {
        Some(part) => Err(Problem::error(MachoError::NameLength { name: show(part) })),
        None => Ok(name),
    }
}

/// The segment and the section.
pub(super) fn split_name(name: &[u8]) -> (&[u8], &[u8]) {
    let (segment, rest) = split_before(name, |byte| byte == b',');
    (segment, rest.get(1..).unwrap_or_default())
}

pub(super) fn section_kind(name: &[u8], flags: u32) -> SectionKind {
    match split_name(name) {
        _ if flags & S_ZEROFILL != 0 => SectionKind::Zeroed,
        _ if flags & CODE != 0 => SectionKind::Code,
        (b"__TEXT" | b"__DWARF", _) | (_, b"__const") => SectionKind::Constants,
        _ => SectionKind::Variables,
    }
}

/// What one `section` directive asks for.
#[derive(Default)]
pub(super) struct SectionRequest {
    contents: Option<u32>,
    pub flags: u32,
    pub alignment: u64,
}

impl SectionRequest {
    pub fn parse(text: &[u8]) -> Result<Self, Problem> {
        let mut request = SectionRequest { alignment: 1, ..SectionRequest::default() };
        for word in words(text) {
            let (name, value) = split_attribute(word);
            match (ATTRIBUTES.iter().find(|known| known.0 == name), value) {
                (Some(&(_, AttributeEffect::Holds(contents))), None) => request.contents = Some(contents),
                (Some(&(_, AttributeEffect::Adds(flag))), None) => request.flags |= flag,
                (_, Some(value)) if name == "align" => request.alignment = request.alignment.max(alignment(value)?),
                _ => {
                    let suggestion = nearest(word, ATTRIBUTES.iter().map(|known| known.0.as_bytes()));
                    return Err(Problem::error(FormatError::UnknownAttribute { word: show(word) }).suggest(suggestion));
                }
            }
        }
        Ok(request)
    }

    /// The flags of a section that this directive is the first to name.
    pub fn first_flags(&self, name: &[u8]) -> u32 {
        self.flags
            | match split_name(name) {
                (b"__DWARF", _) => self.contents.unwrap_or(S_REGULAR) | S_ATTR_DEBUG,
                (_, b"__text") => self.contents.unwrap_or(CODE),
                (_, b"__bss") => self.contents.unwrap_or(S_ZEROFILL),
                _ => self.contents.unwrap_or(S_REGULAR),
            }
    }

    pub fn agrees_with(&self, flags: u32) -> bool {
        self.contents.is_none_or(|contents| contents == flags & CONTENTS)
    }
}

/// The number is spelled as in C, not as in the rest of the source.
fn alignment(text: &[u8]) -> Result<u64, Problem> {
    let spelling = show(text).to_ascii_lowercase();
    let value = match spelling.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16),
        None => u64::from_str_radix(&spelling, if spelling.starts_with('0') { 8 } else { 10 }),
    };
    power_of_two(value.map_err(|_| Problem::error(ObjectError::NotAnAlignment { text: show(text) }))?.max(1))
}
