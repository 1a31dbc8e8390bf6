//! What the options add to NASM's output, for the sake of linkers and debuggers.

use std::hash::{DefaultHasher, Hash, Hasher};

use object::elf;

use super::records::{Property, PropertyNote};
use super::section::Header;
use super::{Abi, Elf, SectionGroup};
use crate::format::Environment;
use crate::format::objects::buffer::ByteBuffer;
use crate::format::objects::unwind;
use crate::frames::Dialect;
use crate::module::{Base, Binding, Module, Place, Section, SectionKind, Symbol, SymbolId};
use crate::source::Origin;

/// Its presence tells the linker that the code needs no executable stack.
const STACK_NOTE: &[u8] = b".note.GNU-stack";
const PROPERTY_NOTE: &[u8] = b".note.gnu.property";
/// What Solaris has for `SHF_GNU_RETAIN`, whose bit means something else there.
const SHF_SUNW_NODISCARD: u32 = 0x0010_0000;

const UNLOADED: Header = Header { kind: elf::SHT_PROGBITS, flags: 0, entry_size: 0 };

impl Elf {
    pub(super) fn add_marks(&mut self, module: &mut Module, environment: &dyn Environment) {
        let (options, origin) = (environment.options(), environment.origin());
        if options.keep_sections {
            self.retain_sections();
        }
        if options.linker_marks.is_some() && self.table.find(STACK_NOTE).is_none() {
            self.add(Section::new(STACK_NOTE, SectionKind::Constants, 1, origin), UNLOADED, module);
        }
        if options.cet && self.table.find(PROPERTY_NOTE).is_none() {
            self.add_cet_note(module, origin);
        }
        #[cfg(feature = "debug-info")]
        if options.debug_info {
            use crate::format::objects::debug::dwarf;
            let target = dwarf::DwarfFlavor { is_wide: self.abi.is_wide(), offsets: dwarf::Offsets::Relocated };
            for section in dwarf::sections(module, target, environment) {
                self.add(section, UNLOADED, module);
            }
        }
        if let Some(name) = &options.link_once {
            self.group_sections(name, module, environment);
        }
        // This comes last to be neither kept nor grouped: a linker takes it apart, and keeps what its code needs.
        let dialect = if self.abi == Abi::X32 { Dialect::ElfX32 } else { Dialect::Elf };
        if let Some(section) = unwind::eh_frame(b".eh_frame", dialect, module, environment) {
            let kind = if self.abi == Abi::I386 { elf::SHT_PROGBITS } else { elf::SHT_X86_64_UNWIND };
            self.add(section, Header { kind, flags: elf::SHF_ALLOC, entry_size: 0 }, module);
        }
    }

    /// Adds a section that the source did not write.
    fn add(&mut self, section: Section, header: Header, module: &mut Module) {
        self.table.add(&section.name.clone(), section, header, &mut module.sections);
    }

    fn retain_sections(&mut self) {
        let flag = if self.os_abi == elf::ELFOSABI_SOLARIS { SHF_SUNW_NODISCARD } else { elf::SHF_GNU_RETAIN };
        for id in self.table.file_order().ids {
            if self.table[id].flags & elf::SHF_ALLOC != 0 {
                self.table[id].flags |= flag;
            }
        }
        // GNU ld honours the flag only under this OS ABI or FreeBSD's.
        if self.os_abi == elf::ELFOSABI_SYSV {
            self.os_abi = elf::ELFOSABI_GNU;
        }
    }

    fn add_cet_note(&mut self, module: &mut Module, origin: Origin) {
        let (alignment, mut property, mut note) =
            (self.abi.pointer_size(), ByteBuffer::default(), ByteBuffer::default());
        property.record(&Property {
            kind: elf::GNU_PROPERTY_X86_FEATURE_1_AND,
            value_size: size_of::<u32>() as u32,
            value: elf::GNU_PROPERTY_X86_FEATURE_1_IBT | elf::GNU_PROPERTY_X86_FEATURE_1_SHSTK,
        });
        let (owner, properties_size) = (*b"GNU\0", property.align(alignment as usize).len() as u32);
        let kind = elf::NT_GNU_PROPERTY_TYPE_0;
        note.record(&PropertyNote { owner_size: owner.len() as u32, properties_size, kind, owner })
            .put(&property.bytes);
        let empty = Section::new(PROPERTY_NOTE, SectionKind::Constants, alignment, origin);
        let header = Header { kind: elf::SHT_NOTE, flags: elf::SHF_ALLOC, entry_size: 0 };
        self.add(Section { size: note.len(), bytes: note.bytes, ..empty }, header, module);
    }

    /// Makes the object one COMDAT group, of which a linker takes the first copy that it meets.
    fn group_sections(&mut self, name: &[u8], module: &mut Module, environment: &dyn Environment) {
        for id in self.table.file_order().ids {
            // A linker asks these of every object, also of one whose group it drops.
            if ![STACK_NOTE, PROPERTY_NOTE].contains(&module.sections[id.index()].name()) {
                self.table[id].flags |= elf::SHF_GROUP;
            }
        }
        let signature = [name, format!(".{:016x}", digest(module, environment)).as_bytes()].concat();
        let origin = environment.origin();
        let header = Header { kind: elf::SHT_GROUP, flags: 0, entry_size: size_of::<u32>() as u64 };
        let section = Section::new(b".group", SectionKind::Constants, header.entry_size, origin);
        // No directive can name this key, so a source may have a `.group` of its own.
        let section = self.table.add(b"", section, header, &mut module.sections);
        self.group = Some(SectionGroup { section, signature: SymbolId(module.symbols.len() as u32) });
        module.symbols.push(Symbol::new(signature, Binding::Local, Place::Section(section, 0), origin));
    }
}

/// Tells apart objects of one name, such as those from two releases of a crate.
fn digest(module: &Module, environment: &dyn Environment) -> u64 {
    let mut hasher = DefaultHasher::new();
    environment.source_name().hash(&mut hasher);
    for section in &module.sections {
        (&section.name, section.size, &section.bytes).hash(&mut hasher);
        for field in &section.relocations {
            (field.offset, field.target, field.addend, field.wrt).hash(&mut hasher);
        }
    }
    for symbol in &module.symbols {
        let place = match symbol.place {
            Place::Constant(value) => (None, value),
            Place::Section(section, offset) => (Some(Base::Section(section)), offset),
            Place::Alias(other, offset) => (Some(Base::External(other)), offset),
            Place::Common(size) => (None, size as i64),
            Place::External | Place::Segment => (None, 0),
        };
        let attributes = symbol.attributes.as_ref().map(|attributes| &attributes.text);
        (&symbol.name, symbol.binding == Binding::Global, place, attributes).hash(&mut hasher);
    }
    hasher.finish()
}
