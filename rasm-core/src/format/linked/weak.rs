//! Lets a `wrt` reach whichever definition of a weak label the linker takes, as it does in NASM's objects.

use crate::diagnostic::Problem;
use crate::embed::{Container, FieldKind, Number, WrtTarget};
use crate::format::Environment;
use crate::format::error::show;
use crate::module::{Base, Module, Place, SectionId, SymbolId};

causes! {
    enum WeakError {
        Ambiguous { weak: String, other: String } =>
            "`{weak}` is weak and shares its address with `{other}`, so a `wrt` cannot tell them apart",
        Fixed { weak: String } => "`{weak}` is weak, but a `wrt` to it could not reach its replacement",
    }
}

struct Global {
    id: SymbolId,
    section: SectionId,
    offset: Number,
    is_weak: bool,
}

/// The assembler has kept only the section and the offset of each target.
pub(super) fn refer_by_name(module: &mut Module, container: Container, environment: &mut dyn Environment) {
    let (Some(template), symbols) = (&mut module.template, &module.symbols) else { return };
    let mut globals = Vec::new();
    for ((symbol, late), id) in symbols.iter().zip(&template.symbols).zip((0..).map(SymbolId)) {
        if let (Place::Section(section, _), Some(offset), Some(export)) = (symbol.place, late.offset, late.export) {
            globals.push(Global { id, section, offset, is_weak: export.is_weak });
        }
    }
    for field in template.sections.iter_mut().flat_map(|section| &mut section.fields) {
        let (Some(Base::Section(section)), Some(wrt)) = (field.relocation.target, field.wrt()) else { continue };
        let target = field.value.plus(field.anchor());
        let may_be_meant = |global: &&Global| match wrt {
            _ if global.section != section => false,
            WrtTarget::Symbol => global.offset.constant <= target.constant,
            WrtTarget::Plt | WrtTarget::Got | WrtTarget::ThreadOffset => global.offset == target,
            WrtTarget::GotPc | WrtTarget::GotOffset | WrtTarget::ImageBase => false,
        };
        let candidates = || globals.iter().filter(may_be_meant);
        let nearest = candidates().map(|global| global.offset.constant).max();
        let there = || candidates().filter(|global| Some(global.offset.constant) == nearest);
        let Some(weak) = there().find(|global| global.is_weak) else { continue };
        let name = |global: &Global| show(&symbols[global.id.index()].name);
        let origin = symbols[weak.id.index()].origin;
        if let Some(other) = there().find(|global| global.id != weak.id) {
            let problem = Problem::error(WeakError::Ambiguous { weak: name(weak), other: name(other) });
            return environment
                .report(origin, problem.help("give it bytes of its own, or refer to it from another call"));
        }
        // LLVM works out any other distance itself.
        let is_distance = FieldKind::of(&field.relocation) == FieldKind::Relative;
        if container != Container::Elf || is_distance && (field.relocation.width != 4 || wrt == WrtTarget::Symbol) {
            let problem = Problem::error(WeakError::Fixed { weak: name(weak) });
            return environment.report(origin, problem.help("only ELF can, and a jump needs `near` and `wrt ..plt`"));
        }
        field.relocation.target = Some(Base::External(weak.id));
        field.value = environment.graph().subtract(field.value, weak.offset);
    }
}
