//! Flat binaries: the format places the sections and applies the relocations itself.

mod attributes;
mod error;
mod hex;
mod map;
mod place;

use std::collections::HashMap;

use self::attributes::SectionAttributes;
use self::error::BinError;
pub(super) use self::hex::Records;
use self::map::MapRequest;
pub(super) use self::place::Placement;
use self::place::Placer;
use super::error::{refuse_symbol_attributes, show};
use super::words::split_word;
use super::{Backend, Environment, FormatDirective, Macro, Output, field};
use crate::diagnostic::Problem;
use crate::isa::Bits;
use crate::limits::Limit;
use crate::module::{Base, Binding, Module, Place, RelocationKind, Section, SectionId, SectionKind, append_owned};
use crate::source::Origin;

pub(super) const MACROS: &[Macro] = &[Macro { name: "org", parameters: "1+", body: "[org %1]" }];

#[derive(Default)]
pub(super) struct Bin {
    origin: Option<u64>,
    ids: HashMap<Vec<u8>, SectionId>,
    /// One for each section.
    attributes: Vec<SectionAttributes>,
    /// What `sectalign` asked of `.text` before it existed.
    early_alignment: Option<u64>,
    map: Option<MapRequest>,
    /// The text to write instead of plain bytes.
    records: Option<Records>,
}

/// The name of the label `section.<name>.<suffix>`.
fn section_label(name: &[u8], suffix: &str) -> Vec<u8> {
    [b"section.", name, b".", suffix.as_bytes()].concat()
}

impl Bin {
    pub fn as_text(records: Records) -> Self {
        Bin { records: Some(records), ..Bin::default() }
    }

    fn find_or_add(
        &mut self,
        name: &[u8],
        sections: &mut Vec<Section>,
        environment: &mut dyn Environment,
    ) -> SectionId {
        if let Some(&id) = self.ids.get(name) {
            return id;
        }
        let id = SectionId(sections.len() as u32);
        let kind = match name {
            b".text" => SectionKind::Code,
            b".bss" => SectionKind::Zeroed,
            b".rodata" => SectionKind::Constants,
            _ => SectionKind::Variables,
        };
        let mut attributes = SectionAttributes::default();
        attributes.type_is_settled = matches!(name, b".text" | b".data" | b".bss");
        attributes.real.alignment = self.early_alignment.take();
        sections.push(Section::new(name, kind, attributes.real.alignment.unwrap_or(1), environment.origin()));
        self.attributes.push(attributes);
        self.ids.insert(name.into(), id);
        // The address that a section is loaded at is relative to no section, so until then it is external.
        environment.declare_external(&section_label(name, "start"));
        environment.define_section_label(&section_label(name, "vstart"), id);
        id
    }

    fn set_origin(&mut self, expression: &[u8], environment: &mut dyn Environment) -> Result<(), Problem> {
        let origin = environment.constant(expression)? as u64;
        match *self.origin.get_or_insert(origin) {
            earlier if earlier != origin => Err(Problem::error(BinError::OriginChanged { earlier })
                .help("`org` gives the address of the file's first byte; to pad up to an address, use `times`")),
            _ => Ok(()),
        }
    }

    /// Whether the source has said anything about where its code goes.
    pub fn is_placed(&self) -> bool {
        self.origin.is_some() || self.placed_section().is_some()
    }

    pub fn origin(&self) -> Option<u64> {
        self.origin
    }

    /// The first section whose attributes say where it goes.
    pub fn placed_section(&self) -> Option<usize> {
        self.attributes.iter().position(SectionAttributes::is_placed)
    }

    pub fn stated_alignment(&self, index: usize) -> Option<u64> {
        self.attributes[index].real.alignment
    }

    /// What a section that nothing places is aligned to. `.text` comes first, at the origin.
    pub fn alignment(&self, index: usize) -> u64 {
        self.stated_alignment(index).unwrap_or(if index == 0 { 1 } else { place::DEFAULT_ALIGNMENT })
    }

    /// Evaluates the attributes that had to wait for later labels.
    pub fn settle(&mut self, environment: &mut dyn Environment) {
        for attributes in &mut self.attributes {
            attributes.settle(environment);
        }
    }

    /// Sets the address of each section, and the value of each `section.<name>.start`. `None` after an error.
    pub fn place(&mut self, module: &mut Module, environment: &mut dyn Environment) -> Option<Placement> {
        self.settle(environment);
        let (placement, addresses) = Placer { bin: self, sections: &module.sections }
            .place()
            .map_err(|(index, problem)| environment.report(module.sections[index].origin, problem))
            .ok()?;
        for (index, section) in module.sections.iter_mut().enumerate() {
            section.address = Some(addresses[index]);
            let symbol = environment.symbol(&section_label(&section.name, "start"));
            if let Some(symbol) = symbol.map(|id| &mut module.symbols[id.index()]) {
                (symbol.binding, symbol.place) = (Binding::Local, Place::Constant(placement.starts[index] as i64));
            }
        }
        for index in 0..module.symbols.len() {
            if let Place::Alias(id, offset) = module.symbols[index].place
                && let Place::Constant(start) = module.symbols[id.index()].place
            {
                module.symbols[index].place = Place::Constant(start.wrapping_add(offset));
            }
        }

        Some(placement)
    }

