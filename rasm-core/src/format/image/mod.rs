//! A module to link or load in memory: a flat binary that may have `extern`s and need not know its address.
//!
//! A source that places itself, with `org` or a section's `start=`, is resolved as a flat binary is, but for its
//! externals. Any other keeps all its relocations, and its load addresses are those for an origin of zero.

mod access;
mod late;

use self::access::AccessRequest;
use super::bin::Bin;
use super::error::show;
use super::{Backend, Environment, FormatDirective, Output};
use crate::diagnostic::Problem;
use crate::expr::Number;
use crate::isa::Bits;
use crate::limits::Limit;
use crate::module::{Base, Binding, Module, Place, Section, SectionId, SectionKind, SymbolId};
use crate::sort::SortRarely;

causes! {
    enum ImageError {
        Common { name: String } => "`{name}` is a common symbol, and no linker is there to allocate it",
        TwoOrigins => "`org` is given twice, with different values",
        WritableCode { name: String } => "section `{name}` cannot be both `exec` and `write`",
    }
}

#[derive(Default)]
pub(super) struct Image {
    flat: Bin,
    /// One for each section.
    access: Vec<AccessRequest>,
    /// What `org` gave, if that is late.
    late_origin: Option<Number>,
}

impl Image {
    /// What `org` gave, whether it is late or not.
    fn origin(&self) -> Option<Number> {
        self.late_origin.or(self.flat.origin().map(|origin| Number::from(origin as i64)))
    }

    fn fix(&mut self, module: &mut Module, environment: &mut dyn Environment) {
        let Some(placement) = self.flat.place(module, environment) else { return };
        Bin::relocate(module, environment);
        module.origin = Some(placement.origin);
        for (section, start) in module.sections.iter_mut().zip(placement.starts) {
            section.load_address = Some(start);
        }
    }

    fn keep_movable(&mut self, module: &mut Module, environment: &mut dyn Environment) {
        tie_start_labels(module, environment);
        self.flat.settle(environment);
        // Zeroed sections come last. A flat binary lets one overlap the sections that are named after it.
        let mut order: Vec<usize> = (0..module.sections.len()).collect();
        order.sort_rarely(|&index| module.sections[index].kind == SectionKind::Zeroed);
        let mut end = 0_u64;
        for index in order {
            let section = &mut module.sections[index];
            section.alignment = self.flat.alignment(index);
            let start = end.checked_next_multiple_of(section.alignment).unwrap_or(u64::MAX);
            (section.address, section.load_address) = (None, Some(start));
            end = start.saturating_add(section.size);
        }
    }
}

/// Makes the uses of each `section.<name>.start` refer to the section, so that they move with it.
fn tie_start_labels(module: &mut Module, environment: &mut dyn Environment) {
    let labels = module.sections.iter().zip(0..).filter_map(|(section, index)| {
        Some((environment.symbol(&[b"section.", section.name(), b".start"].concat())?, SectionId(index)))
    });
    let mut labels: Vec<(SymbolId, SectionId)> = labels.collect();
    labels.sort_rarely(|&item| item);
    let section_of = |symbol| labels.binary_search_by_key(&symbol, |label| label.0).ok().map(|found| labels[found].1);
    let late_fields =
        module.template.iter_mut().flat_map(|template| &mut template.sections).flat_map(|late| &mut late.fields);
    let relocations = module.sections.iter_mut().flat_map(|section| &mut section.relocations);
    for relocation in relocations.chain(late_fields.map(|field| &mut field.relocation)) {
        if let Some(Base::External(symbol)) = relocation.target {
            relocation.target = section_of(symbol).map(Base::Section).or(relocation.target);
        }
    }
    for symbol in &mut module.symbols {
        if let Place::Alias(external, offset) = symbol.place
            && let Some(section) = section_of(external)
        {
            symbol.place = Place::Section(section, offset);
        }
    }
    for (id, section) in labels {
        let symbol = &mut module.symbols[id.index()];
        (symbol.binding, symbol.place) = (Binding::Local, Place::Section(section, 0));
    }
}

