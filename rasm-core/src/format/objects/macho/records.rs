//! The records of a Mach-O file. A load command's fields follow its [`CommandHeader`].

use super::section::NAME_SIZE;
use crate::format::objects::record::{AddressField, records};

records! {
    struct FileHeader {
        magic: u32,
        processor: u32,
        processor_subtype: u32,
        kind: u32,
        command_count: u32,
        commands_size: u32,
        flags: u32,
        reserved_in_64_bits: Option<u32>,
    }

    struct CommandHeader {
        kind: u32,
        size: u32,
    }

    /// The headers of its sections follow it.
    struct SegmentCommand {
        name: [u8; NAME_SIZE],
        address: AddressField,
        memory_size: AddressField,
        offset: AddressField,
        file_size: AddressField,
        widest_access: u32,
        initial_access: u32,
        section_count: u32,
        flags: u32,
    }

    struct SectionHeader {
        name: [u8; NAME_SIZE],
        segment_name: [u8; NAME_SIZE],
        address: AddressField,
        size: AddressField,
        offset: u32,
        alignment_power: u32,
        relocations_offset: u32,
        relocation_count: u32,
        flags: u32,
        reserved: [u8; 8],
        reserved_in_64_bits: Option<u32>,
    }

    #[derive(Clone, Copy)]
    struct BuildVersionCommand {
        platform: u32,
        oldest_system: u32,
        sdk: u32,
        tool_count: u32,
    }

    struct SymbolTableCommand {
        symbols_offset: u32,
        symbol_count: u32,
        names_offset: u32,
        names_size: u32,
    }

    struct SymbolGroupsCommand {
        local: IndexRange,
        exported: IndexRange,
        undefined: IndexRange,
        // Only a linked file has the rest.
        contents: IndexRange,
        modules: IndexRange,
        references: IndexRange,
        indirect_symbols: IndexRange,
        external_relocations: IndexRange,
        local_relocations: IndexRange,
    }

    struct IndexRange {
        start: u32,
        count: u32,
    }

    struct RelocationRecord {
        offset: u32,
        /// From the lowest bit: the target's number in 24, whether the field is relative, the power of its width in
        /// 2, whether the target is a symbol, and the kind in 4.
        details: u32,
    }

    struct SymbolRecord {
        name: u32,
        kind: u8,
        section: u8,
        description: u16,
        value: AddressField,
    }
}
