//! The symbol table: local symbols, then the exported and the undefined ones, each of those sorted by name.

use object::macho::{N_ABS, N_EXT, N_PEXT, N_SECT, N_UNDF};

use super::error::MachoError;
use super::records::SymbolRecord;
use crate::diagnostic::Problem;
use crate::format::Environment;
use crate::format::error::show;
use crate::format::objects::buffer::ByteBuffer;
use crate::format::objects::symbols::is_type;
use crate::format::words::words;
use crate::module::{Binding, Place, Symbol};

pub(super) struct SymbolTable {
    pub entries: ByteBuffer,
    pub names: ByteBuffer,
    /// How many symbols are local, exported and undefined.
    pub counts: [u32; 3],
    /// The entry of each of the module's symbols.
    pub indices: Vec<u32>,
}

/// Mach-O cannot define one symbol from another, so an alias is in no group.
fn group(symbol: &Symbol) -> Option<usize> {
    match (symbol.place, symbol.binding) {
        (Place::Alias(..), _) => None,
        (Place::External | Place::Common(_), _) => Some(2),
        (_, Binding::Global) => Some(1),
        (_, Binding::Local) => Some(0),
    }
}

/// The type bits that a symbol's attributes add.
fn visibility(symbol: &Symbol, environment: &mut dyn Environment) -> u8 {
    let Some(attributes) = &symbol.attributes else { return 0 };
    let mut bits = 0;
    for word in words(&attributes.text).filter(|word| !is_type(word)) {
        let is_private = word.eq_ignore_ascii_case(b"private_extern");
        match (symbol.place, symbol.binding) {
            (Place::External, _) if is_private => {}
            (Place::Section(..) | Place::Constant(_), Binding::Global) if is_private => bits = N_PEXT,
            _ => {
                environment.report(attributes.origin, Problem::error(MachoError::SymbolAttribute { text: show(word) }))
            }
        }
    }
    bits
}

impl SymbolTable {
    /// `addresses` are those of the sections.
    pub fn new(symbols: &[Symbol], addresses: &[u64], is_64: bool, environment: &mut dyn Environment) -> Self {
        let mut groups: [Vec<usize>; 3] = Default::default();
        for (index, symbol) in symbols.iter().enumerate() {
            if let Some(group) = group(symbol) {
                groups[group].push(index);
            }
        }
        for group in &mut groups[1..] {
            group.sort_by_key(|&index| &symbols[index].name);
        }

        let (mut entries, mut names) = (ByteBuffer::new(is_64), ByteBuffer { bytes: vec![0], is_wide: is_64 });
        let mut indices = vec![0; symbols.len()];
        for (&index, position) in groups.iter().flatten().zip(0..) {
            let symbol = &symbols[index];
            let (kind, section, value) = match symbol.place {
                Place::Constant(value) => (N_ABS, 0, value as u64),
                Place::Section(id, offset) => (N_SECT, id.0 + 1, addresses[id.index()].wrapping_add_signed(offset)),
                Place::Common(size) => (N_UNDF, 0, size),
                Place::External | Place::Alias(..) | Place::Segment => (N_UNDF, 0, 0),
            };
            let scope = if symbol.binding == Binding::Global { N_EXT } else { 0 } | visibility(symbol, environment);
            let name = names.add_name(&symbol.name);
            entries.record(&SymbolRecord { name, kind: kind | scope, section: section as u8, description: 0, value });
            indices[index] = position;
        }
        names.align(8);
        SymbolTable { entries, names, counts: groups.map(|group| group.len() as u32), indices }
    }
}
