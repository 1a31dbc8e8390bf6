//! The symbols: global ones for the linker, and private labels for debuggers and profilers.

use rasm_core::embed::{Container, Export, Number, Referent, SymbolTemplate, SymbolType, Visibility};
use rasm_core::{SectionId, Symbol};

use super::{INSTANCE, Listing, Owner, escaped};
use crate::program::is_macro_local;

impl<'a> Listing<'a> {
    /// What the linker calls a `global`, `extern` or `common` symbol.
    pub(super) fn global_name(&self, name: &[u8]) -> String {
        format!("\"{}{}\"", self.target.symbol_prefix(), escaped(name))
    }

    fn symbols(&self) -> impl Iterator<Item = (&'a Symbol, &'a SymbolTemplate, Referent<'a>)> + use<'a> {
        let program = self.program;
        let symbols = program.module.symbols().iter().zip(&program.template.symbols);
        symbols.map(|(symbol, late)| (symbol, late, Referent::of_symbol(symbol, &program.module).0))
    }

    /// Declares the symbols that other modules define.
    pub(super) fn write_declarations(&mut self) {
        for (symbol, late, referent) in self.symbols() {
            let (Some(export), Referent::External(_)) = (late.export, referent) else { continue };
            if self.program.item_named(symbol.name()).is_some() {
                continue;
            }
            let (name, container) = (self.global_name(symbol.name()), self.target.container);
            match (export.common_alignment.zip(export.size), export.is_weak) {
                (Some((alignment, size)), _) => {
                    let alignment = if container == Container::Elf { alignment } else { alignment.ilog2().into() };
                    self.line(format_args!(".comm {name}, {}, {alignment}", size.constant));
                }
                (None, true) if container == Container::MachO => self.line(format_args!(".weak_reference {name}")),
                (None, true) => self.line(format_args!(".weak {name}")),
                // Declaring it would make a function that Rust keeps to this object global.
                (None, false) if self.is_referred_to(symbol.name()) => {}
                (None, false) => self.line(format_args!(".globl {name}")),
            }
            if container == Container::Elf {
                self.write_visibility(&name, export.visibility);
            }
        }
    }

    fn is_referred_to(&self, name: &[u8]) -> bool {
        let mut fields = self.program.template.sections.iter().flat_map(|section| &section.fields);
        fields.any(|field| Referent::of(&field.relocation, &self.program.module) == Referent::External(name))
    }

    pub(super) fn write_symbols(&mut self) {
        for (symbol, late, referent) in self.symbols() {
            let section = match referent {
                Referent::Section(id) => Some(id),
                Referent::Zero if late.export.is_some() => None,
                Referent::Zero | Referent::External(_) => continue,
            };
            let Some(offset) = late.offset.filter(|_| !is_macro_local(symbol.name())) else { continue };
            let (offset, is_conditional) = (self.number(offset), late.exists != Number::TRUE);
            let value = section.map_or(offset.clone(), |id| format!("{} + {offset}", self.start_of(id)));
            if is_conditional {
                let exists = self.number(late.exists);
                self.line(format_args!(".if {exists}"));
            }
            let function_size = section.zip(late.offset).and_then(|(id, offset)| self.size_of_function(id, offset));
            match late.export {
                Some(mut export) => {
                    if function_size.is_some() && export.symbol_type != SymbolType::Data {
                        (export.symbol_type, export.size) = (SymbolType::Function, export.size.or(function_size));
                    }
                    self.write_global(&self.global_name(symbol.name()), &value, export, section);
                }
                None => self.write_private(symbol.name(), &value),
            }
            if is_conditional {
                self.line(".endif");
            }
        }
    }

    fn size_of_function(&self, section: SectionId, start: Number) -> Option<Number> {
        let functions = &self.program.template.sections[section.index()].functions;
        let &(start, end) = &functions[functions.binary_search_by_key(&(start.constant as u64), |it| it.0).ok()?];
        Some(((end - start) as i64).into())
    }

    /// No C or Rust symbol has `::` in its name, so the label captures no reference that is meant for another.
    fn write_private(&mut self, label: &[u8], value: &str) {
        let owner = match self.owner {
            Owner::Function(name, _) => name.to_string(),
            Owner::Module => std::env::var("CARGO_CRATE_NAME").unwrap_or_default(),
        };
        let name = escaped(&[owner.as_bytes(), label].join(&b"::"[..])).replace(['"', '\\'], "_");
        self.define(&format!(".ifndef \"{name}\""), &format!("\"{name}\""), value);
        self.define(".else", &format!("\"{name}.{INSTANCE}\""), value);
        self.line(".endif");
    }

    /// On Mach-O a symbol would otherwise start a stretch that the linker may move or drop by itself.
    fn define(&mut self, lead: &str, name: &str, value: &str) {
        self.line(lead);
        if self.target.container == Container::MachO {
            self.line(format_args!(".alt_entry {name}"));
        }
        // There `.set` would also keep the linker from dropping it.
        self.line(format_args!("{name} = {value}"));
    }

    fn write_global(&mut self, name: &str, value: &str, export: Export, section: Option<SectionId>) {
        let binding = match (self.target.container, export.is_weak) {
            (_, false) => format!(".globl {name}"),
            (Container::MachO, true) => format!(".globl {name}\n.weak_definition {name}"),
            (Container::Elf | Container::Coff, true) => format!(".weak {name}"),
        };
        self.define(&binding, name, value);
        self.write_visibility(name, export.visibility);
        let is_thread_local =
            section.is_some_and(|id| self.program.template.sections[id.index()].linkage.access.is_thread_local);
        match (self.target.container, export.symbol_type) {
            (Container::Elf, _) if is_thread_local => self.line(format_args!(".type {name}, @tls_object")),
            (Container::Elf, SymbolType::Function) => self.line(format_args!(".type {name}, @function")),
            (Container::Elf, SymbolType::Data) => self.line(format_args!(".type {name}, @object")),
            (Container::Coff, SymbolType::Function) => self.line(format_args!(".def {name}; .scl 2; .type 32; .endef")),
            (Container::MachO, _) | (Container::Coff, SymbolType::Data) | (_, SymbolType::Unstated) => {}
        }
        if let (Container::Elf, Some(size)) = (self.target.container, export.size) {
            let size = self.number(size);
            self.line(format_args!(".size {name}, {size}"));
        }
    }

    /// A DLL shows no symbol unless it is asked to, so COFF needs nothing.
    fn write_visibility(&mut self, name: &str, visibility: Visibility) {
        let directive = match (self.target.container, visibility) {
            (Container::Coff, _) | (_, Visibility::Default) => return,
            (Container::MachO, Visibility::Protected | Visibility::Hidden | Visibility::Internal) => ".private_extern",
            (Container::Elf, Visibility::Protected) => ".protected",
            (Container::Elf, Visibility::Hidden) => ".hidden",
            (Container::Elf, Visibility::Internal) => ".internal",
        };
        self.line(format_args!("{directive} {name}"));
    }
}
