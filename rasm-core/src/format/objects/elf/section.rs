//! The attributes of a `section` directive, and the defaults of the well-known names.

use object::elf::{
    SHF_ALLOC, SHF_EXECINSTR, SHF_MERGE, SHF_STRINGS, SHF_TLS, SHF_WRITE, SHT_FINI_ARRAY, SHT_INIT_ARRAY, SHT_NOBITS,
    SHT_NOTE, SHT_PREINIT_ARRAY, SHT_PROGBITS,
};

use super::error::ElfError;
use super::{Abi, leading_number};
use crate::diagnostic::{Problem, WarningClass};
use crate::format::Environment;
use crate::format::error::{ignored_attribute, power_of_two, show};
use crate::format::words::{split_before, split_word};
use crate::module::SectionKind;

/// The parts of a section's header that the module does not hold.
#[derive(Clone, Copy, Debug)]
pub(super) struct Header {
    pub kind: u32,
    pub flags: u32,
    pub entry_size: u64,
}

impl Header {
    pub fn section_kind(self) -> SectionKind {
        match self.flags {
            _ if self.kind == SHT_NOBITS => SectionKind::Zeroed,
            flags if flags & SHF_EXECINSTR != 0 => SectionKind::Code,
            flags if flags & SHF_WRITE != 0 => SectionKind::Variables,
            _ => SectionKind::Constants,
        }
    }
}

#[derive(Clone, Copy)]
enum AttributeEffect {
    Set(u32),
    Clear(u32),
    Kind(u32),
    /// The size of an entry, or `None` for a pointer's.
    Entry(Option<u64>),
    Align,
}

const ATTRIBUTES: &[(&str, AttributeEffect)] = &[
    ("alloc", AttributeEffect::Set(SHF_ALLOC)),
    ("noalloc", AttributeEffect::Clear(SHF_ALLOC)),
    ("exec", AttributeEffect::Set(SHF_EXECINSTR)),
    ("noexec", AttributeEffect::Clear(SHF_EXECINSTR)),
    ("write", AttributeEffect::Set(SHF_WRITE)),
    ("nowrite", AttributeEffect::Clear(SHF_WRITE)),
    ("readonly", AttributeEffect::Clear(SHF_WRITE)),
    ("tls", AttributeEffect::Set(SHF_TLS)),
    ("notls", AttributeEffect::Clear(SHF_TLS)),
    ("merge", AttributeEffect::Set(SHF_MERGE)),
    ("nomerge", AttributeEffect::Clear(SHF_MERGE)),
    ("strings", AttributeEffect::Set(SHF_STRINGS)),
    ("nostrings", AttributeEffect::Clear(SHF_STRINGS)),
    ("progbits", AttributeEffect::Kind(SHT_PROGBITS)),
    ("nobits", AttributeEffect::Kind(SHT_NOBITS)),
    ("note", AttributeEffect::Kind(SHT_NOTE)),
    ("preinit_array", AttributeEffect::Kind(SHT_PREINIT_ARRAY)),
    ("init_array", AttributeEffect::Kind(SHT_INIT_ARRAY)),
    ("fini_array", AttributeEffect::Kind(SHT_FINI_ARRAY)),
    ("byte", AttributeEffect::Entry(Some(1))),
    ("word", AttributeEffect::Entry(Some(2))),
    ("dword", AttributeEffect::Entry(Some(4))),
    ("qword", AttributeEffect::Entry(Some(8))),
    ("tword", AttributeEffect::Entry(Some(10))),
    ("oword", AttributeEffect::Entry(Some(16))),
    ("yword", AttributeEffect::Entry(Some(32))),
    ("zword", AttributeEffect::Entry(Some(64))),
    ("pointer", AttributeEffect::Entry(None)),
    ("align", AttributeEffect::Align),
];

/// The header and alignment of a section that has no attributes.
fn defaults(name: &[u8], abi: Abi) -> (Header, u64) {
    let array = |kind| (Header { kind, flags: SHF_ALLOC, entry_size: abi.pointer_size() }, abi.pointer_size());
    let (kind, flags, alignment) = match name {
        b".text" => (SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, 16),
        b".rodata" | b".lrodata" => (SHT_PROGBITS, SHF_ALLOC, 4),
        b".data" | b".ldata" => (SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, 4),
        b".bss" | b".lbss" => (SHT_NOBITS, SHF_ALLOC | SHF_WRITE, 4),
        b".tdata" => (SHT_PROGBITS, SHF_ALLOC | SHF_WRITE | SHF_TLS, 4),
        b".tbss" => (SHT_NOBITS, SHF_ALLOC | SHF_WRITE | SHF_TLS, 4),
        b".comment" => (SHT_PROGBITS, 0, 1),
        b".note" => (SHT_NOTE, 0, 4),
        b".preinit_array" => return array(SHT_PREINIT_ARRAY),
        b".init_array" => return array(SHT_INIT_ARRAY),
        b".fini_array" => return array(SHT_FINI_ARRAY),
        _ => (SHT_PROGBITS, SHF_ALLOC, 1),
    };
    (Header { kind, flags, entry_size: 0 }, alignment)
}

