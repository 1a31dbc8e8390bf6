//! Numbers the segments, groups and externals, and knows which of them each symbol stands for and is an offset into.

use super::error::OmfError;
use super::records::{RecordBody, check_count};
use super::{GroupId, Omf, symbol};
use crate::diagnostic::Problem;
use crate::format::Environment;
use crate::format::error::show;
use crate::module::{Module, Place, SectionId, SymbolId};

/// What a fixup can name as its target or as its frame.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Datum {
    Segment(SectionId),
    Group(GroupId),
    /// By its position among the externals and commons.
    External(usize),
}

impl Datum {
    fn method(self) -> u8 {
        match self {
            Datum::Segment(_) => 0,
            Datum::Group(_) => 1,
            Datum::External(_) => 2,
        }
    }

    pub fn index(self) -> usize {
        1 + match self {
            Datum::Segment(id) => id.index(),
            Datum::Group(GroupId(position)) | Datum::External(position) => position,
        }
    }
}

/// An address as the linker is told it.
#[derive(Clone, Copy)]
pub(super) struct Reference {
    pub target: Datum,
    /// `None` is the target's own.
    pub frame: Option<Datum>,
}

impl Reference {
    /// Writes the reference. If it `has_displacement`, that must follow.
    pub fn write(self, has_displacement: bool, fields: &mut RecordBody) {
        const FRAME_OF_TARGET: u8 = 5;
        const NO_DISPLACEMENT: u8 = 4;
        let frame_method = self.frame.map_or(FRAME_OF_TARGET, Datum::method);
        fields.u8(frame_method << 4 | if has_displacement { 0 } else { NO_DISPLACEMENT } | self.target.method());
        if let Some(frame) = self.frame {
            fields.index(frame.index());
        }
        fields.index(self.target.index());
    }
}

pub(super) struct Numbering<'a> {
    format: &'a Omf,
    /// What each of the module's symbols stands for.
    datums: Vec<Option<Datum>>,
    /// For each external symbol, the frame that its declaration gave it.
    defaults: Vec<Option<Datum>>,
    /// The externals and commons, in the order of their numbers.
    pub externals: Vec<SymbolId>,
}

impl<'a> Numbering<'a> {
    pub fn new(format: &'a Omf, module: &Module, environment: &mut dyn Environment) -> Self {
        let (mut datums, mut externals) = (vec![None; module.symbols.len()], Vec::new());
        let segments = (0..).map(SectionId).zip(&module.sections).map(|(id, it)| (Datum::Segment(id), &it.name));
        let groups = format.groups.iter().enumerate().map(|(index, it)| (Datum::Group(GroupId(index)), &it.name));
        for (datum, name) in segments.chain(groups) {
            if let Some(id) = environment.symbol(name) {
                datums[id.index()] = Some(datum);
            }
        }

        let mut defaults = vec![None; module.symbols.len()];
        for (id, symbol) in (0..).map(SymbolId).zip(&module.symbols) {
            let (Place::External | Place::Common(_)) = symbol.place else { continue };
            datums[id.index()] = Some(Datum::External(externals.len()));
            externals.push(id);
            let preferred = environment.preferred_segment(id).and_then(|frame| datums[frame.index()]);
            defaults[id.index()] = preferred.filter(|frame| !matches!(frame, Datum::External(_)));
            if let (None, Some(attributes)) = (defaults[id.index()], &symbol.attributes)
                && let Some(name) = symbol::default_frame(&attributes.text)
            {
                let cause = OmfError::DefaultFrame { name: show(&symbol.name), frame: show(name) };
                environment.report(attributes.origin, Problem::error(cause));
            }
        }
        if let Err(problem) = check_count(externals.len(), "external symbols") {
            environment.report(environment.origin(), problem);
        }
        Numbering { format, datums, defaults, externals }
    }

    pub fn datum(&self, symbol: SymbolId) -> Option<Datum> {
        *self.datums.get(symbol.index())?
    }

    /// The group that the labels of a segment are offsets into, if they are not offsets into the segment itself.
    pub fn frame_of_segment(&self, id: SectionId) -> Option<Datum> {
        self.format.segments[id].group.map(Datum::Group)
    }

    /// The frame of an external symbol, if it is not the one that its definition has.
    pub fn frame_of_external(&self, id: SymbolId) -> Option<Datum> {
        *self.defaults.get(id.index())?
    }
}
