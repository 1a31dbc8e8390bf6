//! The records of an ELF file.

use crate::format::objects::record::{Address, records};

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
        entry_point: Address,
        program_headers_offset: Address,
        section_headers_offset: Address,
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
        flags: Address,
        address: Address,
        offset: Address,
        size: Address,
        link: u32,
        info: u32,
        alignment: Address,
        entry_size: Address,
    }

    /// But for i386, the addend follows it.
    struct RelocationRecord {
        offset: Address,
        symbol_and_kind: Address,
    }

    struct Symbol32 {
        name: u32,
        value: Address,
        size: Address,
        binding_and_kind: u8,
        visibility: u8,
        section: u16,
    }

    struct Symbol64 {
        name: u32,
        binding_and_kind: u8,
        visibility: u8,
        section: u16,
        value: Address,
        size: Address,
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
