//! The position of a sweep in each section.

use crate::expr::{Location, Meaning, Number};
use crate::module::{Base, SectionId};

pub(crate) struct Cursor {
    pub here: Location,
    /// `None` under `absolute`.
    pub section: Option<SectionId>,
    /// Where each section that the sweep has left goes on.
    resume_offsets: Vec<Number>,
}

impl Cursor {
    /// Stands for the default section until something goes into it. NASM leaves an unused one out of its objects.
    pub const UNPLACED: SectionId = SectionId(u32::MAX);

    pub fn new() -> Self {
        let here = Location { base: Some(Base::Section(Self::UNPLACED)), offset: 0, late: None };
        Cursor { here, section: Some(Self::UNPLACED), resume_offsets: Vec::new() }
    }

    pub(super) fn enter_section(&mut self, id: SectionId) {
        self.leave();
        if self.resume_offsets.len() <= id.index() {
            self.resume_offsets.resize(id.index() + 1, Number::default());
        }
        let Number { constant, late } = self.resume_offsets[id.index()];
        self.here = Location { base: Some(Base::Section(id)), offset: constant, late };
        self.section = Some(id);
    }

    pub(super) fn enter_absolute(&mut self, location: Location) {
        self.leave();
        (self.here, self.section) = (location, None);
    }

    fn leave(&mut self) {
        if let Some(offset) = self.section.and_then(|id| self.resume_offsets.get_mut(id.index())) {
            *offset = Number { constant: self.here.offset, late: self.here.late };
        }
    }

    /// A section's offset sticks at its greatest value, which emitting then refuses. `absolute` may wrap.
    pub(super) fn advance(&mut self, size: u64) {
        self.here.offset = match self.section {
            Some(_) => self.here.offset.saturating_add_unsigned(size),
            None => self.here.offset.wrapping_add_unsigned(size),
        };
    }

    /// The value of a label defined here.
    pub(super) fn meaning(&self) -> Meaning {
        Meaning { base: self.here.base, offset: self.here.offset, late: self.here.late }
    }
}

impl Default for Cursor {
    fn default() -> Self {
        Self::new()
    }
}
