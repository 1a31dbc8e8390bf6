//! Lays out the file: the headers, each section's contents and relocations, the symbols, then the long names.

use object::pe;

use super::error::CoffError;
use super::section::LARGEST_ALIGNMENT;
use super::symbol::{Entry, SymbolTable};
use super::{Coff, Flavor, SHORT_NAME, relocation};
use crate::diagnostic::Problem;
use crate::format::Environment;
use crate::format::error::{show, warning};
use crate::format::objects::buffer::Buffer;
use crate::format::objects::symbols::check_exports;
use crate::format::objects::table::{FileOrder, check_narrow_end, check_narrow_file};
use crate::module::{Module, Section, SectionId};

struct Writer<'a> {
    format: &'a Coff,
    module: &'a Module,
    order: &'a FileOrder,
    symbols: &'a SymbolTable,
    file: Buffer,
    section_headers: Buffer,
    records: Buffer,
    /// Starts with its own length.
    long_names: Buffer,
}

pub(super) fn object(
    format: &Coff,
    module: &Module,
    order: &FileOrder,
    symbols: &SymbolTable,
    environment: &mut dyn Environment,
) -> Vec<u8> {
    check_exports(&module.symbols, false, environment);
    order.check_count(pe::IMAGE_SYM_SECTION_MAX.into(), &module.sections, environment);
    let zeros = |count| Buffer { bytes: vec![0; count], is_wide: false };
    let file = zeros(pe::IMAGE_SIZEOF_FILE_HEADER + pe::IMAGE_SIZEOF_SECTION_HEADER * order.ids.len());
    let (section_headers, records) = Default::default();
    let mut writer = Writer { format, module, order, symbols, file, section_headers, records, long_names: zeros(4) };

    let section = pe::IMAGE_SYM_DEBUG;
    writer.record(&Entry { name: b".file".into(), value: 0, section, kind: 0, class: pe::IMAGE_SYM_CLASS_FILE }, 1);
    writer.records.padded(environment.source_path().as_os_str().as_encoded_bytes(), pe::IMAGE_SIZEOF_SYMBOL);
    for &id in &order.ids {
        writer.section(id, environment);
    }
    for entry in &symbols.entries {
        writer.record(entry, 0);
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
    fn record(&mut self, entry: &Entry, auxiliary_records: u8) {
        match &entry.name[..] {
            name if name.len() <= SHORT_NAME => self.records.padded(name, SHORT_NAME),
            name => self.records.u32(0).u32(self.long_names.add_name(name)),
        };
        self.records.u32(entry.value).u16(entry.section as u16).u16(entry.kind).u8(entry.class).u8(auxiliary_records);
    }

    fn section(&mut self, id: SectionId, environment: &mut dyn Environment) {
        let (section, details) = (&self.module.sections[id.index()], &self.format.table[id]);
        self.check(id, section, environment);
        let (start, bytes) = self.file.append(&section.bytes);
        let mut flags = details.flags(self.format.flavor);

        let mut table = Buffer::default();
        let count = u16::try_from(section.relocations.len()).unwrap_or_else(|_| {
            // The true count goes into an extra first entry.
            flags |= pe::IMAGE_SCN_LNK_NRELOC_OVFL;
            table.u32(section.relocations.len() as u32 + 1).u32(0).u16(0);
            u16::MAX
        });
        for relocation in &section.relocations {
            match relocation::apply(relocation, section, self.format.flavor, &self.module.symbols, bytes, environment) {
                Ok(kind) => {
                    table.u32(relocation.offset as u32).u32(self.symbols.of_target(relocation.target, self.order));
                    table.u16(kind);
                }
                Err(problem) => environment.report(relocation.origin, problem),
            }
        }
        let checksum = if details.comdat.is_some() { checksum(bytes) } else { 0 };
        let (table_start, _) = self.file.append(&table.bytes);

        let name = match section.name.len() {
            ..=SHORT_NAME => section.name.clone(),
            _ => format!("/{}", self.long_names.add_name(&section.name)).into(),
        };
        if name.len() > SHORT_NAME {
            environment.report(section.origin, Problem::error(CoffError::NamesTooLong));
        }
        let offset_of = |start: u64, bytes: &[u8]| if bytes.is_empty() { 0 } else { start as u32 };
        let header = self.section_headers.padded(&name, SHORT_NAME).u32(0).u32(0).u32(section.size as u32);
        header.u32(offset_of(start, &section.bytes)).u32(offset_of(table_start, &table.bytes)).u32(0);
        header.u16(count).u16(0).u32(flags);

        let (number, class) = (self.order.number(id) as i32, pe::IMAGE_SYM_CLASS_STATIC);
        self.record(&Entry { name: section.name.clone(), value: 0, section: number, kind: 0, class }, 1);
        let leader = self.format.leader(id).map_or(0, |leader| self.order.number(leader) as u16);
        let selection = details.comdat.as_ref().map_or(0, |comdat| comdat.selection);
        self.records.u32(section.size as u32).u16(count).u16(0).u32(checksum).u16(leader).u8(selection).put(&[0; 3]);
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

    fn finish(mut self) -> Buffer {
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
        let mut header = Buffer::default();
        // No time stamp and no optional header.
        header.u16(machine).u16(self.order.ids.len() as u16).u32(0);
        header.u32(records_start as u32).u32(self.symbols.record_count()).u16(0).u16(flags);
        self.file.fill_in(0, &header.put(&self.section_headers.bytes).bytes);
        self.file
    }
}
