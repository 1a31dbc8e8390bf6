//! What differs between object formats in the assembly that `x86_fn!` hands to rustc.
//!
//! A macro is not told the target, so it writes a variant for each and lets `cfg` choose.

use rasm_core::SectionKind;

use crate::program::{Section, Target};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Platform {
    Elf,
    Coff,
    MachO,
}

impl Platform {
    pub const ALL: [Platform; 3] = [Platform::Elf, Platform::Coff, Platform::MachO];

    /// The `cfg` predicate for its targets.
    pub fn predicate(self) -> String {
        match self {
            Platform::Elf => format!("not(any({}, {}))", Platform::Coff.predicate(), Platform::MachO.predicate()),
            Platform::Coff => r#"any(windows, target_os = "uefi", target_os = "cygwin")"#.into(),
            Platform::MachO => r#"target_vendor = "apple""#.into(),
        }
    }

    /// The arguments of `.pushsection` for a section of data.
    pub fn section(self, section: &Section) -> &'static str {
        // The dynamic loader fills addresses in before it makes such constants read-only.
        let holds_addresses = section.fields.iter().any(|field| !matches!(field.target, Target::Const(_)));
        match (self, section.kind) {
            (Platform::Elf, SectionKind::Variables) => r#".data,"aw",@progbits"#,
            (Platform::Elf, SectionKind::Zeroed) => r#".bss,"aw",@nobits"#,
            (Platform::Elf, _) if holds_addresses => r#".data.rel.ro,"aw",@progbits"#,
            (Platform::Elf, _) => r#".rodata,"a",@progbits"#,
            (Platform::Coff, SectionKind::Variables) => r#".data,"dw""#,
            (Platform::Coff, SectionKind::Zeroed) => r#".bss,"bw""#,
            (Platform::Coff, _) => r#".rdata,"dr""#,
            (Platform::MachO, SectionKind::Variables) => "__DATA,__data",
            (Platform::MachO, SectionKind::Zeroed) => "__DATA,__bss,zerofill",
            (Platform::MachO, _) if holds_addresses => "__DATA,__const",
            (Platform::MachO, _) => "__TEXT,__const",
        }
    }

    /// What C puts before a name.
    pub fn symbol_prefix(self, bits: u32) -> &'static str {
        if self == Platform::MachO || (self == Platform::Coff && bits == 32) { "_" } else { "" }
    }
}
