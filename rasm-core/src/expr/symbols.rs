//! The symbol table. It outlives passes: a symbol keeps its last value until its definition comes round again.

use std::collections::HashMap;

use super::{Address, NodeId};
use crate::lex::{Name, Names};
use crate::module::{Base, SymbolAttributes, SymbolId};
use crate::source::Origin;

/// The value of a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Meaning {
    pub base: Option<Base>,
    pub offset: i64,
    pub late: Option<NodeId>,
}

impl Meaning {
    pub fn of(address: Address) -> Self {
        Meaning { base: address.base, offset: address.offset, late: address.late }
    }

    /// The value of a symbol that another module defines.
    pub fn external(id: SymbolId) -> Self {
        Meaning { base: Some(Base::External(id)), offset: 0, late: None }
    }

    /// The value of the name of a segment or group, and of `seg` on an external symbol.
    pub fn segment(id: SymbolId) -> Self {
        Meaning { base: Some(Base::Segment(id)), offset: 0, late: None }
    }
}

/// What a directive has said about a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Declaration {
    Static,
    Global,
    Extern,
    Required,
    Common(u64),
}

/// The outcome of giving a symbol a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Definition {
    Unchanged,
    /// It had no value, or another one, on the pass before.
    Changed,
    /// This pass has already given it the same value.
    Repeated,
    /// This pass has already given it another value, which stays.
    Conflict,
}

pub(crate) struct SymbolState {
    pub name: Name,
    pub meaning: Option<Meaning>,
    /// The pass that last defined it, or 0.
    pass: u32,
    /// Its value is a number that no later pass can change, so expressions may fold it.
    pub is_fixed: bool,
    pub is_used: bool,
    pub declaration: Option<Declaration>,
    pub attributes: Option<Box<SymbolAttributes>>,
    /// The size of an element of the data that follows it.
    pub element_size: Option<u8>,
    /// The line that defined it, or else declared it.
    pub origin: Origin,
}

#[derive(Default)]
pub(crate) struct Symbols {
    symbols: Vec<SymbolState>,
    by_name: Vec<Option<SymbolId>>,
    /// The label that local labels belong to.
    pub parent: Option<Name>,
    /// The name of the segment or group that the addresses from each base are offsets into.
    pub preferred_segments: HashMap<Base, SymbolId>,
    pass: u32,
    spelling: Vec<u8>,
}

impl Symbols {
    /// The symbol that the identifier `name` stands for here.
    pub fn resolve(&mut self, name: Name, names: &mut Names) -> SymbolId {
        let name = self.qualify(name, names);
        let index = name.0 as usize;
        if index >= self.by_name.len() {
            self.by_name.resize(names.len() + 16, None);
        }
        if let Some(id) = self.by_name[index] {
            return id;
        }
        let id = SymbolId(self.symbols.len() as u32);
        self.by_name[index] = Some(id);
        self.symbols.push(SymbolState {
            name,
            meaning: None,
            pass: 0,
            is_fixed: false,
            is_used: false,
            declaration: None,
            attributes: None,
            element_size: None,
            origin: Origin::default(),
        });
        id
    }

    /// Drops the `$` of an escaped name, and puts a local label's parent in front of it.
    fn qualify(&mut self, name: Name, names: &mut Names) -> Name {
        let (is_escaped, text) = match names.text(name) {
            [b'$', rest @ ..] => (true, rest),
            text => (false, text),
        };
        let parent = if matches!(text, [b'.', ..]) && !matches!(text, [_, b'.', ..]) { self.parent } else { None };
        if !is_escaped && parent.is_none() {
            return name;
        }
        self.spelling.clear();
        if let Some(parent) = parent {
            self.spelling.extend_from_slice(names.text(parent));
        }
        self.spelling.extend_from_slice(text);
        names.intern(&self.spelling)
    }

    pub fn get(&self, id: SymbolId) -> &SymbolState {
        &self.symbols[id.0 as usize]
    }

    pub fn get_mut(&mut self, id: SymbolId) -> &mut SymbolState {
        &mut self.symbols[id.0 as usize]
    }

    /// The value of `seg` for an address from `base`, unless that is a segment itself.
    pub(super) fn segment_of(&self, base: Base) -> Option<Meaning> {
        let preferred = self.preferred_segments.get(&base).and_then(|&id| self.get(id).meaning);
        match base {
            Base::External(id) => preferred.or(Some(Meaning::segment(id))),
            _ => preferred,
        }
    }

    pub fn all(&self) -> &[SymbolState] {
        &self.symbols
    }

    pub fn begin_pass(&mut self) {
        self.pass += 1;
    }

    /// Forgets what the front end noted, before it runs again.
    pub fn begin_reading(&mut self) {
        self.parent = None;
        for symbol in &mut self.symbols {
            (symbol.is_fixed, symbol.declaration, symbol.attributes) = (false, None, None);
        }
    }

    pub fn define(&mut self, id: SymbolId, meaning: Meaning) -> Definition {
        let symbol = &mut self.symbols[id.0 as usize];
        let is_same = symbol.meaning == Some(meaning);
        if symbol.pass == self.pass {
            return if is_same { Definition::Repeated } else { Definition::Conflict };
        }
        (symbol.meaning, symbol.pass) = (Some(meaning), self.pass);
        if is_same { Definition::Unchanged } else { Definition::Changed }
    }

    /// Gives a label that an earlier pass defined another offset in the same section.
    #[inline(always)]
    pub fn move_label(&mut self, id: SymbolId, offset: i64) {
        if let Some(meaning) = &mut (*self.symbols)[id.0 as usize].meaning {
            meaning.offset = offset;
        }
    }

    pub fn is_defined_in_this_pass(&self, id: SymbolId) -> bool {
        self.get(id).pass == self.pass
    }

    pub fn meanings(&self) -> Vec<Option<Meaning>> {
        self.symbols.iter().map(|symbol| symbol.meaning).collect()
    }

    /// Goes back to what [`Symbols::meanings`] gave.
    pub fn restore(&mut self, meanings: &[Option<Meaning>]) {
        for (index, symbol) in self.symbols.iter_mut().enumerate() {
            symbol.meaning = meanings.get(index).copied().flatten();
        }
    }
}
