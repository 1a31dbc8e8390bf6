//! Writes the records in the order that linkers want: definitions, then line numbers, then data with its fixups.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::error::OmfError;
use super::fixup::Fixup;
use super::numbering::{Datum, Numbering, Reference};
use super::records::{Comment, LONGEST_RECORD, OffsetSize, RecordBody, RecordFile, RecordKind, check_count};
use super::segment::{SegmentPlacement, alignment_code};
use super::symbol::{self, Allocation};
use super::{ENTRY_POINT, GroupId, Omf};
use crate::diagnostic::{Problem, WarningClass};
use crate::format::Environment;
use crate::format::error::{show, warning};
use crate::format::objects::debug::PRODUCER;
use crate::format::objects::symbols::check_exports;
use crate::format::objects::table::check_narrow_end;
use crate::isa::Bits;
use crate::module::{Binding, Module, Place, Section, SectionId, Symbol, SymbolId};

/// Leaves room for the other fields of a record of data.
const MOST_DATA: u64 = LONGEST_RECORD as u64 - 16;
/// OMF has no types any more, but a symbol still has a field for one.
const NO_TYPE: usize = 0;

struct Writer<'a> {
    format: &'a Omf,
    module: &'a Module,
    numbering: Numbering<'a>,
    file: RecordFile,
    /// The index of each name of a segment, class, overlay or group.
    names: HashMap<&'a [u8], usize>,
    environment: &'a mut dyn Environment,
}

pub(super) fn object(format: &Omf, module: &Module, environment: &mut dyn Environment) -> Vec<u8> {
    check_exports(&module.symbols, false, environment);
    let (numbering, file) = (Numbering::new(format, module, environment), RecordFile::new(format.is_uppercase));
    let mut writer = Writer { format, module, numbering, file, names: HashMap::new(), environment };
    let entry_point = writer.entry_point();
    writer.header();
    writer.names();
    writer.sections().for_each(|(id, section)| writer.segment(id, section));
    (0..format.groups.len()).for_each(|index| writer.group(GroupId(index)));
    writer.symbols();
    // A linker's first pass must read on to an entry point, which is in the last record.
    if entry_point.is_none() {
        writer.file.comment(Comment::EndOfDefinitions, |fields| _ = fields.u8(1));
    }
    if writer.environment.options().debug_info {
        writer.line_numbers();
    }
    writer.sections().for_each(|(id, section)| writer.contents(id, section));
    writer.end(entry_point);

    let (bytes, cut_names) = writer.file.finish();
    for start in cut_names {
        environment.report(environment.origin(), warning(OmfError::NameCut { start }));
    }
    bytes
}

