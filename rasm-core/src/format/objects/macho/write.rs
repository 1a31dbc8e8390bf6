//! Lays out the file: its header and load commands, the sections' contents, the relocations, then the symbols.

use object::macho;

use super::Macho;
use super::error::MachoError;
use super::records::{
    CommandHeader, FileHeader, IndexRange, RelocationRecord, SectionHeader, SegmentCommand, SymbolGroupsCommand,
    SymbolTableCommand,
};
use super::relocation::{RelocationEntry, Relocator};
use super::section::split_name;
use super::symbol::SymbolTable;
use crate::diagnostic::Problem;
use crate::format::Environment;
use crate::format::error::show;
use crate::format::objects::buffer::ByteBuffer;
use crate::format::objects::record::{FileRecord, text_field};
use crate::format::objects::symbols::{SymbolsByAddress, check_exports, check_symbol_count};
use crate::format::objects::table::{check_narrow_end, check_narrow_file};
use crate::module::{Base, Module, RelocationKind, Section, SectionId, SectionKind};

/// Where a section's parts went, measured from the start of the contents and of the relocations.
struct Written {
    offset: u64,
    relocations_offset: u64,
    relocation_count: u32,
    flags: u32,
}

struct Writer<'a> {
    format: &'a Macho,
    sections: &'a [Section],
    addresses: Vec<u64>,
    symbols: SymbolTable,
    by_address: SymbolsByAddress,
    /// Without its commands, until the end.
    file: ByteBuffer,
    relocations: ByteBuffer,
}

