//! OMF objects, which the linkers of DOS and OS/2 and those of Borland and Watcom read.
//!
//! An address there is an offset into a *frame*: a segment, or a group of them. The name of a segment or group is a
//! symbol that stands for its paragraph number, which only the linker knows.

mod dynamic;
mod error;
mod fixup;
mod numbering;
mod records;
mod segment;
mod symbol;
mod write;

use std::collections::{HashMap, HashSet};

use self::dynamic::{DynamicExport, Import};
use self::error::OmfError;
use self::segment::{SegmentAttributes, SegmentPlacement};
use super::table::SectionTable;
use crate::diagnostic::Problem;
use crate::format::error::{show, warning};
use crate::format::words::{split_word, words};
use crate::format::{Backend, Environment, FormatDirective, Macro, Output};
use crate::isa::Bits;
use crate::module::{Base, Module, Section, SectionId, SectionKind};
use crate::source::Origin;

pub(in crate::format) const MACROS: &[Macro] = &[
    Macro { name: "export", parameters: "1+", body: "[export %1]" },
    Macro { name: "group", parameters: "1+", body: "[group %1]" },
    Macro { name: "import", parameters: "1+", body: "[import %1]" },
    Macro { name: "uppercase", parameters: "0+", body: "[uppercase %1]" },
];

/// The segment of what comes before any `segment`.
const DEFAULT_SEGMENT: &[u8] = b"__NASMDEFSEG";
/// The group that stands for the whole 32-bit address space. It needs no members.
const FLAT: &[u8] = b"FLAT";
const ENTRY_POINT: &str = "..start";

struct Segment {
    name: Vec<u8>,
    attributes: SegmentAttributes,
    /// The group that its labels are offsets into.
    group: Option<GroupId>,
    /// The external symbols that were declared in it and took its frame.
    adopted: Vec<Base>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct GroupId(usize);

struct SegmentGroup {
    name: Vec<u8>,
    members: Vec<Vec<u8>>,
    origin: Origin,
}

#[derive(Default)]
pub(in crate::format) struct Omf {
    segments: SectionTable<Segment>,
    /// The one that the latest `segment` named.
    current: Option<SectionId>,
    /// The external symbols that were declared with `wrt`.
    framed: HashSet<Base>,
    groups: Vec<SegmentGroup>,
    group_ids: HashMap<Vec<u8>, GroupId>,
    /// For the name of a segment that is still to come, the first group that has it.
    awaited: HashMap<Vec<u8>, GroupId>,
    imports: Vec<Import>,
    exports: Vec<DynamicExport>,
    is_uppercase: bool,
    /// What `sectalign` asked of the default segment before it existed.
    early_alignment: u64,
}

/// A name with dots in front would be a local label, so NASM drops them.
fn without_dots(name: &[u8]) -> &[u8] {
    &name[name.iter().take_while(|&&byte| byte == b'.').count()..]
}

impl Omf {
    fn add_segment(
        &mut self,
        name: &[u8],
        attributes: SegmentAttributes,
        sections: &mut Vec<Section>,
        environment: &mut dyn Environment,
    ) -> SectionId {
        let (alignment, paragraph) = match attributes.placement {
            SegmentPlacement::Aligned(alignment) => (alignment, None),
            SegmentPlacement::At(paragraph) => (1, Some(paragraph)),
        };
        let group = match attributes.is_flat {
            true => Some(self.group_named(FLAT).unwrap_or_else(|| self.add_group(FLAT, Vec::new(), environment))),
            false => self.awaited.remove(name),
        };
        let empty = Section::new(name, SectionKind::Code, alignment, environment.origin());
        let section = Section { gaps: Some(Vec::new()), ..empty };
        let id = self.segments.add(
            name,
            section,
            Segment { name: name.into(), attributes, group, adopted: Vec::new() },
            sections,
        );
        environment.define_segment(name, paragraph);
        environment.prefer_segment(Base::Section(id), self.frame_name(id));
        id
    }

    /// The name of the segment or group that a segment's labels are offsets into.
    fn frame_name(&self, id: SectionId) -> &[u8] {
        self.segments[id].group.map_or(&self.segments[id].name, |group| &self.groups[group.0].name)
    }

    /// A segment and a group of one name would be one symbol.
    fn check_unused(&self, name: &[u8]) -> Result<(), Problem> {
        match self.segments.find(name).is_some() || self.group_named(name).is_some() {
            true => Err(Problem::error(OmfError::NameTaken { name: show(name) })),
            false => Ok(()),
        }
    }

    fn group_named(&self, name: &[u8]) -> Option<GroupId> {
        self.group_ids.get(name).copied()
    }

