//! Lays out the file: the headers, each section's contents and relocations, the symbols, then the long names.

use object::pe;

use super::error::CoffError;
use super::records::{FileHeader, FileName, RelocationRecord, SectionDefinition, SectionHeader, SymbolRecord};
use super::section::LARGEST_ALIGNMENT;
use super::symbol::{SymbolEntry, SymbolTable};
use super::{Coff, Flavor, SHORT_NAME, SYMBOL_NUMBER, relocation};
use crate::diagnostic::Problem;
use crate::format::error::{show, warning};
use crate::format::objects::buffer::ByteBuffer;
use crate::format::objects::record::text_field;
use crate::format::objects::symbols::check_exports;
use crate::format::objects::table::{FileOrder, check_narrow_end, check_narrow_file};
use crate::format::{Environment, field};
use crate::module::{Module, Section, SectionId};

struct Writer<'a> {
    format: &'a Coff,
    module: &'a Module,
    order: &'a FileOrder,
    symbols: &'a SymbolTable,
    file: ByteBuffer,
    section_headers: ByteBuffer,
    records: ByteBuffer,
    /// Starts with its own length.
    long_names: ByteBuffer,
}

pub(super) fn object(
    format: &Coff,
    module: &mut Module,
    order: &FileOrder,
    symbols: &SymbolTable,
    environment: &mut dyn Environment,
) -> Vec<u8> {
    check_exports(&module.symbols, false, environment);
    order.check_count(pe::IMAGE_SYM_SECTION_MAX.into(), &module.sections, environment);
    let long_names = ByteBuffer { bytes: vec![0; 4], is_wide: false };
    let mut file = ByteBuffer::for_file(module, false);
    file.zeros(pe::IMAGE_SIZEOF_FILE_HEADER + pe::IMAGE_SIZEOF_SECTION_HEADER * order.ids.len());
    let mut contents = environment.take_contents(module);
    let (section_headers, records) = Default::default();
    let mut writer = Writer { format, module, order, symbols, file, section_headers, records, long_names };

    let section = pe::IMAGE_SYM_DEBUG;
    writer
        .symbol(&SymbolEntry { name: b".file".into(), value: 0, section, kind: 0, class: pe::IMAGE_SYM_CLASS_FILE }, 1);
    writer.records.record(&FileName { name: text_field(&environment.source_name()) });
    for &id in &order.ids {
        writer.section(id, &mut contents, environment);
    }
    for entry in &symbols.entries {
        writer.symbol(entry, 0);
    }
    let file = writer.finish();
    check_narrow_file(file.len(), environment);
    file.bytes
}

/// The CRC-32 of `bytes`, started from 0 and not inverted, by which the linker compares COMDAT sections.
fn checksum(bytes: &[u8]) -> u32 {
    let step = |sum: u32, _| sum >> 1 ^ if sum & 1 == 1 { 0xEDB8_8320 } else { 0 };
    bytes.iter().fold(0, |sum, &byte| (0..8).fold(sum ^ u32::from(byte), step))
}

