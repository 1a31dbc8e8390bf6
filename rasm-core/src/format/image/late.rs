//! Places an image whose sizes, alignments or origin may be late numbers, and completes its template.

use super::Image;
use crate::diagnostic::Problem;
use crate::embed::{Field, Role, Template};
use crate::expr::{Graph, Number};
use crate::format::Environment;
use crate::format::error::show;
use crate::module::{Base, Module, Place, RelocationKind, SectionId, SectionKind, Symbol};
use crate::sort::SortRarely;

causes! {
    enum PlacementError {
        Placed { name: String } =>
            "section `{name}` cannot be placed by its attributes, since a size or an address depends on a Rust value",
    }
}

impl Image {
    pub(super) fn has_late_layout(&self, template: &Template) -> bool {
        self.late_origin.is_some()
            || template.sections.iter().any(|section| section.size.late.or(section.alignment.late).is_some())
    }

    /// Lays the sections end to end, the zeroed ones last.
    pub(super) fn place_late(&mut self, module: &mut Module, environment: &mut dyn Environment) {
        self.flat.settle(environment);
        if let Some(section) = self.flat.placed_section().map(|index| &module.sections[index]) {
            let problem = Problem::error(PlacementError::Placed { name: show(&section.name) });
            environment.report(section.origin, problem.help("use `org`, `align=` and `times`"));
        }
        let (Some(template), graph) = (&mut module.template, environment.graph()) else { return };
        template.origin = self.origin();
        template.order = (0..module.sections.len() as u32).map(SectionId).collect();
        template.order.sort_rarely(|id| module.sections[id.index()].kind == SectionKind::Zeroed);
        let origin = template.origin.unwrap_or_default();
        let mut end = origin;
        for id in &template.order {
            let section = &mut template.sections[id.index()];
            let stated = self.flat.stated_alignment(id.index()).unwrap_or(0) as i64;
            let stated = graph.max(section.alignment, stated.into());
            let alignment = graph.select(stated, stated, (self.flat.alignment(id.index()) as i64).into());
            let start = graph.align(end, alignment);
            // As in a flat binary, a section that stays where it is claims no alignment that it was not asked for.
            section.alignment = if template.origin.is_some() { graph.max(stated, 1.into()) } else { alignment };
            (section.offset, section.address) = (graph.subtract(start, origin), template.origin.map(|_| start));
            end = graph.add(start, section.size);
        }
    }
}

/// Copies a placement that involves nothing late into the template.
pub(super) fn copy_placement(module: &mut Module) {
    let Some(template) = &mut module.template else { return };
    let offset =
        |id: SectionId| module.sections[id.index()].load_address.unwrap_or(0).wrapping_sub(module.origin.unwrap_or(0));
    template.origin = module.origin.map(|origin| Number::from(origin as i64));
    template.order = (0..module.sections.len() as u32).map(SectionId).collect();
    template.order.sort_rarely(|&id| {
        let section = &module.sections[id.index()];
        (offset(id), section.size > 0, section.kind == SectionKind::Zeroed)
    });
    for ((late, section), id) in template.sections.iter_mut().zip(&module.sections).zip((0..).map(SectionId)) {
        (late.alignment, late.offset) = ((section.alignment as i64).into(), (offset(id) as i64).into());
        late.address = section.address.map(|address| Number::from(address as i64));
    }
    for (late, symbol) in template.symbols.iter_mut().zip(&module.symbols) {
        if let (Some(offset), Place::Constant(value)) = (&mut late.offset, symbol.place) {
            offset.constant = value;
        }
    }
}

/// Moves the relocations into the template. In an image with an origin, all but those to externals become numbers.
pub(super) fn resolve_fields(module: &mut Module, graph: &mut Graph) {
    let Some(template) = &mut module.template else { return };
    let addresses: Vec<Option<Number>> = template.sections.iter().map(|section| section.address).collect();
    for (late, section) in template.sections.iter_mut().zip(&mut module.sections) {
        late.adopt(&mut section.relocations);
        let Some(home) = late.address else { continue };
        for field in late.fields.iter_mut().filter(|field| field.role == Role::Addend) {
            if let Some(target) = address_of_target(field, &addresses, &module.symbols) {
                (field.role, field.value) = (Role::Number, graph.add(target, field.value));
                if field.relocation.kind == RelocationKind::Relative {
                    let place = graph.add(home, field.position);
                    field.value = graph.subtract(field.value, place);
                }
            }
        }
    }
}

fn address_of_target(field: &Field, addresses: &[Option<Number>], symbols: &[Symbol]) -> Option<Number> {
    match field.relocation.target {
        None => Some(Number::default()),
        Some(Base::Section(id)) => addresses[id.index()],
        Some(Base::External(id) | Base::Segment(id)) => match symbols[id.index()].place {
            Place::Constant(start) => Some(start.into()),
            _ => None,
        },
    }
}