impl<'a> Writer<'a> {
    fn sections(&self) -> impl Iterator<Item = (SectionId, &'a Section)> + use<'a> {
        (0..).map(SectionId).zip(&self.module.sections)
    }

    fn offset_size_of(&self, id: SectionId) -> OffsetSize {
        if self.format.segments[id].attributes.bits == Bits::B32 { OffsetSize::Wide } else { OffsetSize::Narrow }
    }

    fn header(&mut self) {
        let name = self.environment.source_name();
        self.file.record(RecordKind::Header, OffsetSize::Narrow, |fields| _ = fields.text(&name));
        self.file.comment(Comment::Translator, |fields| _ = fields.text(PRODUCER.as_bytes()));
        for import in &self.format.imports {
            self.file.comment(Comment::ImportOrExport, |fields| import.write(fields));
        }
        for export in &self.format.exports {
            self.file.comment(Comment::ImportOrExport, |fields| export.write(fields));
        }
        if self.environment.options().debug_info {
            self.file.comment(Comment::HasDebugInformation, |_| {});
        }
    }

    fn names(&mut self) {
        let format = self.format;
        let of_segments = self.sections().flat_map(|(id, section)| {
            [&section.name, &format.segments[id].attributes.class, &format.segments[id].attributes.overlay]
        });
        let all = of_segments.chain(format.groups.iter().map(|group| &group.name)).map(Vec::as_slice);
        let mut distinct = Vec::new();
        for name in [&b""[..]].into_iter().chain(all) {
            self.names.entry(name).or_insert_with(|| {
                distinct.push(name);
                distinct.len()
            });
        }
        if let Err(problem) = check_count(distinct.len(), "names of segments, classes and groups") {
            self.environment.report(self.environment.origin(), problem);
        }
        self.file.list((RecordKind::Names, OffsetSize::Narrow), |_| {}, distinct, |fields, name| _ = fields.name(name));
    }

    fn segment(&mut self, id: SectionId, section: &Section) {
        /// The size is the one that is just too large for its field.
        const BIG: u8 = 2;
        let attributes = &self.format.segments[id].attributes;
        check_narrow_end(section, section.size.saturating_sub(1), self.environment);
        let (width, is_big) = match (section.size, attributes.bits) {
            (0x1_0000, Bits::B16) => (OffsetSize::Narrow, true),
            (size, _) => (OffsetSize::of(size), size == 1 << 32),
        };
        let alignment = match attributes.placement {
            SegmentPlacement::At(_) => 0,
            SegmentPlacement::Aligned(declared) => alignment_code(section.alignment).unwrap_or_else(|| {
                let cause = OmfError::AlignmentIgnored { value: section.alignment };
                self.environment.report(section.origin, Problem::warning(WarningClass::Suspect, cause));
                alignment_code(declared).unwrap_or_default()
            }),
        };
        let flags = if is_big { BIG } else { 0 } | self.offset_size_of(id) as u8;
        self.file.record(RecordKind::Segment, width, |fields| {
            fields.u8(alignment << 5 | (attributes.combination as u8) << 2 | flags);
            if let SegmentPlacement::At(paragraph) = attributes.placement {
                let offset = 0;
                fields.u16(paragraph).u8(offset);
            }
            fields.offset(section.size, width);
            for name in [&section.name, &attributes.class, &attributes.overlay] {
                fields.index(self.names[name.as_slice()]);
            }
        });
    }

    fn group(&mut self, id: GroupId) {
        const MEMBER_IS_SEGMENT: u8 = 0xFF;
        let (group, mut members) = (&self.format.groups[id.0], Vec::new());
        for name in &group.members {
            let Some(member) = self.format.segments.find(name) else {
                let cause = OmfError::NoSuchMember { group: show(&group.name), name: show(name) };
                self.environment.report(
                    group.origin,
                    Problem::error(cause).help("spaces separate the names, and they have no dot in front"),
                );
                continue;
            };
            members.push(Datum::Segment(member));
            let segment = &self.format.segments[member];
            if let Some(first) = segment.group.filter(|&first| first != id && !segment.attributes.is_flat) {
                let cause =
                    OmfError::SeveralGroups { name: show(name), first: show(&self.format.groups[first.0].name) };
                self.environment.report(group.origin, Problem::warning(WarningClass::Suspect, cause));
            }
        }
        let written = self.file.try_record(RecordKind::Group, OffsetSize::Narrow, |fields| {
            fields.index(self.names[group.name.as_slice()]);
            members.iter().for_each(|member| _ = fields.u8(MEMBER_IS_SEGMENT).index(member.index()));
        });
        if written.is_none() {
            self.environment.report(group.origin, Problem::error(OmfError::GroupTooLarge { name: show(&group.name) }));
        }
    }

    fn symbols(&mut self) {
        let symbols = &self.module.symbols;
        let entry_point = self.environment.symbol(ENTRY_POINT.as_bytes());
        let (mut allocations, mut publics) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for (id, symbol) in (0..).map(SymbolId).zip(symbols) {
            allocations.push(symbol::allocation(id, symbol, self.environment).unwrap_or_else(|problem| {
                self.environment.report(symbol.attributes.as_ref().map_or(symbol.origin, |it| it.origin), problem);
                None
            }));
            let (home, value) = match symbol.place {
                _ if symbol.binding == Binding::Local
                    || Some(id) == entry_point
                    || self.numbering.datum(id).is_some() =>
                {
                    continue;
                }
                Place::Section(section, offset) => (Some(section), offset as u64),
                Place::Constant(value) => (None, value as u64),
                Place::Segment => {
                    let cause = OmfError::ExportedSegment { name: show(&symbol.name) };
                    self.environment.report(symbol.origin, Problem::warning(WarningClass::Suspect, cause));
                    continue;
                }
                Place::Alias(..) | Place::External | Place::Common(_) => continue,
            };
            publics.entry((home, OffsetSize::of(value))).or_default().push((symbol, value));
        }
        for ((home, width), members) in publics {
            self.publics(home, width, members);
        }
        let allocation = |id: &SymbolId| allocations[id.index()];
        for run in self.numbering.externals.chunk_by(|id, next| allocation(id).is_some() == allocation(next).is_some())
        {
            let kind = if allocation(&run[0]).is_some() { RecordKind::Commons } else { RecordKind::Externals };
            let write = |fields: &mut RecordBody, id: &SymbolId| external(&symbols[id.index()], allocation(id), fields);
            self.file.list((kind, OffsetSize::Narrow), |_| {}, run, write);
        }
    }

    /// The public symbols of a segment, or with no `home` the constants.
    fn publics(&mut self, home: Option<SectionId>, width: OffsetSize, members: Vec<(&Symbol, u64)>) {
        let [group, segment] = [home.and_then(|id| self.numbering.frame_of_segment(id)), home.map(Datum::Segment)];
        let head = |fields: &mut RecordBody| {
            fields.index(group.map_or(0, Datum::index)).index(segment.map_or(0, Datum::index));
            if home.is_none() {
                let paragraph = 0;
                fields.u16(paragraph);
            }
        };
        self.file.list((RecordKind::Publics, width), head, members, |fields, (symbol, value)| {
            fields.name(&symbol.name).offset(value, width).index(NO_TYPE);
        });
    }

    /// As Borland's tools have them: a comment names a file, and the rows that follow are in it.
    fn line_numbers(&mut self) {
        const ASSEMBLY: u8 = 4;
        let (memory_model, file_index, time_stamp) = (0, 0, [0; 4]);
        self.file.comment(Comment::Language, |fields| _ = fields.u8(ASSEMBLY).u8(memory_model));
        let mut files = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
        for (id, section) in self.sections() {
            for row in &section.lines {
                files.entry(&*row.path).or_default().entry((id, OffsetSize::of(row.offset))).or_default().push(row);
            }
        }
        for (path, tables) in files {
            let name = self.environment.options().recorded_path(path);
            self.file.comment(Comment::SourceFile, |fields| _ = fields.index(file_index).text(&name).put(&time_stamp));
            for ((id, width), rows) in tables {
                let group = self.numbering.frame_of_segment(id).map_or(0, Datum::index);
                let head = |fields: &mut RecordBody| _ = fields.index(group).index(Datum::Segment(id).index());
                self.file.list((RecordKind::LineNumbers, width), head, rows, |fields, row| {
                    fields.u16(row.line.try_into().unwrap_or(u16::MAX)).offset(row.offset, width);
                });
            }
        }
    }

    fn contents(&mut self, id: SectionId, section: &Section) {
        let (mut bytes, mut fixups) = (section.bytes.clone(), Vec::new());
        for relocation in &section.relocations {
            match Fixup::new(relocation, &self.numbering, &mut bytes, self.environment) {
                Ok(fixup) => fixups.extend(fixup),
                Err(problem) => self.environment.report(relocation.origin, problem),
            }
        }
        let mut fixups = fixups.as_slice();
        for Range { mut start, end: end_of_run } in written_runs(section) {
            while start < end_of_run {
                // The offsets of a narrow record cannot pass 64 KiB, and no field may lie in two records.
                let end = end_of_run.min(start + MOST_DATA);
                let (own, rest) = fixups.split_at(fixups.partition_point(|fixup| fixup.end() <= end));
                let end = rest.first().map_or(end, |next| next.offset.min(end));
                let width = OffsetSize::of(end - 1);
                self.file.record(RecordKind::Data, width, |fields| {
                    fields
                        .index(Datum::Segment(id).index())
                        .offset(start, width)
                        .put(&bytes[start as usize..end as usize]);
                });
                let width = own.iter().map(Fixup::width).fold(width, OffsetSize::max);
                self.file.list((RecordKind::Fixups, width), |_| {}, own, |fields, fixup| fixup.write(start, fields));
                (start, fixups) = (end, rest);
            }
        }
    }

    fn entry_point(&mut self) -> Option<(SectionId, u64)> {
        let symbol = &self.module.symbols[self.environment.symbol(ENTRY_POINT.as_bytes())?.index()];
        let Place::Section(id, offset) = symbol.place else {
            self.environment.report(symbol.origin, Problem::error(OmfError::EntryElsewhere));
            return None;
        };
        Some((id, offset as u64))
    }

    fn end(&mut self, entry_point: Option<(SectionId, u64)>) {
        /// The object is the main one, and has an entry point that is a relocatable address.
        const HAS_ENTRY_POINT: u8 = 0xC1;
        let width = self.sections().map(|(id, _)| self.offset_size_of(id)).fold(OffsetSize::Narrow, OffsetSize::max);
        let Some((id, offset)) = entry_point else {
            return self.file.record(RecordKind::End, width, |fields| _ = fields.u8(0));
        };
        let (target, width) = (Datum::Segment(id), self.offset_size_of(id).max(OffsetSize::of(offset)));
        let reference = Reference { target, frame: self.numbering.frame_of_segment(id).or(Some(target)) };
        self.file.record(RecordKind::End, width, |fields| {
            reference.write(true, fields.u8(HAS_ENTRY_POINT));
            fields.offset(offset, width);
        });
    }
}

fn external(symbol: &Symbol, allocation: Option<Allocation>, fields: &mut RecordBody) {
    const FAR: u8 = 0x61;
    const NEAR: u8 = 0x62;
    fields.name(&symbol.name).index(NO_TYPE);
    match allocation {
        Some(Allocation::Near { size }) => _ = fields.u8(NEAR).length(size),
        Some(Allocation::Far { count, element_size }) => _ = fields.u8(FAR).length(count).length(element_size),
        None => {}
    }
}

/// The parts of a segment that have contents, and are not just reserved.
fn written_runs(section: &Section) -> Vec<Range<u64>> {
    let gaps = section.gaps.as_deref().unwrap_or_default();
    let starts = [0].into_iter().chain(gaps.iter().map(|gap| gap.end));
    let ends = gaps.iter().map(|gap| gap.start).chain([section.bytes.len() as u64]);
    starts.zip(ends).filter(|(start, end)| start < end).map(|(start, end)| start..end).collect()
}