pub(super) fn object(format: &Macho, module: &mut Module, environment: &mut dyn Environment) -> Vec<u8> {
    let file = ByteBuffer::for_file(module, false);
    let mut contents = environment.take_contents(module);
    let (sections, order) = (&module.sections[..], format.table.file_order());
    check_exports(&module.symbols, format.is_64, environment);
    check_symbol_count(module.symbols.len(), environment);
    order.check_count(macho::MAX_SECT.into(), sections, environment);
    let addresses = addresses(sections, format.is_64, environment);
    let symbols = SymbolTable::new(&module.symbols, &addresses, format.is_64, environment);
    let by_address = SymbolsByAddress::new(&module.symbols, |_| true);
    let mut writer =
        Writer { format, sections, addresses, symbols, by_address, file, relocations: ByteBuffer::default() };
    let written: Vec<Written> = order.ids.iter().map(|&id| writer.section(id, &mut contents, environment)).collect();

    // The commands hold offsets that depend on their own size.
    let start = writer.commands(&written, 0).len();
    let (commands, mut file) = (writer.commands(&written, start), writer.file);
    file.bytes.splice(..0, commands.bytes);
    file.align(8).put(&writer.relocations.bytes);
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
    fn section(&mut self, id: SectionId, contents: &mut [Vec<u8>], environment: &mut dyn Environment) -> Written {
        let (section, details) = (&self.sections[id.index()], &self.format.table[id]);
        let (offset, bytes) = self.file.append_section(contents, id);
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
                // Linkers read the distances in an unwind table as they stand, and find the functions from them.
                _ if details.is_generated && relocation.kind == RelocationKind::Relative => {
                    relocator.by_section(relocation, environment);
                    continue;
                }
                _ if details.is_generated => Ok(relocator.by_section(relocation, environment)),
                true => relocator.x86_64(relocation, environment),
                false => relocator.i386(relocation, environment),
            };
            let Ok(RelocationEntry { kind, width, target }) =
                entry.map_err(|problem| environment.report(relocation.origin, problem))
            else {
                continue;
            };
            let (is_symbol, number) = match target {
                Some(Base::External(id) | Base::Segment(id)) => (true, self.symbols.indices[id.index()]),
                Some(Base::Section(id)) => (false, id.0 + 1),
                None => (false, macho::R_ABS.into()),
            };
            flags |= macho::S_ATTR_LOC_RELOC | if is_symbol { macho::S_ATTR_EXT_RELOC } else { 0 };
            let is_relative = relocation.kind == RelocationKind::Relative;
            let bits = u32::from(is_relative) | width.ilog2() << 1 | u32::from(is_symbol) << 3 | u32::from(kind) << 4;
            entries.push(RelocationRecord { offset: relocation.offset as u32, details: number | bits << 24 });
        }

        // Apple's tools write the last relocation first.
        let relocations_offset = self.relocations.len();
        for entry in entries.iter().rev() {
            self.relocations.record(entry);
        }
        Written { offset, relocations_offset, relocation_count: entries.len() as u32, flags }
    }

    /// The header and the load commands, for contents that start at `start`.
    fn commands(&self, written: &[Written], start: u64) -> ByteBuffer {
        let is_64 = self.format.is_64;
        let relocations_start = (start + self.file.len()).next_multiple_of(8);
        let symbols_start = relocations_start + self.relocations.len();
        let [local, exported, undefined] = self.symbols.counts;
        let table = SymbolTableCommand {
            symbols_offset: symbols_start as u32,
            symbol_count: local + exported + undefined,
            names_offset: (symbols_start + self.symbols.entries.len()) as u32,
            names_size: self.symbols.names.len() as u32,
        };
        let groups = SymbolGroupsCommand {
            local: IndexRange { start: 0, count: local },
            exported: IndexRange { start: local, count: exported },
            undefined: IndexRange { start: local + exported, count: undefined },
            ..Default::default()
        };

        let (mut commands, mut command_count) = (ByteBuffer::new(is_64), 0);
        let mut add = |kind, command: &dyn FileRecord, rest: &[u8]| {
            let size = commands.size_of(&CommandHeader::default()) + commands.size_of(command) + rest.len() as u64;
            commands.record(&CommandHeader { kind, size: size as u32 }).record(command).put(rest);
            command_count += 1;
        };
        let headers = self.section_headers(written, start, relocations_start);
        add(if is_64 { macho::LC_SEGMENT_64 } else { macho::LC_SEGMENT }, &self.segment(start), &headers.bytes);
        if let Some(version) = &self.format.build_version {
            add(macho::LC_BUILD_VERSION, version, &[]);
        }
        add(macho::LC_SYMTAB, &table, &[]);
        add(macho::LC_DYSYMTAB, &groups, &[]);

        let mut file = ByteBuffer::new(is_64);
        file.record(&FileHeader {
            magic: if is_64 { macho::MH_MAGIC_64 } else { macho::MH_MAGIC },
            processor: if is_64 { macho::CPU_TYPE_X86_64 } else { macho::CPU_TYPE_X86 },
            processor_subtype: macho::CPU_SUBTYPE_X86_ALL,
            kind: macho::MH_OBJECT,
            command_count,
            commands_size: commands.len() as u32,
            flags: self.format.header_flags,
            reserved_in_64_bits: is_64.then_some(0),
        });
        file.put(&commands.bytes);
        file
    }

    /// The one segment of an object, which has no name and holds every section.
    fn segment(&self, start: u64) -> SegmentCommand {
        const ANY_ACCESS: u32 = macho::VM_PROT_READ | macho::VM_PROT_WRITE | macho::VM_PROT_EXECUTE;
        let placed = self.sections.iter().zip(&self.addresses);
        SegmentCommand {
            memory_size: placed.map(|(section, address)| address.saturating_add(section.size)).max().unwrap_or(0),
            offset: start,
            file_size: self.file.len(),
            widest_access: ANY_ACCESS,
            initial_access: ANY_ACCESS,
            section_count: self.sections.len() as u32,
            ..Default::default()
        }
    }

    fn section_headers(&self, written: &[Written], start: u64, relocations_start: u64) -> ByteBuffer {
        let mut headers = ByteBuffer::new(self.format.is_64);
        for ((section, &address), written) in self.sections.iter().zip(&self.addresses).zip(written) {
            let (segment_name, name) = split_name(&section.name);
            let relocations_offset = (relocations_start + written.relocations_offset) as u32;
            headers.record(&SectionHeader {
                name: text_field(name),
                segment_name: text_field(segment_name),
                address,
                size: section.size,
                offset: if section.kind == SectionKind::Zeroed { 0 } else { (start + written.offset) as u32 },
                alignment_power: section.alignment.ilog2(),
                relocations_offset: if written.relocation_count == 0 { 0 } else { relocations_offset },
                relocation_count: written.relocation_count,
                flags: written.flags,
                reserved_in_64_bits: self.format.is_64.then_some(0),
                ..Default::default()
            });
        }
        headers
    }
}
