//! The records of a COFF file.

use super::SHORT_NAME;
use crate::format::objects::record::records;

records! {
    struct FileHeader {
        machine: u16,
        section_count: u16,
        time_stamp: u32,
        symbols_offset: u32,
        symbol_count: u32,
        optional_header_size: u16,
        flags: u16,
    }

    struct SectionHeader {
        /// The name, or a slash and its offset into the string table.
        name: [u8; SHORT_NAME],
        virtual_size: u32,
        virtual_address: u32,
        size: u32,
        contents_offset: u32,
        relocations_offset: u32,
        line_numbers_offset: u32,
        relocation_count: u16,
        line_number_count: u16,
        flags: u32,
    }

    struct RelocationRecord {
        offset: u32,
        symbol: u32,
        kind: u16,
    }

    struct SymbolRecord {
        /// The name, or four zeros and its offset into the string table.
        name: [u8; SHORT_NAME],
        value: u32,
        section: u16,
        kind: u16,
        class: u8,
        auxiliary_count: u8,
    }

    /// The auxiliary record of the file's symbol.
    struct FileName {
        name: [u8; object::pe::IMAGE_SIZEOF_SYMBOL],
    }

    /// The auxiliary record of a section's symbol.
    struct SectionDefinition {
        size: u32,
        relocation_count: u16,
        line_number_count: u16,
        checksum: u32,
        associated_section: u16,
        selection: u8,
        unused: [u8; 3],
    }
}
