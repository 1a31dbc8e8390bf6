//! Lays out the file: its header and load commands, the sections' contents, the relocations, then the symbols.

use object::macho;

use super::Macho;
use super::error::MachoError;
use super::relocation::{Entry, Relocator};
use super::section::{NAME_SIZE, split_name};
use super::symbol::SymbolTable;
use crate::diagnostic::Problem;
use crate::format::Environment;
use crate::format::error::show;
use crate::format::objects::buffer::Buffer;
use crate::format::objects::symbols::{SymbolsByAddress, check_exports, check_symbol_count};
use crate::format::objects::table::{check_narrow_end, check_narrow_file};
use crate::module::{Base, Module, RelocationKind, Section, SectionId, SectionKind};

/// Where a section's parts went, measured from the start of the contents and of the relocations.
struct Written {
    offset: u64,
    relocations: std::ops::Range<u64>,
    flags: u32,
}

struct Writer<'a> {
    format: &'a Macho,
    sections: &'a [Section],
    addresses: Vec<u64>,
    symbols: SymbolTable,
    by_address: SymbolsByAddress,
    contents: Buffer,
    relocations: Buffer,
}

pub(super) fn object(format: &Macho, module: &Module, environment: &mut dyn Environment) -> Vec<u8> {
    let (sections, order) = (&module.sections[..], format.table.file_order());
    check_exports(&module.symbols, format.is_64, environment);
    check_symbol_count(module.symbols.len(), environment);
    order.check_count(macho::MAX_SECT.into(), sections, environment);
    let addresses = addresses(sections, format.is_64, environment);
    let symbols = SymbolTable::new(&module.symbols, &addresses, format.is_64, environment);
    let by_address = SymbolsByAddress::new(&module.symbols, |_| true);
    let (contents, relocations) = Default::default();
    let mut writer = Writer { format, sections, addresses, symbols, by_address, contents, relocations };
    let written: Vec<Written> = order.ids.iter().map(|&id| writer.section(id, environment)).collect();

    // The commands hold offsets that depend on their own size.
    let macos_version = environment.options().linker_marks.map(|marks| marks.macos_version);
    let start = writer.commands(&written, 0, macos_version).len();
    let mut file = writer.commands(&written, start, macos_version);
    file.put(&writer.contents.bytes).align(8).put(&writer.relocations.bytes);
    file.put(&writer.symbols.entries.bytes).put(&writer.symbols.names.bytes);
    check_narrow_file(file.len(), environment);
    file.bytes
}

/// The address of each section.
fn addresses(sections: &[Section], is_64: bool, environment: &mut dyn Environment) -> Vec<u64> {
    let (mut end, mut file_size) = (0_u64, 0_u64);
    let place = |section: &Section| {
        // NASM starts each section's bytes on a multiple of 4 in its file, and adds that gap *after* it in memory.
        let mut gap = 0;
        if section.kind != SectionKind::Zeroed {
            gap = file_size.next_multiple_of(4) - file_size;
            file_size += gap + section.size;
        }
        let address = end.checked_next_multiple_of(section.alignment);
        end = address.and_then(|address| address.checked_add(section.size)?.checked_add(gap)).unwrap_or_else(|| {
            environment.report(section.origin, Problem::error(MachoError::AddressSpace { name: show(&section.name) }));
            0
        });
        if !is_64 {
            check_narrow_end(section, end, environment);
        }
        address.filter(|_| end > 0).unwrap_or(0)
    };
    sections.iter().map(place).collect()
}

