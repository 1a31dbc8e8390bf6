//! What each name means to the preprocessor, in a table indexed by the name.

use super::Run;
use super::buffer::Buffer;
use super::directive::Directive;
use crate::lex::Name;

/// The end of a chain of macros.
pub(super) const NONE: u32 = u32::MAX;

/// What the spellings of a name that differ only in case have in common.
#[derive(Clone, Copy)]
pub(super) struct Family {
    /// The newest single-line macro, which links to the older ones.
    pub single: u32,
    /// The newest multi-line macro, likewise.
    pub multi: u32,
    pub directive: Option<Directive>,
}

#[derive(Default)]
pub(super) struct Table {
    /// For each name, the index of its family, or `NONE` before its first use.
    indices: Buffer<u32>,
    pub families: Buffer<Family>,
}

impl Run<'_, '_> {
    #[inline(always)]
    pub(super) fn family(&mut self, name: Name) -> &mut Family {
        let table = &self.pp.table;
        let mut index = if (name.0 as usize) < table.indices.len { table.indices[name.0 as usize] } else { NONE };
        if index == NONE {
            index = self.introduce(name);
        }
        &mut self.pp.table.families[index as usize]
    }

    /// Gives a name its family on first use. Only then is a standard macro defined, so starting costs nothing.
    #[cold]
    fn introduce(&mut self, name: Name) -> u32 {
        let folded = self.cx.names.folded(name);
        let table = &mut self.pp.table;
        while table.indices.len < self.cx.names.len() {
            table.indices.push(NONE);
        }
        let known = table.indices[folded.0 as usize];
        let index = if known == NONE { table.families.len as u32 } else { known };
        table.indices[name.0 as usize] = index;
        if known == NONE {
            table.indices[folded.0 as usize] = index;
            let directive = match self.cx.names.text(folded) {
                [b'%', name @ ..] => Directive::named(name),
                _ => None,
            };
            table.families.push(Family { single: NONE, multi: NONE, directive });
            self.define_standard(folded);
        }
        index
    }
}
