//! Runs the assembler on a call's source. The result is the core's own module and template.

use rasm_core::embed::{Container, Depths, Embedding, Field, Referent, SectionTemplate, SourceKind, Template};
use rasm_core::{Assembly, Format, Module, Options, Section, SectionId};

use crate::host::{BUILD_TIME, CrateHost, build_time};
use crate::input::{Form, Location, Operand, OperandKind, Source};
use crate::parameters::Parameters;
use crate::report::Reports;
use crate::target::Target;
use crate::{advice, wording};

/// Two assemblies settle the depths of the stack, unless a `%if` looks at the size of the code.
const MOST_ROUNDS: usize = 8;

pub struct Program {
    pub module: Module,
    pub template: Template,
    pub source: Source,
}

/// What a field refers to.
#[derive(Clone, Copy)]
pub enum Aim<'a> {
    /// Nothing, which leaves its addend as an address.
    Zero,
    Section(SectionId),
    External(&'a [u8]),
    /// The `sym` operand with this index.
    Item(usize),
}

impl Program {
    /// Assembles for `x86!`.
    pub fn image(source: Source, reports: &mut Reports) -> Option<Program> {
        let options = options(&source, None);
        Program::assemble(source, options, None, reports)
    }

    /// Assembles for the target's linker: a function if there are `parameters`, and otherwise a module.
    pub fn linked(
        source: Source,
        target: Target,
        parameters: Option<&mut Parameters<'_>>,
        reports: &mut Reports,
    ) -> Option<Program> {
        let scope = if parameters.is_some() { SourceKind::Function } else { SourceKind::Module };
        let mut options = options(&source, Some((target, scope)));
        parameters.iter().for_each(|parameters| parameters.describe(&mut options));
        if target.is_hosted || target.container != Container::Elf {
            options.unwind_by_default();
        }
        Program::assemble(source, options, parameters, reports)
    }

    fn assemble(
        mut source: Source,
        mut options: Options,
        mut parameters: Option<&mut Parameters<'_>>,
        reports: &mut Reports,
    ) -> Option<Program> {
        let (main, host) = (source.parts.last()?, CrateHost::new(&source));
        let mut tried = vec![Depths::new()];
        let assembly = loop {
            let assembly = rasm_core::assemble(&main.path, &main.text, &options, &host);
            // A parameter gets its name only where that would be undefined, so the name keeps any other meaning it has.
            let undefined = &assembly.uses().undefined;
            if parameters.as_mut().is_some_and(|parameters| parameters.define(undefined, &mut options)) {
                continue;
            }
            match assembly.stack_depths().filter(|&found| Some(found) != tried.last()) {
                None => break assembly,
                Some(_) if tried.len() == MOST_ROUNDS => {
                    reports.error(source.span(), "the places of the parameters on the stack do not settle");
                    return None;
                }
                Some(found) => {
                    options.stack_depths(found.clone());
                    tried.push(found.clone());
                }
            }
        };
        for diagnostic in assembly.diagnostics() {
            wording::report(diagnostic, &source, parameters.as_deref(), reports);
        }
        let files = assembly.files_read().iter().filter(|path| source.part(path).is_none());
        let files: Vec<_> = files.map(|path| host.folder.join(path)).collect();
        if host.was_asked_the_time.get() {
            if build_time().is_none() {
                reports.error(source.span(), format!("the variable `{BUILD_TIME}` must be a number of seconds"));
            }
            source.variables.push(BUILD_TIME.into());
        }
        source.files.extend(files);
        source.variables.extend_from_slice(assembly.variables_read());
        check_operands(&source, &assembly, reports);
        let (module, template) = assembly.into_embedded()?;
        advice::warn_of_habits(&source, parameters.as_deref(), reports);
        Some(Program { module, template, source })
    }

    /// The sections from first to last.
    pub fn sections(&self) -> impl Iterator<Item = (SectionId, &Section, &SectionTemplate)> {
        self.template
            .order
            .iter()
            .map(|&id| (id, &self.module.sections()[id.index()], &self.template.sections[id.index()]))
    }

    pub fn aim(&self, field: &Field) -> Aim<'_> {
        match Referent::of(&field.relocation, &self.module) {
            Referent::Zero => Aim::Zero,
            Referent::Section(id) => Aim::Section(id),
            Referent::External(name) => self.item_named(name).map_or(Aim::External(name), Aim::Item),
        }
    }

    /// The index of the `sym` operand that the assembler calls `name`.
    pub fn item_named(&self, name: &[u8]) -> Option<usize> {
        let is_sym = |index: &usize| self.source.operands.get(*index).is_some_and(|it| it.kind == OperandKind::Sym);
        Operand::index_of(name).filter(is_sym)
    }

    pub fn locate(&self, field: &Field) -> Location {
        self.source.locate(field.relocation.path(), field.relocation.line())
    }
}

/// Whether a label is one of a macro's own, which are numbered by its calls.
pub fn is_macro_local(name: &[u8]) -> bool {
    name.strip_prefix(b"..@").is_some_and(|rest| rest.first().is_some_and(u8::is_ascii_digit))
}

fn options(source: &Source, linked: Option<(Target, SourceKind)>) -> Options {
    let (mut options, mut embedding) = (Options::new(Format::Image), Embedding::default());
    if let Some((target, scope)) = linked {
        embedding.linker = Some(target.linker(scope));
        options.define("__?OUTPUT_FORMAT?__", target.format_name()).debug_info(true);
    }
    for (index, operand) in source.operands.iter().enumerate() {
        let placeholder = Operand::placeholder(index);
        match operand.kind {
            OperandKind::Const => embedding.operands.push((placeholder.clone(), index)),
            OperandKind::Sym => _ = options.before(format!("[extern {placeholder}]")),
        }
        if let Some(name) = &operand.name {
            options.define(name.as_str(), placeholder);
        }
    }
    if let Some((main, shared)) = source.parts.split_last() {
        for part in shared {
            options.pre_include(&part.path);
        }
        options.labels_need_colon(matches!(main.form, Form::Tokens(_)));
    }
    for folder in &source.folders {
        options.include_directory(folder);
    }
    options.embed(embedding);
    options
}

/// Reports the operands that the source gave another meaning, took for text or never used.
fn check_operands(source: &Source, assembly: &Assembly, reports: &mut Reports) {
    let Some(module) = assembly.module() else { return };
    for (index, operand) in source.operands.iter().enumerate() {
        let (placeholder, name) = (Operand::placeholder(index), operand.describe());
        let spells = |text: &[u8]| String::from_utf8_lossy(text).contains(&placeholder);
        let mut defined = module.symbols().iter().filter(|symbol| symbol.place() != rasm_core::Place::External);
        let mut sections = module.sections().iter();
        if defined.clone().any(|symbol| symbol.name() == placeholder.as_bytes()) {
            reports.error(operand.span, format!("`{name}` is an operand, but the source defines it"));
        } else if defined.any(|it| spells(it.name())) || sections.any(|it| spells(it.name()) || spells(it.bytes())) {
            let cause = "has its value only after assembly, so it cannot be part of a string or a name";
            reports.error(operand.span, format!("`{name}` {cause}"));
        } else if operand.name.is_some() && !assembly.uses().defined.contains(&placeholder) {
            reports.warning(operand.span, format!("the operand `{name}` is never used"));
        }
    }
}