impl Writer<'_> {
    fn section(&mut self, id: SectionId, environment: &mut dyn Environment) -> Written {
        let (section, details) = (&self.sections[id.index()], &self.format.table[id]);
        let (offset, bytes) = self.contents.append(&section.bytes);
        let mut relocator = Relocator {
            symbols: &self.by_address,
            addresses: &self.addresses,
            address: self.addresses[id.index()],
            has_instructions: details.flags & macho::S_ATTR_SOME_INSTRUCTIONS != 0,
            bytes,
        };
        let (mut entries, mut flags) = (Vec::new(), details.flags);
        for relocation in &section.relocations {
            let entry = match self.format.is_64 {
                _ if details.is_generated => Ok(relocator.by_section(relocation, environment)),
                true => relocator.x86_64(relocation, environment),
                false => relocator.i386(relocation, environment),
            };
            let Ok(Entry { kind, width, target }) =
                entry.map_err(|problem| environment.report(relocation.origin, problem))
            else {
                continue;
            };
            let (is_symbol, number) = match target {
                Some(Base::External(id)) => (true, self.symbols.indices[id.index()]),
                Some(Base::Section(id)) => (false, id.0 + 1),
                None => (false, macho::R_ABS.into()),
            };
            flags |= macho::S_ATTR_LOC_RELOC | if is_symbol { macho::S_ATTR_EXT_RELOC } else { 0 };
            let is_relative = relocation.kind == RelocationKind::Relative;
            let bits = u32::from(is_relative) | width.ilog2() << 1 | u32::from(is_symbol) << 3 | u32::from(kind) << 4;
            entries.push((relocation.offset as u32, number | bits << 24));
        }

        // Apple's tools write the last relocation first.
        let start = self.relocations.len();
        for &(offset, info) in entries.iter().rev() {
            self.relocations.u32(offset).u32(info);
        }
        Written { offset, relocations: start..self.relocations.len(), flags }
    }

    /// The header and the load commands, for contents that start at `start`.
    fn commands(&self, written: &[Written], start: u64, macos_version: Option<[u8; 3]>) -> Buffer {
        let relocations_start = (start + self.contents.len()).next_multiple_of(8);
        let symbols_start = relocations_start + self.relocations.len();
        let names_start = symbols_start + self.symbols.entries.len();
        let [local, exported, undefined] = self.symbols.counts;
        let fields = |values: &[u32]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>();

        let segment = if self.format.is_64 { macho::LC_SEGMENT_64 } else { macho::LC_SEGMENT };
        let mut commands = vec![(segment, self.segment(written, start, relocations_start).bytes)];
        if let Some([major, minor, patch]) = macos_version {
            // No SDK and no tools.
            let version = u32::from_be_bytes([0, major, minor, patch]);
            commands.push((macho::LC_BUILD_VERSION, fields(&[macho::PLATFORM_MACOS, version, 0, 0])));
        }
        let (count, names_size) = (local + exported + undefined, self.symbols.names.len() as u32);
        commands.push((macho::LC_SYMTAB, fields(&[symbols_start as u32, count, names_start as u32, names_size])));
        let groups = fields(&[0, local, local, exported, local + exported, undefined]);
        commands.push((macho::LC_DYSYMTAB, [groups, fields(&[0; 12])].concat()));

        let mut file = Buffer::new(self.format.is_64);
        let (magic, processor) = match self.format.is_64 {
            true => (macho::MH_MAGIC_64, macho::CPU_TYPE_X86_64),
            false => (macho::MH_MAGIC, macho::CPU_TYPE_X86),
        };
        let size = commands.iter().map(|(_, body)| 8 + body.len() as u32).sum();
        file.u32(magic).u32(processor).u32(macho::CPU_SUBTYPE_X86_ALL).u32(macho::MH_OBJECT);
        file.u32(commands.len() as u32).u32(size).u32(self.format.header_flags);
        if self.format.is_64 {
            file.u32(0);
        }
        for (command, body) in commands {
            file.u32(command).u32(8 + body.len() as u32).put(&body);
        }
        file
    }

    /// The one segment of an object, which has no name and holds every section.
    fn segment(&self, written: &[Written], start: u64, relocations_start: u64) -> Buffer {
        const ANY_ACCESS: u32 = macho::VM_PROT_READ | macho::VM_PROT_WRITE | macho::VM_PROT_EXECUTE;
        let placed = self.sections.iter().zip(&self.addresses);
        let end = placed.clone().map(|(section, address)| address.saturating_add(section.size)).max().unwrap_or(0);
        let mut segment = Buffer::new(self.format.is_64);
        segment.padded(b"", NAME_SIZE).address(0).address(end).address(start).address(self.contents.len());
        segment.u32(ANY_ACCESS).u32(ANY_ACCESS).u32(written.len() as u32).u32(0);
        for ((section, &address), Written { offset, relocations, flags }) in placed.zip(written) {
            let (segment_name, name) = split_name(&section.name);
            let offset = if section.kind == SectionKind::Zeroed { 0 } else { start + offset };
            let first = if relocations.is_empty() { 0 } else { relocations_start + relocations.start };
            segment.padded(name, NAME_SIZE).padded(segment_name, NAME_SIZE).address(address).address(section.size);
            segment.u32(offset as u32).u32(section.alignment.ilog2());
            segment.u32(first as u32).u32((relocations.end - relocations.start) as u32 / 8).u32(*flags);
            // The reserved fields.
            segment.u32(0).address(0);
        }
        segment
    }
}