    fn add_group(&mut self, name: &[u8], members: Vec<Vec<u8>>, environment: &mut dyn Environment) -> GroupId {
        let group = GroupId(self.groups.len());
        environment.define_segment(name, None);
        for member in &members {
            match self.segments.find(member) {
                Some(id) if self.segments[id].group.is_some() => {}
                Some(id) => {
                    self.segments[id].group = Some(group);
                    let adopted = self.segments[id].adopted.iter().copied().filter(|it| !self.framed.contains(it));
                    adopted.chain([Base::Section(id)]).for_each(|base| environment.prefer_segment(base, name));
                }
                None => _ = self.awaited.entry(member.clone()).or_insert(group),
            }
        }
        self.group_ids.insert(name.into(), group);
        self.groups.push(SegmentGroup { name: name.into(), members, origin: environment.origin() });
        group
    }

    fn group(&mut self, arguments: &[u8], environment: &mut dyn Environment) -> Result<(), Problem> {
        let (name, members) = split_word(arguments);
        let name @ [_, ..] = without_dots(name) else { return Err(Problem::error(OmfError::GroupName)) };
        self.check_unused(name)?;
        records::check_count(self.groups.len() + 1, "groups")?;
        self.add_group(name, words(members).map(Vec::from).collect(), environment);
        Ok(())
    }
}

impl Backend for Omf {
    fn default_bits(&self) -> Bits {
        Bits::B16
    }

    fn has_segments(&self) -> bool {
        true
    }

    fn special_labels(&self) -> &'static [&'static str] {
        &[ENTRY_POINT]
    }

    fn section(
        &mut self,
        specification: &[u8],
        sections: &mut Vec<Section>,
        environment: &mut dyn Environment,
    ) -> Result<SectionId, Problem> {
        let (written, attributes) = split_word(specification);
        let name = if written.is_empty() { DEFAULT_SEGMENT } else { without_dots(written) };
        if let Some(id) = self.segments.find(name) {
            if !attributes.is_empty() {
                let problem = warning(OmfError::Redeclared { name: show(name) });
                environment
                    .report(environment.origin(), problem.related(sections[id.index()].origin, "first declared here"));
            }
            return Ok(*self.current.insert(id));
        }
        self.check_unused(name)?;
        records::check_count(sections.len() + 1, "segments")?;
        let attributes = SegmentAttributes::parse(attributes, environment)?;
        let id = self.add_segment(name, attributes, sections, environment);
        if written.is_empty() {
            self.align_section(id, self.early_alignment, sections);
        }
        Ok(*self.current.insert(id))
    }

    fn section_bits(&self, id: SectionId) -> Option<Bits> {
        Some(self.segments[id].attributes.bits)
    }

    fn align_default_section(&mut self, alignment: u64) {
        self.early_alignment = self.early_alignment.max(alignment);
    }

    fn declare(&mut self, symbol: Base, attributes: &[u8], environment: &mut dyn Environment) {
        if let Some(frame) = symbol::default_frame(attributes) {
            self.framed.insert(symbol);
            environment.prefer_segment(symbol, frame);
        } else if let Some(id) = self.current.filter(|&id| self.segments[id].attributes.bits == Bits::B32) {
            // Adopted external: NASM takes one that is declared in a 32-bit segment to be in that segment's frame.
            self.segments[id].adopted.push(symbol);
            environment.prefer_segment(symbol, self.frame_name(id));
        }
    }

    fn directive(
        &mut self,
        directive: &FormatDirective<'_>,
        _sections: &mut Vec<Section>,
        environment: &mut dyn Environment,
    ) -> Option<Result<(), Problem>> {
        Some(match directive.name {
            "group" => self.group(directive.arguments, environment),
            "import" => Import::parse(directive.arguments, environment).map(|import| self.imports.push(import)),
            "export" => DynamicExport::parse(directive.arguments, environment).map(|export| self.exports.push(export)),
            "uppercase" => {
                self.is_uppercase = true;
                Ok(())
            }
            _ => return None,
        })
    }

    fn owns_pragma_namespace(&self, namespace: &str) -> bool {
        namespace == "obj"
    }

    fn pragma(
        &mut self,
        pragma: &FormatDirective<'_>,
        _environment: &mut dyn Environment,
    ) -> Option<Result<(), Problem>> {
        // It leaves out the records of included files with their time stamps, which rasm never writes.
        (pragma.name == "nodepend").then_some(Ok(()))
    }

    fn finish(self: Box<Self>, module: &mut Module, environment: &mut dyn Environment) -> Output {
        Output { bytes: write::object(&self, module, environment), map: None }
    }
}
