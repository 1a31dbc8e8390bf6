//! What a section's name and its ELF-style attributes say about the protection of its pages.

use crate::format::words::{split_word, words};
use crate::module::{Section, SectionKind};

#[derive(Clone, Copy, Default)]
pub(super) struct AccessRequest {
    executable: Option<bool>,
    writable: Option<bool>,
}

impl AccessRequest {
    /// Splits a section's specification into these attributes, and the rest, which is that of a flat binary.
    pub fn take_from(specification: &[u8]) -> (AccessRequest, Vec<u8>) {
        let (name, attributes) = split_word(specification);
        let (mut access, mut rest) = (AccessRequest::default(), vec![name]);
        for word in words(attributes) {
            match &word.to_ascii_lowercase()[..] {
                b"exec" => access.executable = Some(true),
                b"noexec" => access.executable = Some(false),
                b"write" => access.writable = Some(true),
                b"nowrite" => access.writable = Some(false),
                b"alloc" | b"noalloc" => {}
                _ => rest.push(word),
            }
        }
        (access, rest.join(&b' '))
    }

    pub fn update(&mut self, later: AccessRequest) {
        self.executable = later.executable.or(self.executable);
        self.writable = later.writable.or(self.writable);
    }

    pub fn is_writable_code(self) -> bool {
        self.executable == Some(true) && self.writable == Some(true)
    }

    pub fn kind_of(self, section: &Section) -> SectionKind {
        let is_part_of = |family: &[u8]| matches!(section.name.strip_prefix(family), Some([] | [b'.' | b'$', ..]));
        match (self.executable, self.writable) {
            _ if section.kind == SectionKind::Zeroed => SectionKind::Zeroed,
            (Some(true), _) => SectionKind::Code,
            (_, Some(true)) => SectionKind::Variables,
            (None, _) if is_part_of(b".text") => SectionKind::Code,
            (_, Some(false)) => SectionKind::Constants,
            _ if is_part_of(b".text") || is_part_of(b".rodata") || is_part_of(b".rdata") => SectionKind::Constants,
            _ => SectionKind::Variables,
        }
    }
}