    /// Applies the relocations of a placed module, and leaves only those to external symbols.
    pub fn relocate(module: &mut Module, environment: &mut dyn Environment) {
        let addresses: Vec<i64> = module.sections.iter().map(|section| section.address.unwrap_or(0) as i64).collect();
        for (section, address) in module.sections.iter_mut().zip(&addresses) {
            section.relocations.retain(|relocation| {
                let target = match relocation.target {
                    None => 0,
                    Some(Base::Section(id)) => addresses[id.index()],
                    Some(Base::External(id) | Base::Segment(id)) => match module.symbols[id.index()].place {
                        Place::Constant(start) => start,
                        _ => return true,
                    },
                };
                let mut value = target.wrapping_add(relocation.addend);
                if relocation.kind == RelocationKind::Relative {
                    value = value.wrapping_sub(address.wrapping_add_unsigned(relocation.offset));
                }
                field::store(&mut section.bytes, relocation, value, environment);
                false
            });
        }
    }
}

fn refuse_linking(module: &Module, environment: &mut dyn Environment) {
    for symbol in module.symbols.iter().filter(|symbol| matches!(symbol.place, Place::Common(_))) {
        environment.report(symbol.origin, Problem::error(BinError::Common { name: show(&symbol.name) }));
    }
    for relocation in module.sections.iter().flat_map(Section::relocations) {
        if let Some(Base::External(id)) = relocation.target {
            let problem = Problem::error(BinError::External { name: show(&module.symbols[id.index()].name) });
            environment.report(relocation.origin, problem.help("choose an object format, such as `-f elf64`"));
        }
    }
}

fn concatenate(
    module: &mut Module,
    placement: &Placement,
    environment: &dyn Environment,
) -> Result<Vec<u8>, (Origin, Problem)> {
    let (mut bytes, mut contents) = (Vec::new(), environment.take_contents(module));
    for &index in &placement.order {
        let section = &module.sections[index];
        if section.size == 0 {
            continue;
        }
        let offset = placement.starts[index] - placement.origin;
        let limits = environment.limits();
        if offset.saturating_add(section.size) > limits.get(Limit::Bytes).min(isize::MAX as u64) {
            let problem = limits.exceeded(Limit::Bytes, "the gap before this section makes the output too large");
            return Err((section.origin, problem.help("`vstart=` sets the address that code runs at, without a gap")));
        }
        bytes.resize(offset as usize, 0);
        append_owned(&mut bytes, std::mem::take(&mut contents[index]));
    }
    Ok(bytes)
}

impl Backend for Bin {
    fn default_bits(&self) -> Bits {
        Bits::B16
    }

    fn section(
        &mut self,
        specification: &[u8],
        sections: &mut Vec<Section>,
        environment: &mut dyn Environment,
    ) -> Result<SectionId, Problem> {
        // `.text` comes first even if the source names it later, or never.
        let text = self.find_or_add(b".text", sections, environment);
        let (name, attributes) = split_word(specification);
        let id = if name.is_empty() { text } else { self.find_or_add(name, sections, environment) };
        let (section, known) = (&mut sections[id.index()], &mut self.attributes[id.index()]);
        known.apply(attributes, section, environment)?;
        section.alignment = known.real.alignment.max(known.r#virtual.alignment).unwrap_or(1);
        Ok(id)
    }

    fn nameless_section(
        &mut self,
        sections: &mut Vec<Section>,
        environment: &mut dyn Environment,
    ) -> Result<SectionId, Problem> {
        self.find_or_add(b".text", sections, environment);
        Ok(self.find_or_add(b"", sections, environment))
    }

    fn align_section(&mut self, id: SectionId, alignment: u64, sections: &mut [Section]) {
        let real = &mut self.attributes[id.index()].real;
        real.alignment = real.alignment.max(Some(alignment));
        sections[id.index()].alignment = sections[id.index()].alignment.max(alignment);
    }

    fn align_default_section(&mut self, alignment: u64) {
        self.early_alignment = self.early_alignment.max(Some(alignment));
    }

    fn directive(
        &mut self,
        directive: &FormatDirective<'_>,
        _sections: &mut Vec<Section>,
        environment: &mut dyn Environment,
    ) -> Option<Result<(), Problem>> {
        match directive.name {
            "org" => Some(self.set_origin(directive.arguments, environment)),
            "map" => {
                self.map.get_or_insert_default().add(directive.arguments);
                Some(Ok(()))
            }
            _ => None,
        }
    }

    fn owns_pragma_namespace(&self, namespace: &str) -> bool {
        matches!(
            (namespace, self.records),
            ("bin", None) | ("ith", Some(Records::Intel)) | ("srec", Some(Records::Motorola))
        )
    }

    fn finish(mut self: Box<Self>, module: &mut Module, environment: &mut dyn Environment) -> Output {
        refuse_symbol_attributes(&module.symbols, environment);
        let Some(placement) = self.place(module, environment) else { return Output::default() };
        module.origin = Some(placement.origin);
        Bin::relocate(module, environment);
        refuse_linking(module, environment);
        let bytes = match self.records {
            Some(records) => records.write(module, &placement),
            None => concatenate(module, &placement, environment),
        };
        let bytes = bytes.unwrap_or_else(|(origin, problem)| {
            environment.report(origin, problem);
            Vec::new()
        });
        let map = self.map.map(|map| map.write(environment.source_path(), module, &self.attributes, &placement));
        Output { bytes, map }
    }
}
