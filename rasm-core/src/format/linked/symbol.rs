//! The attributes after the colon of `global`, `extern` and `common`.

use crate::diagnostic::Problem;
use crate::embed::{Container, Export, Linker, SymbolType, Template, Visibility};
use crate::format::Environment;
use crate::format::error::{power_of_two, show};
use crate::format::words::split_before;
use crate::module::{Binding, Place, Symbol, SymbolId};
use crate::sort::SortRarely;

causes! {
    enum SymbolError {
        NotOnPlatform { name: String, what: &'static str } => "`{name}` is {what}, which this target's linker cannot do",
        Spelling { name: String } => "a linked symbol's name cannot have the characters of `{name}`",
    }
}

pub(super) fn export_all(
    symbols: &[Symbol],
    template: &mut Template,
    linker: Linker,
    environment: &mut dyn Environment,
) {
    for (symbol, id) in symbols.iter().zip((0..).map(SymbolId)).filter(|(it, _)| it.binding == Binding::Global) {
        match export(symbol, id, environment).and_then(|export| check(symbol, export, linker)) {
            Ok(export) => template.symbols[id.index()].export = Some(export),
            Err(problem) => {
                environment.report(symbol.attributes.as_ref().map_or(symbol.origin, |it| it.origin), problem)
            }
        }
    }
    size_typed_symbols(symbols, template, environment);
}

fn export(symbol: &Symbol, id: SymbolId, environment: &mut dyn Environment) -> Result<Export, Problem> {
    let mut export = Export::default();
    let mut text = symbol.attributes.as_ref().map_or(&[][..], |attributes| attributes.text.trim_ascii());
    if let Place::Common(size) = symbol.place {
        let alignment = if text.is_empty() { 1 } else { environment.constant_for(id, text)? as u64 };
        return Ok(Export {
            size: Some((size as i64).into()),
            common_alignment: Some(power_of_two(alignment)?),
            ..export
        });
    }
    while !text.is_empty() {
        let (word, rest) = split_before(text, |byte| byte.is_ascii_whitespace() || byte == b'(');
        match &word.to_ascii_lowercase()[..] {
            b"function" => export.symbol_type = SymbolType::Function,
            b"data" | b"object" => export.symbol_type = SymbolType::Data,
            b"notype" => export.symbol_type = SymbolType::Unstated,
            b"default" => export.visibility = Visibility::Default,
            b"protected" => export.visibility = Visibility::Protected,
            b"hidden" | b"private_extern" => export.visibility = Visibility::Hidden,
            b"internal" => export.visibility = Visibility::Internal,
            b"weak" => export.is_weak = true,
            b"strong" => export.is_weak = false,
            _ => return Ok(Export { size: Some(environment.number_for(id, text)?), ..export }),
        }
        text = rest;
    }
    Ok(export)
}

fn check(symbol: &Symbol, export: Export, linker: Linker) -> Result<Export, Problem> {
    let name = show(&symbol.name);
    let what = match (linker.container, symbol.place) {
        _ if name.contains(['"', '\\', char::REPLACEMENT_CHARACTER]) => {
            return Err(Problem::error(SymbolError::Spelling { name }));
        }
        (_, Place::Alias(..)) => "a global name for another module's symbol",
        (Container::Coff | Container::MachO, _) if export.visibility == Visibility::Protected => "`protected`",
        _ => return Ok(export),
    };
    Err(Problem::error(SymbolError::NotOnPlatform { name, what }))
}

/// A function or data with no size of its own reaches to the next global label, or else to the end of its section.
fn size_typed_symbols(symbols: &[Symbol], template: &mut Template, environment: &mut dyn Environment) {
    let mut labels: Vec<_> = (symbols.iter().zip(&mut template.symbols))
        .filter_map(|(symbol, late)| match symbol.place {
            Place::Section(section, _) => Some((section, late.offset?, late.export.as_mut()?)),
            _ => None,
        })
        .collect();
    labels.sort_rarely(|(section, offset, _)| (*section, offset.constant));
    for index in 0..labels.len() {
        let (section, start, _) = labels[index];
        let next = labels[index..].iter().find(|label| (label.0, label.1) != (section, start));
        let end = next.filter(|next| next.0 == section).map_or(template.sections[section.index()].size, |next| next.1);
        let export = &mut *labels[index].2;
        if export.symbol_type != SymbolType::Unstated && export.size.is_none() && end.constant >= start.constant {
            export.size = Some(environment.graph().subtract(end, start));
        }
    }
}
