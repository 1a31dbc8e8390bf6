//! The records of an ELF file.

use crate::format::objects::record::{AddressField, records};

records! {
    struct FileHeader {
        magic: [u8; 4],
        class: u8,
        byte_order: u8,
        header_version: u8,
        os_abi: u8,
        abi_version: u8,
        unused: [u8; 7],
        kind: u16,
        machine: u16,
        version: u32,
        entry_point: AddressField,
        program_headers_offset: AddressField,
        section_headers_offset: AddressField,
        flags: u32,
        size: u16,
        program_header_size: u16,
        program_header_count: u16,
        section_header_size: u16,
        section_header_count: u16,
        section_of_names: u16,
    }

    struct SectionHeader {
        name: u32,
        kind: u32,
        flags: AddressField,
        address: AddressField,
        offset: AddressField,
        size: AddressField,
        link: u32,
        info: u32,
        alignment: AddressField,
        entry_size: AddressField,
    }

    /// But for i386, the addend follows it.
    struct RelocationRecord {
        offset: AddressField,
        symbol_and_kind: AddressField,
    }

    struct Symbol32 {
        name: u32,
        value: AddressField,
        size: AddressField,
        binding_and_kind: u8,
        visibility: u8,
        section: u16,
    }

    struct Symbol64 {
        name: u32,
        binding_and_kind: u8,
        visibility: u8,
        section: u16,
        value: AddressField,
        size: AddressField,
    }

    /// The properties follow it.
    struct PropertyNote {
        owner_size: u32,
        properties_size: u32,
        kind: u32,
        owner: [u8; 4],
    }

    struct Property {
        kind: u32,
        value_size: u32,
        value: u32,
    }
}
