//! Numbers the symbols. The order is NASM's, because the table of exception handlers holds those numbers.

use object::pe;

use super::error::CoffError;
use super::{Coff, Flavor, SYMBOL_NUMBER};
use crate::diagnostic::Problem;
use crate::format::Environment;
use crate::format::error::show;
use crate::format::objects::buffer::ByteBuffer;
use crate::format::objects::error::unsupported;
use crate::format::objects::symbols::{SymbolsByAddress, is_type};
use crate::format::objects::table::FileOrder;
use crate::module::{Base, Binding, Module, Place, Relocation, RelocationKind, SectionId, Symbol};

/// Bit 0 of this symbol tells the linker that every exception handler of the object is registered.
const FEATURES: &[u8] = b"@feat.00";
const FUNCTION: u16 = pe::IMAGE_SYM_DTYPE_FUNCTION << pe::IMAGE_SYM_DTYPE_SHIFT;

pub(super) struct SymbolEntry {
    pub name: Vec<u8>,
    pub value: u32,
    pub section: i32,
    pub kind: u16,
    pub class: u8,
}

impl SymbolEntry {
    fn absolute(name: &[u8], value: u32) -> Self {
        SymbolEntry {
            name: name.into(),
            value,
            section: pe::IMAGE_SYM_ABSOLUTE,
            kind: 0,
            class: pe::IMAGE_SYM_CLASS_STATIC,
        }
    }

    /// COFF cannot define one symbol from another, so an alias has no entry.
    fn new(symbol: &Symbol, order: &FileOrder, environment: &mut dyn Environment) -> Option<Self> {
        let (section, value) = match symbol.place {
            Place::Constant(value) => (pe::IMAGE_SYM_ABSOLUTE, value as u32),
            Place::Section(id, offset) => (order.number(id) as i32, offset as u32),
            Place::External => (pe::IMAGE_SYM_UNDEFINED, 0),
            Place::Common(size) => (pe::IMAGE_SYM_UNDEFINED, size as u32),
            Place::Alias(..) | Place::Segment => return None,
        };
        let is_global = symbol.binding == Binding::Global;
        let class = if is_global { pe::IMAGE_SYM_CLASS_EXTERNAL } else { pe::IMAGE_SYM_CLASS_STATIC };
        Some(SymbolEntry { name: symbol.name.clone(), value, section, kind: declared_type(symbol, environment), class })
    }
}

fn declared_type(symbol: &Symbol, environment: &mut dyn Environment) -> u16 {
    let Some(attributes) = &symbol.attributes else {
        return if symbol.function_size.is_some() { FUNCTION } else { pe::IMAGE_SYM_TYPE_NULL };
    };
    let text = attributes.text.trim_ascii();
    if !text.is_empty() && !is_type(text) {
        environment.report(attributes.origin, Problem::error(CoffError::SymbolAttribute { text: show(text) }));
    }
    if text.eq_ignore_ascii_case(b"function") { FUNCTION } else { pe::IMAGE_SYM_TYPE_NULL }
}

pub(super) struct SymbolTable {
    /// What follows the records of the file and of the sections. The first stands for address zero.
    pub entries: Vec<SymbolEntry>,
    /// The contents of `.sxdata`.
    pub handlers: ByteBuffer,
    /// The symbols that were added to name COMDAT sections.
    pub comdat_names: Vec<(SectionId, Vec<u8>)>,
    first_entry: u32,
    /// The entry of each of the module's symbols.
    positions: Vec<Option<usize>>,
    /// Empty unless a field asks for the number of a symbol.
    by_address: SymbolsByAddress,
}

impl SymbolTable {
    pub fn new(format: &Coff, module: &Module, order: &FileOrder, environment: &mut dyn Environment) -> Self {
        let mut fields = module.sections.iter().flat_map(|section| &section.relocations);
        let numbers_are_asked_for = fields.any(|field| field.wrt == Some(SYMBOL_NUMBER));
        let mut table = SymbolTable {
            entries: vec![SymbolEntry::absolute(b".absolut", 0)],
            handlers: ByteBuffer::default(),
            comdat_names: Vec::new(),
            by_address: SymbolsByAddress::new(&module.symbols, |_| numbers_are_asked_for),
            // The file and each section take a record and an auxiliary one.
            first_entry: 2 + 2 * order.ids.len() as u32,
            positions: Vec::with_capacity(module.symbols.len()),
        };
        let mut has_symbol = vec![false; module.sections.len()];
        for symbol in &module.symbols {
            if let Place::Section(id, _) = symbol.place
                && !std::mem::replace(&mut has_symbol[id.index()], true)
            {
                table.name_comdat(format, id, &symbol.name, order);
            }
            let entry = SymbolEntry::new(symbol, order, environment);
            table.positions.push(entry.is_some().then_some(table.entries.len()));
            table.entries.extend(entry);
        }
        if format.flavor == Flavor::Win32 && !module.symbols.iter().any(|symbol| symbol.name == FEATURES) {
            table.entries.push(SymbolEntry::absolute(FEATURES, 1));
        }
        for &id in order.ids.iter().filter(|id| !has_symbol[id.index()]) {
            table.name_comdat(format, id, b"", order);
        }
        table.register_handlers(format, environment);
        table
    }

    /// The linker knows a COMDAT section by its first symbol, so one is added unless `first` has the right name.
    fn name_comdat(&mut self, format: &Coff, id: SectionId, first: &[u8], order: &FileOrder) {
        if let Some(comdat) = format.table[id].comdat.as_ref().filter(|it| !it.is_associative() && it.name != first) {
            let (section, class) = (order.number(id) as i32, pe::IMAGE_SYM_CLASS_EXTERNAL);
            self.entries.push(SymbolEntry { name: comdat.name.clone(), value: 0, section, kind: 0, class });
            self.comdat_names.push((id, comdat.name.clone()));
        }
    }

    fn register_handlers(&mut self, format: &Coff, environment: &mut dyn Environment) {
        for (name, origin) in &format.handlers {
            match environment.symbol(name).and_then(|id| self.positions[id.index()]) {
                Some(position) => {
                    self.entries[position].kind = FUNCTION;
                    self.handlers.u32(self.first_entry + position as u32);
                }
                None => environment.report(*origin, Problem::error(CoffError::Handler { name: show(name) })),
            }
        }
    }

    pub fn record_count(&self) -> u32 {
        self.first_entry + self.entries.len() as u32
    }

    /// The number of the symbol in `dd symbol wrt ..symtab`.
    pub fn named_by(&self, field: &Relocation, environment: &dyn Environment) -> Result<u32, Problem> {
        if field.kind == RelocationKind::Relative || field.width < 4 {
            return Err(unsupported(field, environment));
        }
        let symbol = match field.target {
            Some(Base::External(id) | Base::Segment(id)) => (field.addend == 0).then_some(id),
            Some(Base::Section(id)) => self.by_address.at(Some(id), field.addend).map(|found| found.0),
            None => self.by_address.at(None, field.addend).map(|found| found.0),
        };
        let position = symbol.and_then(|id| self.positions[id.index()]).ok_or(Problem::error(CoffError::NoSymbolAt))?;
        Ok(self.first_entry + position as u32)
    }

    /// The number of the record that stands for a relocation's target.
    pub fn of_target(&self, target: Option<Base>, order: &FileOrder) -> u32 {
        match target {
            Some(Base::Section(id)) => 2 * order.number(id),
            Some(Base::External(id) | Base::Segment(id)) => {
                self.first_entry + self.positions[id.index()].unwrap_or(0) as u32
            }
            None => self.first_entry,
        }
    }
}