/// Whoever lays the sections end to end must fill the gaps between them.
fn refuse_large_gaps(module: &Module, environment: &mut dyn Environment) {
    let limit = environment.limits().get(Limit::Bytes);
    let end = |section: &Section| {
        section.load_address.unwrap_or(0).wrapping_sub(module.origin.unwrap_or(0)).saturating_add(section.size)
    };
    if let Some(section) = module.sections.iter().find(|section| !section.bytes.is_empty() && end(section) > limit) {
        let problem = environment.limits().exceeded(Limit::Bytes, "the gap before this section is too large");
        environment.report(section.origin, problem);
    }
}

impl Backend for Image {
    fn default_bits(&self) -> Bits {
        Bits::B64
    }

    /// Loaded code lies where no 32-bit address reaches it.
    fn default_rel(&self) -> bool {
        true
    }

    /// A linker or the loader adds a stub wherever a call needs one, so this changes nothing.
    fn wrt_targets(&self) -> &'static [&'static str] {
        &["..plt"]
    }

    fn section(
        &mut self,
        specification: &[u8],
        sections: &mut Vec<Section>,
        environment: &mut dyn Environment,
    ) -> Result<SectionId, Problem> {
        let (access, rest) = AccessRequest::take_from(specification);
        let id = self.flat.section(&rest, sections, environment)?;
        self.access.resize(sections.len(), AccessRequest::default());
        self.access[id.index()].update(access);
        match self.access[id.index()].is_writable_code() {
            true => Err(Problem::error(ImageError::WritableCode { name: show(&sections[id.index()].name) })),
            false => Ok(id),
        }
    }

    fn align_section(&mut self, id: SectionId, alignment: u64, sections: &mut [Section]) {
        self.flat.align_section(id, alignment, sections);
    }

    fn align_default_section(&mut self, alignment: u64) {
        self.flat.align_default_section(alignment);
    }

    fn directive(
        &mut self,
        directive: &FormatDirective<'_>,
        sections: &mut Vec<Section>,
        environment: &mut dyn Environment,
    ) -> Option<Result<(), Problem>> {
        if directive.name == "org" && !environment.graph().is_empty() {
            let earlier = self.origin();
            match environment.number(directive.arguments) {
                Ok(origin) if earlier.is_some_and(|earlier| earlier != origin) => {
                    return Some(Err(Problem::error(ImageError::TwoOrigins)));
                }
                Ok(origin) if origin.late.is_some() => {
                    self.late_origin = Some(origin);
                    return Some(Ok(()));
                }
                _ => {}
            }
        }
        self.flat.directive(directive, sections, environment)
    }

    fn owns_pragma_namespace(&self, namespace: &str) -> bool {
        self.flat.owns_pragma_namespace(namespace)
    }

    fn finish(mut self: Box<Self>, module: &mut Module, environment: &mut dyn Environment) -> Output {
        for symbol in module.symbols.iter().filter(|symbol| matches!(symbol.place, Place::Common(_))) {
            let problem = Problem::error(ImageError::Common { name: show(&symbol.name) });
            environment.report(symbol.origin, problem.help("reserve it with `resb` in `section .bss`"));
        }
        if module.template.as_ref().is_some_and(|template| self.has_late_layout(template)) {
            tie_start_labels(module, environment);
            self.place_late(module, environment);
        } else {
            match self.flat.is_placed() {
                true => self.fix(module, environment),
                false => self.keep_movable(module, environment),
            }
            late::copy_placement(module);
        }
        late::resolve_fields(module, environment.graph());
        for (section, access) in module.sections.iter_mut().zip(&self.access) {
            section.kind = access.kind_of(section);
        }
        refuse_large_gaps(module, environment);
        Output::default()
    }
}
