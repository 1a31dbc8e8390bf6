//! Loads text that was assembled at run time.

use alloc::string::String;
use alloc::vec::Vec;

use rasm_core::{Base, Module, Place};

use super::program::{Destination, Label, Program, Relocation, Section};
use super::{LoadError, Loaded};
use crate::relocation::{Field, RelocationKind, Target};
use crate::section::SectionKind;

/// Loads a module that was assembled with [`Format::Image`](rasm_core::Format::Image), as
/// [`Code::load`](crate::Code::load) does.
///
/// ```
/// # #[cfg(target_arch = "x86_64")] {
/// use rasm::rasm_core::{FileSystem, Format, Options, assemble};
///
/// let source = format!("scale: imul eax, edi, {}\n ret", 6);
/// let assembly = assemble("scale.asm", source, &Options::new(Format::Image), &FileSystem);
/// let loaded = rasm::load_module(assembly.module().unwrap(), |_| None)?;
/// // SAFETY: the code follows this signature, and `loaded` outlives the call.
/// let scale: extern "sysv64" fn(u32) -> u32 = unsafe { loaded.function("scale") }.unwrap();
/// assert_eq!(scale(7), 42);
/// # }
/// # Ok::<(), rasm::LoadError>(())
/// ```
///
/// # Errors
///
/// See [`LoadError`]. A module of another format, or with an `org`, cannot be loaded.
pub fn load_module(module: &Module, resolve: impl FnMut(&str) -> Option<u64>) -> Result<Loaded, LoadError> {
    if module.sections().iter().any(|section| section.load_address().is_none()) {
        return Err(LoadError::NotAnImage);
    }
    let mut relocations = Vec::new();
    for (index, section) in module.sections().iter().enumerate() {
        relocations.extend(section.relocations().iter().map(|it| convert_relocation(module, index, it)));
    }
    let labels = module.symbols().iter().filter_map(|symbol| match symbol.place() {
        Place::Section(section, offset) => Some(Label {
            name: String::from_utf8_lossy(symbol.name()),
            section: section.index(),
            offset: offset as u64,
        }),
        _ => None,
    });
    let sections = module.sections().iter().map(convert_section).collect();
    Loaded::new(Program { origin: module.origin(), sections, labels: labels.collect(), relocations }, resolve)
}

fn convert_section(section: &rasm_core::Section) -> Section<'_> {
    let kind = match section.kind() {
        rasm_core::SectionKind::Code => SectionKind::Code,
        rasm_core::SectionKind::Variables => SectionKind::Variables,
        rasm_core::SectionKind::Zeroed => SectionKind::Zeroed,
        _ => SectionKind::Constants,
    };
    Section { kind, alignment: section.alignment(), size: section.size(), bytes: section.bytes() }
}

fn convert_relocation<'a>(module: &'a Module, section: usize, relocation: &'a rasm_core::Relocation) -> Relocation<'a> {
    let kind = match relocation.kind() {
        rasm_core::RelocationKind::Signed => RelocationKind::Signed,
        rasm_core::RelocationKind::Relative => RelocationKind::Relative,
        _ => RelocationKind::Absolute,
    };
    let (destination, symbol) = match relocation.target() {
        Some(Base::Section(id)) => (Destination::Section(id.index()), module.sections()[id.index()].name()),
        Some(Base::External(id)) => (Destination::External, module.symbols()[id.index()].name()),
        _ => (Destination::Address(0), Target::ADDRESS_NAME.as_bytes()),
    };
    Relocation {
        section,
        offset: relocation.offset() as usize,
        field: Field { kind, width: relocation.width().into(), branch_bits: relocation.branch_bits() },
        destination,
        addend: relocation.addend(),
        symbol: String::from_utf8_lossy(symbol),
        file: relocation.path().to_string_lossy(),
        line: relocation.line(),
    }
}