impl Writer<'_> {
    fn symbol(&mut self, entry: &SymbolEntry, auxiliary_count: u8) {
        let name = match &entry.name[..] {
            name if name.len() <= SHORT_NAME => text_field(name),
            name => (u64::from(self.long_names.add_name(name)) << 32).to_le_bytes(),
        };
        let SymbolEntry { value, section, kind, class, .. } = *entry;
        self.records.record(&SymbolRecord { name, value, section: section as u16, kind, class, auxiliary_count });
    }

    fn section(&mut self, id: SectionId, contents: &mut [Vec<u8>], environment: &mut dyn Environment) {
        let (section, details) = (&self.module.sections[id.index()], &self.format.table[id]);
        self.check(id, section, environment);
        let (contents_offset, bytes) = self.file.append_section(contents, id);
        let is_empty = bytes.is_empty();
        let table = self.relocations(section, contents_offset as usize, environment);
        let checksum = details.comdat.as_ref().map_or(0, |_| checksum(&self.file.bytes[contents_offset as usize..]));

        let (relocations_offset, count) = (self.file.len(), table.len() as u32);
        let mut flags = details.flags(self.format.flavor);
        // On Windows the largest count says that the true one is in an extra first entry.
        if count >= u16::MAX.into() && self.format.flavor != Flavor::Plain {
            flags |= pe::IMAGE_SCN_LNK_NRELOC_OVFL;
            self.file.record(&RelocationRecord { offset: count + 1, ..Default::default() });
        }
        for relocation in &table {
            self.file.record(relocation);
        }

        let (size, relocation_count) = (section.size as u32, u16::try_from(count).unwrap_or(u16::MAX));
        let header = SectionHeader {
            name: self.section_name(section, environment),
            size,
            contents_offset: if is_empty { 0 } else { contents_offset as u32 },
            relocations_offset: if table.is_empty() { 0 } else { relocations_offset as u32 },
            relocation_count,
            flags,
            ..Default::default()
        };
        self.section_headers.record(&header);

        let (number, class) = (self.order.number(id) as i32, pe::IMAGE_SYM_CLASS_STATIC);
        self.symbol(&SymbolEntry { name: section.name.clone(), value: 0, section: number, kind: 0, class }, 1);
        self.records.record(&SectionDefinition {
            size,
            relocation_count,
            checksum,
            associated_section: self.format.leader(id).map_or(0, |leader| self.order.number(leader) as u16),
            selection: details.comdat.as_ref().map_or(0, |comdat| comdat.selection),
            ..Default::default()
        });
    }

    /// Fills in the fields of the `section` that is at `start` in the file, and gives what is left to the linker.
    fn relocations(
        &mut self,
        section: &Section,
        start: usize,
        environment: &mut dyn Environment,
    ) -> Vec<RelocationRecord> {
        let (bytes, mut table) = (&mut self.file.bytes[start..], Vec::new());
        for relocation in &section.relocations {
            let outcome = if relocation.wrt == Some(SYMBOL_NUMBER) {
                let number = self.symbols.named_by(relocation, environment);
                number.map(|number| field::store(bytes, relocation, number.into(), environment))
            } else {
                let kind = relocation::apply(
                    relocation,
                    section,
                    self.format.flavor,
                    &self.module.symbols,
                    bytes,
                    environment,
                );
                let (offset, symbol) =
                    (relocation.offset as u32, self.symbols.of_target(relocation.target, self.order));
                kind.map(|kind| table.push(RelocationRecord { offset, symbol, kind }))
            };
            outcome.unwrap_or_else(|problem| environment.report(relocation.origin, problem));
        }
        table
    }

    fn section_name(&mut self, section: &Section, environment: &mut dyn Environment) -> [u8; SHORT_NAME] {
        if section.name.len() <= SHORT_NAME {
            return text_field(&section.name);
        }
        let reference = format!("/{}", self.long_names.add_name(&section.name));
        if reference.len() > SHORT_NAME {
            environment.report(section.origin, Problem::error(CoffError::NamesTooLong));
        }
        text_field(reference.as_bytes())
    }

    fn check(&self, id: SectionId, section: &Section, environment: &mut dyn Environment) {
        check_narrow_end(section, section.size, environment);
        if section.alignment > LARGEST_ALIGNMENT {
            let cause = CoffError::AlignmentTooLarge { value: section.alignment, most: LARGEST_ALIGNMENT };
            environment.report(section.origin, warning(cause));
        }
        if self.format.flavor == Flavor::Plain && section.relocations.len() > u16::MAX.into() {
            let cause = CoffError::TooManyRelocations { name: show(&section.name) };
            environment.report(section.origin, Problem::error(cause));
        }
        if let Some(comdat) = &self.format.table[id].comdat
            && comdat.is_associative()
            && self.format.leader(id).is_none()
        {
            environment.report(section.origin, Problem::error(CoffError::NoLeader { name: show(&comdat.name) }));
        }
    }

    fn finish(mut self) -> ByteBuffer {
        self.long_names.fill_in(0, &(self.long_names.len() as u32).to_le_bytes());
        let (records_start, _) = self.file.append(&self.records.bytes);
        self.file.put(&self.long_names.bytes);

        let (machine, flags) = match self.format.flavor {
            Flavor::Plain => {
                (pe::IMAGE_FILE_MACHINE_I386, pe::IMAGE_FILE_32BIT_MACHINE | pe::IMAGE_FILE_LINE_NUMS_STRIPPED)
            }
            Flavor::Win32 => (pe::IMAGE_FILE_MACHINE_I386, 0),
            Flavor::Win64 => (pe::IMAGE_FILE_MACHINE_AMD64, 0),
        };
        let mut header = ByteBuffer::default();
        header.record(&FileHeader {
            machine,
            section_count: self.order.ids.len() as u16,
            symbols_offset: records_start as u32,
            symbol_count: self.symbols.record_count(),
            flags,
            ..Default::default()
        });
        self.file.fill_in(0, &header.put(&self.section_headers.bytes).bytes);
        self.file
    }
}
