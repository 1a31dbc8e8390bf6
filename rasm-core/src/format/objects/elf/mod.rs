//! ELF objects for i386, x86-64 and x32.

mod error;
mod marks;
mod records;
mod relocation;
mod section;
mod symbol;
mod write;

use object::elf;

use self::error::ElfError;
use self::section::{Header, SectionRequest};
use super::leading_number;
use super::table::{FileOrder, SectionTable};
use crate::diagnostic::Problem;
use crate::format::error::{show, warning};
use crate::format::words::split_word;
use crate::format::{Backend, Environment, FormatDirective, Macro, Output};
use crate::isa::Bits;
use crate::module::{Module, Place, Section, SectionId, SymbolId};
use crate::options::TableFormat;

pub(in crate::format) const MACROS: &[Macro] = &[Macro { name: "osabi", parameters: "1+", body: "[osabi %1]" }];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::format) enum Abi {
    I386,
    X86_64,
    /// x86-64 code and relocations in a 32-bit file.
    X32,
}

impl Abi {
    fn is_wide(self) -> bool {
        self == Abi::X86_64
    }

    fn pointer_size(self) -> u64 {
        if self.is_wide() { 8 } else { 4 }
    }
}

pub(in crate::format) struct Elf {
    abi: Abi,
    os_abi: u8,
    table: SectionTable<Header>,
    /// What `sectalign` asked of `.text` before a directive named it.
    early_alignment: u64,
    group: Option<SectionGroup>,
}

/// The section that lists those with `SHF_GROUP`, and the symbol by whose name a linker knows them.
#[derive(Clone, Copy)]
struct SectionGroup {
    section: SectionId,
    signature: SymbolId,
}

impl Elf {
    pub fn new(abi: Abi) -> Self {
        Elf { abi, os_abi: elf::ELFOSABI_SYSV, table: SectionTable::default(), early_alignment: 1, group: None }
    }

    fn set_os_abi(&mut self, arguments: &[u8], environment: &mut dyn Environment) -> Result<(), Problem> {
        let number = leading_number(arguments, environment).and_then(|(number, _)| u8::try_from(number).ok());
        self.os_abi = number.ok_or(Problem::error(ElfError::OsAbi))?;
        Ok(())
    }

    /// An `align` that comes before everything else counts for an unnamed `.text` only if that section has a label.
    fn align_labelled_default(&self, module: &mut Module) {
        for symbol in &module.symbols {
            if let Place::Section(id, _) = symbol.place
                && self.table.is_implicit(id)
            {
                let section = &mut module.sections[id.index()];
                section.alignment = section.alignment.max(self.early_alignment);
            }
        }
    }

    /// A group must come before its members.
    fn file_order(&self) -> FileOrder {
        let mut ids = self.table.file_order().ids;
        ids.sort_by_key(|&id| self.table[id].kind != elf::SHT_GROUP);
        FileOrder::new(ids)
    }
}

impl Backend for Elf {
    fn default_bits(&self) -> Bits {
        if self.abi == Abi::I386 { Bits::B32 } else { Bits::B64 }
    }

    fn unwind_tables(&self) -> Option<TableFormat> {
        Some(TableFormat::Dwarf)
    }

    fn wrt_targets(&self) -> &'static [&'static str] {
        &["..gotpc", "..gotoff", "..got", "..plt", "..sym", "..tlsie", "..gottpoff"]
    }

    fn section(
        &mut self,
        specification: &[u8],
        sections: &mut Vec<Section>,
        environment: &mut dyn Environment,
    ) -> Result<SectionId, Problem> {
        let (name, attributes) = split_word(specification);
        let (name, is_named) = if name.is_empty() { (&b".text"[..], false) } else { (name, true) };
        if matches!(name, b".symtab" | b".strtab" | b".shstrtab") {
            return Err(Problem::error(ElfError::ReservedSection { name: show(name) }));
        }
        let request = SectionRequest::parse(name, attributes, self.abi, environment)?;
        let (header, alignment) = request.first_declaration(name, self.abi);

        let Some(id) = self.table.find(name) else {
            let early = if is_named && name == b".text" { self.early_alignment } else { 1 };
            let section = Section::new(name, header.section_kind(), alignment.max(early), environment.origin());
            let id = self.table.add(name, section, header, sections);
            if !is_named {
                self.table.make_last_implicit();
            }
            return Ok(id);
        };
        let section = &mut sections[id.index()];
        if is_named && self.table.name_implicit(id) && header.kind != elf::SHT_NOBITS {
            (section.kind, section.alignment) = (header.section_kind(), alignment.max(self.early_alignment));
            self.table[id] = header;
        } else if !request.redeclare(&mut self.table[id], &mut section.alignment) {
            let problem = warning(ElfError::Redeclared { name: show(name) });
            environment.report(environment.origin(), problem.related(section.origin, "first declared here"));
        }
        Ok(id)
    }

    fn align_section(&mut self, id: SectionId, alignment: u64, sections: &mut [Section]) {
        if self.table.is_implicit(id) {
            self.align_default_section(alignment);
        }
        sections[id.index()].alignment = sections[id.index()].alignment.max(alignment);
    }

    fn align_default_section(&mut self, alignment: u64) {
        self.early_alignment = self.early_alignment.max(alignment);
    }

    fn directive(
        &mut self,
        directive: &FormatDirective<'_>,
        _sections: &mut Vec<Section>,
        environment: &mut dyn Environment,
    ) -> Option<Result<(), Problem>> {
        (directive.name == "osabi").then(|| self.set_os_abi(directive.arguments, environment))
    }

    fn owns_pragma_namespace(&self, namespace: &str) -> bool {
        matches!(
            (namespace, self.abi),
            ("elf", _) | ("elf32", Abi::I386) | ("elf64", Abi::X86_64) | ("elfx32", Abi::X32)
        )
    }

    fn finish(mut self: Box<Self>, module: &mut Module, environment: &mut dyn Environment) -> Output {
        self.align_labelled_default(module);
        self.add_marks(module, environment);
        Output { bytes: write::object(&self, module, environment), map: None }
    }
}
