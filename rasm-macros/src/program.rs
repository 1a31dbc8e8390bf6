//! An assembled call, in the terms that its expansion needs.

use std::path::{Path, PathBuf};

use proc_macro::Span;
use rasm_core::{Base, Module, Place, RelocationKind, SectionKind};

use crate::assemble::INLINE_PATH;
use crate::input::{Form, Operand, OperandKind, Source};
use crate::report::Reports;

pub struct Program {
    pub origin: Option<u64>,
    /// The `bits` that instructions were assembled in.
    pub modes: Vec<u32>,
    /// In the order of their offsets.
    pub sections: Vec<Section>,
    pub symbols: Vec<Symbol>,
    pub operands: Vec<Operand>,
    /// The files and the environment variables that were read.
    pub files: Vec<PathBuf>,
    pub variables: Vec<String>,
}

pub struct Section {
    pub name: String,
    pub kind: SectionKind,
    pub alignment: u64,
    /// Where the section starts in a flat binary.
    pub offset: u64,
    pub size: u64,
    /// The address that it runs at, if the program has an origin.
    pub address: Option<u64>,
    pub bytes: Vec<u8>,
    pub fields: Vec<Field>,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Target {
    /// The index of a section.
    Section(usize),
    External(String),
    /// The index of a `const` operand.
    Const(usize),
    /// The index of a `sym` operand.
    Sym(usize),
    /// Nothing, which leaves a plain number.
    Zero,
}

/// A name for `target + addend`.
pub struct Symbol {
    pub name: String,
    pub target: Target,
    pub addend: i64,
}

/// A relocation.
pub struct Field {
    /// From the start of its section.
    pub offset: u64,
    pub width: u8,
    pub kind: RelocationKind,
    pub branch_bits: Option<u32>,
    pub target: Target,
    pub addend: i64,
    pub location: Location,
}

/// A line of the user's Rust or assembly file.
pub struct Location {
    pub file: String,
    pub line: u32,
    /// The nearest that rustc can point to it.
    pub span: Span,
}

impl Program {
    pub fn new(module: &Module, source: Source, files: Vec<PathBuf>, variables: Vec<String>) -> Self {
        let mut order: Vec<usize> = (0..module.sections().len()).collect();
        order.sort_by_key(|&index| {
            let section = &module.sections()[index];
            (offset_of(section, module), section.size() > 0, section.kind() == SectionKind::Zeroed)
        });
        let mut ranks = vec![0; order.len()];
        for (rank, &index) in order.iter().enumerate() {
            ranks[index] = rank;
        }
        let converter = Converter { module, source: &source, ranks };
        Program {
            origin: module.origin(),
            modes: module.modes().to_vec(),
            sections: order.iter().map(|&index| converter.section(&module.sections()[index])).collect(),
            symbols: module.symbols().iter().filter_map(|symbol| converter.symbol(symbol)).collect(),
            operands: source.operands,
            files,
            variables,
        }
    }

    /// Reports the operands that the source gave another meaning, took for text or never used.
    pub fn check_operands(&self, reports: &mut Reports) {
        for (index, operand) in self.operands.iter().enumerate() {
            let fields = self.sections.iter().flat_map(|section| &section.fields).map(|field| &field.target);
            let mut targets = fields.chain(self.symbols.iter().map(|symbol| &symbol.target));
            let placeholder = Operand::placeholder(index);
            if self.symbols.iter().any(|symbol| symbol.name == placeholder) {
                reports
                    .error(operand.span, format!("`{}` is an operand, but the source defines it", operand.describe()));
            } else if self.spells(&placeholder) {
                let cause = "has its value only after assembly, so it cannot be part of a string or a name";
                reports.error(operand.span, format!("`{}` {cause}", operand.describe()));
            } else if operand.name.is_some()
                && !targets.any(|it| [Target::Const(index), Target::Sym(index)].contains(it))
            {
                reports.warning(operand.span, format!("the operand `{}` is never used", operand.describe()));
            }
        }
    }

    /// Whether `%str` or pasting put `text` into the bytes or into a name.
    fn spells(&self, text: &str) -> bool {
        self.symbols.iter().any(|symbol| symbol.name.contains(text))
            || self
                .sections
                .iter()
                .any(|it| it.name.contains(text) || String::from_utf8_lossy(&it.bytes).contains(text))
    }
}

fn offset_of(section: &rasm_core::Section, module: &Module) -> u64 {
    section.load_address().unwrap_or(0).wrapping_sub(module.origin().unwrap_or(0))
}

struct Converter<'a> {
    module: &'a Module,
    source: &'a Source,
    /// For each of the module's sections, its index in the program.
    ranks: Vec<usize>,
}

impl Converter<'_> {
    fn section(&self, section: &rasm_core::Section) -> Section {
        let fields = section.relocations().iter().map(|relocation| Field {
            offset: relocation.offset(),
            width: relocation.width(),
            kind: relocation.kind(),
            branch_bits: relocation.branch_bits(),
            target: relocation.target().map_or(Target::Zero, |base| self.target(base)),
            addend: relocation.addend(),
            location: self.location(relocation.path(), relocation.line()),
        });
        Section {
            name: String::from_utf8_lossy(section.name()).into_owned(),
            kind: section.kind(),
            alignment: section.alignment(),
            offset: offset_of(section, self.module),
            size: section.size(),
            address: section.address(),
            bytes: section.bytes().to_vec(),
            fields: fields.collect(),
        }
    }

    fn symbol(&self, symbol: &rasm_core::Symbol) -> Option<Symbol> {
        let (target, addend) = match symbol.place() {
            // These are a macro's own labels, numbered by its calls.
            _ if symbol
                .name()
                .strip_prefix(b"..@")
                .is_some_and(|rest| rest.first().is_some_and(u8::is_ascii_digit)) =>
            {
                return None;
            }
            Place::Constant(value) => (Target::Zero, value),
            Place::Section(section, offset) => (self.target(Base::Section(section)), offset),
            Place::Alias(external, offset) => (self.target(Base::External(external)), offset),
            _ => return None,
        };
        Some(Symbol { name: String::from_utf8_lossy(symbol.name()).into_owned(), target, addend })
    }

    fn target(&self, base: Base) -> Target {
        let name = match base {
            Base::Section(section) => return Target::Section(self.ranks[section.index()]),
            Base::External(symbol) => String::from_utf8_lossy(self.module.symbols()[symbol.index()].name()),
            _ => return Target::Zero,
        };
        match Operand::index_of(&name).and_then(|index| Some((index, self.source.operands.get(index)?.kind))) {
            Some((index, OperandKind::Const)) => Target::Const(index),
            Some((index, OperandKind::Sym)) => Target::Sym(index),
            None => Target::External(name.into_owned()),
        }
    }

    fn location(&self, path: &Path, line: u32) -> Location {
        let is_inline = path == Path::new(INLINE_PATH);
        let in_rust = |span: Span, below: u32| Location { file: span.file(), line: span.line() as u32 + below, span };
        let in_file = |span: Span| Location { file: path.display().to_string(), line, span };
        match &self.source.form {
            Form::Tokens(map) if is_inline => in_rust(map.line_start(line).unwrap_or_else(Span::call_site), 0),
            Form::Tokens(_) => in_file(Span::call_site()),
            Form::String { literal, lines } if is_inline => {
                in_rust(*literal, lines.get(line.saturating_sub(1) as usize).copied().unwrap_or(0))
            }
            Form::String { literal, .. } | Form::File { literal, .. } => in_file(*literal),
        }
    }
}
