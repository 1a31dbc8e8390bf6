//! What a format knows of each section, and the order in which the sections go into the file.

use std::collections::HashMap;
use std::ops::{Index, IndexMut};

use super::error::ObjectError;
use crate::diagnostic::Problem;
use crate::format::Environment;
use crate::format::error::show;
use crate::module::{Section, SectionId};

/// A format's `SectionDetails` of each of the module's sections.
pub(super) struct SectionTable<Details> {
    ids: HashMap<Vec<u8>, SectionId>,
    details: Vec<Details>,
    /// In the order that `section` directives first named them.
    named: Vec<SectionId>,
    /// The default section, until a directive names it. NASM puts it after all those that one did name.
    implicit: Option<SectionId>,
}

impl<Details> Default for SectionTable<Details> {
    fn default() -> Self {
        SectionTable { ids: HashMap::new(), details: Vec::new(), named: Vec::new(), implicit: None }
    }
}

impl<Details> SectionTable<Details> {
    pub fn find(&self, key: &[u8]) -> Option<SectionId> {
        self.ids.get(key).copied()
    }

    /// Adds a section to the table and to the module's `sections`.
    pub fn add(&mut self, key: &[u8], section: Section, details: Details, sections: &mut Vec<Section>) -> SectionId {
        let id = SectionId(sections.len() as u32);
        sections.push(section);
        self.details.push(details);
        self.ids.insert(key.into(), id);
        self.named.push(id);
        id
    }

    /// Notes that no directive asked for the section that was just added.
    pub fn make_last_implicit(&mut self) {
        self.implicit = self.named.pop();
    }

    pub fn is_implicit(&self, id: SectionId) -> bool {
        self.implicit == Some(id)
    }

    /// Notes that a directive names `id`. Tells whether it is the first to do so, of a section already in use.
    pub fn name_implicit(&mut self, id: SectionId) -> bool {
        let implicit = self.implicit.take_if(|implicit| *implicit == id);
        self.named.extend(implicit);
        implicit.is_some()
    }

    pub fn file_order(&self) -> FileOrder {
        FileOrder::new(self.named.iter().copied().chain(self.implicit).collect())
    }
}

impl<Details> Index<SectionId> for SectionTable<Details> {
    type Output = Details;

    fn index(&self, id: SectionId) -> &Details {
        &self.details[id.index()]
    }
}

impl<Details> IndexMut<SectionId> for SectionTable<Details> {
    fn index_mut(&mut self, id: SectionId) -> &mut Details {
        &mut self.details[id.index()]
    }
}

/// The sections from first to last.
pub(super) struct FileOrder {
    pub ids: Vec<SectionId>,
    numbers: Vec<u32>,
}

impl FileOrder {
    pub fn new(ids: Vec<SectionId>) -> Self {
        let mut numbers = vec![0; ids.len()];
        for (id, number) in ids.iter().zip(1..) {
            numbers[id.index()] = number;
        }
        FileOrder { ids, numbers }
    }

    /// What the file calls a section. Every format counts from 1.
    pub fn number(&self, id: SectionId) -> u32 {
        self.numbers[id.index()]
    }

    /// Reports the first section past the `most` that the format can number.
    pub fn check_count(&self, most: usize, sections: &[Section], environment: &mut dyn Environment) {
        if let Some(id) = self.ids.get(most) {
            environment.report(sections[id.index()].origin, Problem::error(ObjectError::TooManySections { most }));
        }
    }
}

/// Reports a section whose `end` does not fit a 32-bit field.
pub(super) fn check_narrow_end(section: &Section, end: u64, environment: &mut dyn Environment) {
    if end > u32::MAX.into() {
        environment.report(section.origin, Problem::error(ObjectError::SectionTooLarge { name: show(&section.name) }));
    }
}

/// Reports a file whose offsets do not fit 32-bit fields.
pub(super) fn check_narrow_file(size: u64, environment: &mut dyn Environment) {
    if size > u32::MAX.into() {
        environment.report(environment.origin(), Problem::error(ObjectError::FileTooLarge));
    }
}
