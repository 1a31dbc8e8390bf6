//! Line information for debuggers. Each writer makes ordinary sections with relocations, for a format to add.

pub(super) mod codeview;
pub(super) mod dwarf;

use std::collections::HashMap;
use std::path::Path;

use super::buffer::ByteBuffer;
use crate::format::Environment;
use crate::module::{Base, Module, Relocation, Section, SectionId, SectionKind};

pub(super) const PRODUCER: &str = concat!("rasm ", env!("CARGO_PKG_VERSION"));

/// The sections that a debugger can step through.
fn code_sections(module: &Module) -> impl Iterator<Item = (SectionId, &Section)> {
    let has_code =
        |section: &Section| section.kind == SectionKind::Code && section.size > 0 && !section.lines.is_empty();
    (0..).map(SectionId).zip(&module.sections).filter(move |(_, section)| has_code(section))
}

/// The directory that relative paths start from.
fn directory(environment: &dyn Environment) -> &Path {
    environment.options().debug_directory.as_deref().unwrap_or(Path::new("."))
}

fn bytes_of(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

/// Numbers source files from 0, in the order that they are met.
#[derive(Default)]
struct Files<'a> {
    paths: Vec<&'a Path>,
    numbers: HashMap<&'a [u8], u32>,
}

impl<'a> Files<'a> {
    fn number(&mut self, path: &'a Path) -> u32 {
        match self.paths.last() {
            Some(&last) if std::ptr::eq(last, path) => self.paths.len() as u32 - 1,
            _ => *self.numbers.entry(bytes_of(path)).or_insert_with(|| {
                self.paths.push(path);
                self.paths.len() as u32 - 1
            }),
        }
    }
}

/// A section of debug information, as it is being written.
struct DebugSection {
    data: ByteBuffer,
    relocations: Vec<Relocation>,
    blank: Relocation,
}

impl DebugSection {
    fn new(is_wide: bool, environment: &dyn Environment) -> Self {
        DebugSection {
            data: ByteBuffer::new(is_wide),
            relocations: Vec::new(),
            blank: super::generated_field(0, environment),
        }
    }

    /// Adds a field that the linker fills in with `offset` into `section`.
    fn refer(&mut self, section: SectionId, offset: i64, width: u8, wrt: Option<&'static str>) {
        let (field, target) = (self.data.len(), Some(Base::Section(section)));
        self.relocations.push(Relocation { offset: field, width, target, addend: offset, wrt, ..self.blank.clone() });
        self.data.zeros(width.into());
    }

    /// Adds what `write` writes, after its length in `width` bytes.
    fn counted(&mut self, width: usize, write: impl FnOnce(&mut Self)) {
        let field = self.data.len();
        let start = self.data.zeros(width).len();
        write(self);
        self.data.fill_in(field, &(self.data.len() - start).to_le_bytes()[..width]);
    }

    fn into_section(self, name: &str) -> Section {
        let empty = Section::new(name.as_bytes(), SectionKind::Constants, 1, self.blank.origin);
        Section { size: self.data.len(), bytes: self.data.bytes, relocations: self.relocations, ..empty }
    }
}
