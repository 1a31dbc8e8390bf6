//! A module for rustc to hand to the platform's linker. It writes no file: the template is its result.
//!
//! One source serves every platform, so the attributes of ELF, COFF and Mach-O are taken on each.

mod section;
mod symbol;
mod weak;

use self::section::SectionRequest;
use super::error::{power_of_two, show};
use super::words::split_word;
use super::{Backend, Environment, FormatDirective, Output};
use crate::diagnostic::Problem;
use crate::embed::{Container, FieldKind, Linkage, Linker};
use crate::isa::Bits;
use crate::module::{Module, Section, SectionId};

causes! {
    enum LinkedError {
        Placed { what: String } => "the linker places this code, so it cannot have `{what}`",
        Changed { name: String } => "section `{name}` was first named with other attributes",
    }
}

pub(super) struct Linked {
    linker: Linker,
    /// One for each section.
    linkages: Vec<Linkage>,
    /// What `sectalign` asked of the default section before it existed.
    early_alignment: u64,
}

impl Linked {
    pub fn new(linker: Linker) -> Self {
        Linked { linker, linkages: Vec::new(), early_alignment: 1 }
    }
}

fn placed(what: &str) -> Problem {
    Problem::error(LinkedError::Placed { what: what.into() })
        .help("give the address in a linker script, or use `x86!` for code at a fixed address")
}

impl Backend for Linked {
    fn default_bits(&self) -> Bits {
        if self.linker.is_64_bit { Bits::B64 } else { Bits::B32 }
    }

    fn default_rel(&self) -> bool {
        true
    }

    fn wrt_targets(&self) -> &'static [&'static str] {
        match (self.linker.container, self.linker.is_64_bit) {
            (Container::Elf, true) => &["..plt", "..got", "..gotpcrel", "..gotoff", "..sym", "..gottpoff"],
            (Container::Elf, false) => &["..plt", "..got", "..gotpc", "..gotoff", "..sym", "..tlsie"],
            (Container::Coff, _) => &["..plt", "..imagebase"],
            (Container::MachO, true) => &["..plt", "..got", "..gotpcrel"],
            (Container::MachO, false) => &["..plt"],
        }
    }

    fn section(
        &mut self,
        specification: &[u8],
        sections: &mut Vec<Section>,
        environment: &mut dyn Environment,
    ) -> Result<SectionId, Problem> {
        let (name, attributes) = split_word(specification);
        let name = if name.is_empty() { b".text" } else { name };
        let request = SectionRequest::parse(attributes, environment)?;
        let index = sections.iter().position(|section| section.name == name).unwrap_or(sections.len());
        let id = SectionId(index as u32);
        if index == sections.len() {
            let (linkage, alignment) = request.for_new_section(name, self.linker)?;
            let alignment = alignment.max(if name == b".text" { self.early_alignment } else { 1 });
            sections.push(Section::new(name, section::kind_of(linkage), alignment, environment.origin()));
            self.linkages.push(linkage);
            for label in ["start", "vstart"] {
                environment.define_section_label(&[b"section.", name, b".", label.as_bytes()].concat(), id);
            }
        } else if request.apply(self.linkages[index]) != self.linkages[index] {
            let problem = Problem::error(LinkedError::Changed { name: show(name) });
            return Err(problem.related(sections[index].origin, "first named here"));
        }
        if let Some(alignment) = request.alignment {
            self.align_section(id, power_of_two(alignment)?, sections);
        }
        Ok(id)
    }

    fn align_default_section(&mut self, alignment: u64) {
        self.early_alignment = self.early_alignment.max(alignment);
    }

    fn directive(
        &mut self,
        directive: &FormatDirective<'_>,
        _sections: &mut Vec<Section>,
        _environment: &mut dyn Environment,
    ) -> Option<Result<(), Problem>> {
        (directive.name == "org").then(|| Err(placed("org")))
    }

    /// The platform's underscore is added in any case, so `%pragma macho gprefix _` must not add another.
    fn owns_pragma_namespace(&self, _namespace: &str) -> bool {
        false
    }

    fn finish(self: Box<Self>, module: &mut Module, environment: &mut dyn Environment) -> Output {
        let Some(template) = &mut module.template else { return Output::default() };
        template.addend_formula = match (self.linker.container, self.linker.is_64_bit) {
            (_, false) => Some(FieldKind::Absolute),
            (Container::Coff | Container::MachO, true) => Some(FieldKind::Signed),
            (Container::Elf, true) => None,
        };
        template.order = (0..module.sections.len() as u32).map(SectionId).collect();
        for ((late, section), linkage) in template.sections.iter_mut().zip(&mut module.sections).zip(self.linkages) {
            late.alignment = environment.graph().max(late.alignment, (section.alignment as i64).into());
            late.linkage = linkage;
            late.adopt(&mut section.relocations);
        }
        symbol::export_all(&module.symbols, template, self.linker, environment);
        weak::refer_by_name(module, self.linker.container, environment);
        Output::default()
    }
}