/// What one `section` directive asks for.
#[derive(Default)]
pub(super) struct SectionRequest {
    kind: Option<u32>,
    /// The flags that it speaks of, and which of those it sets.
    mask: u32,
    flags: u32,
    entry_size: Option<u64>,
    alignment: Option<u64>,
}

impl SectionRequest {
    pub fn parse(
        section: &[u8],
        mut text: &[u8],
        abi: Abi,
        environment: &mut dyn Environment,
    ) -> Result<Self, Problem> {
        let mut request = SectionRequest::default();
        if text.is_empty() {
            return Ok(request);
        }
        let mut entry_alignment = None;
        while !text.is_empty() {
            let (word, value);
            (word, value, text) = split_assignment(text);
            let (name, multiplier) = split_before(word, |byte| byte == b'*');
            let known = ATTRIBUTES.iter().find(|known| known.0.as_bytes().eq_ignore_ascii_case(name));
            match (known.map(|known| known.1), multiplier) {
                (Some(AttributeEffect::Entry(size)), _) => {
                    let size = size.unwrap_or(abi.pointer_size());
                    let count = multiplier.get(1..).map_or(1, |count| lenient_number(count, environment));
                    request.entry_size = Some(size.saturating_mul(count)).filter(|&size| size > 0);
                    entry_alignment = Some(1 << size.trailing_zeros());
                }
                (Some(AttributeEffect::Set(flag)), []) => {
                    (request.mask, request.flags) = (request.mask | flag, request.flags | flag)
                }
                (Some(AttributeEffect::Clear(flag)), []) => {
                    (request.mask, request.flags) = (request.mask | flag, request.flags & !flag);
                }
                (Some(AttributeEffect::Kind(kind)), []) => request.kind = Some(kind),
                (Some(AttributeEffect::Align), []) => {
                    let value = value.ok_or(Problem::error(ElfError::MissingAlignment))?;
                    let alignment = Some(lenient_number(value, environment)).filter(|&alignment| alignment > 0);
                    request.alignment = request.alignment.max(alignment.map(power_of_two).transpose()?);
                }
                _ => {
                    let problem = ignored_attribute(word, ATTRIBUTES.iter().map(|known| known.0));
                    environment.report(environment.origin(), problem);
                }
            }
        }
        request.complete(section, entry_alignment, abi)
    }

    /// Fills in what follows from the attributes as a whole.
    fn complete(mut self, section: &[u8], mut entry_alignment: Option<u64>, abi: Abi) -> Result<Self, Problem> {
        if matches!(self.kind, Some(SHT_PREINIT_ARRAY | SHT_INIT_ARRAY | SHT_FINI_ARRAY)) {
            self.entry_size.get_or_insert(abi.pointer_size());
            entry_alignment.get_or_insert(abi.pointer_size());
        }
        if self.flags & SHF_MERGE != 0 && self.first_declaration(section, abi).0.entry_size == 0 {
            if self.flags & SHF_STRINGS == 0 {
                return Err(Problem::error(ElfError::MergeWithoutSize));
            }
            self.entry_size = Some(1);
        }
        // Any attribute at all drops the alignment of a well-known name: `section .text write` is aligned to 1.
        self.alignment = self.alignment.or(entry_alignment).or(Some(1));
        Ok(self)
    }

    /// The header and alignment of a section that this directive is the first to name.
    pub fn first_declaration(&self, name: &[u8], abi: Abi) -> (Header, u64) {
        let (default, alignment) = defaults(name, abi);
        let header = Header {
            kind: self.kind.unwrap_or(default.kind),
            flags: default.flags & !self.mask | self.flags,
            entry_size: self.entry_size.unwrap_or(default.entry_size),
        };
        (header, self.alignment.unwrap_or(alignment))
    }

    /// Applies what a later directive may still change. Tells whether the rest agrees with the section.
    pub fn redeclare(&self, header: &mut Header, alignment: &mut u64) -> bool {
        *alignment = self.alignment.unwrap_or(1).max(*alignment);
        if header.entry_size == 0 {
            header.entry_size = self.entry_size.unwrap_or(0);
        }
        self.kind.is_none_or(|kind| kind == header.kind)
            && self.entry_size.is_none_or(|size| size == header.entry_size)
            && header.flags & self.mask == self.flags
    }
}

/// Splits off `name` or `name = value`, with or without the spaces.
fn split_assignment(text: &[u8]) -> (&[u8], Option<&[u8]>, &[u8]) {
    let (name, rest) = split_before(text, |byte| byte == b'=' || byte.is_ascii_whitespace());
    match rest.strip_prefix(b"=").map(split_word) {
        Some((value, rest)) => (name, Some(value), rest),
        None => (name, None, rest),
    }
}

/// NASM reads the number that `text` starts with, or 0, and says nothing of the rest: `align=1<<4` is 1.
fn lenient_number(text: &[u8], environment: &mut dyn Environment) -> u64 {
    let (value, rest) = leading_number(text, environment).unwrap_or((0, text));
    if !rest.is_empty() {
        let problem = Problem::warning(WarningClass::Suspect, ElfError::PartlyRead { text: show(text), value });
        environment.report(environment.origin(), problem.help("`%eval(…)` turns an expression into a number"));
    }
    value
}
