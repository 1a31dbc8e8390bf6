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
    /// Two equal stamps of a family mean that its single-line macros were the same at both times.
    pub stamp: u64,
}

#[derive(Default)]
pub(super) struct Table {
    /// For each name, the index of its family, or `NONE` before its first use.
    indices: Buffer<u32>,
    pub families: Buffer<Family>,
    /// How many times a single-line macro has changed.
    changes: u64,
}

impl Run<'_, '_> {
    #[inline(always)]
    fn family_index(&mut self, name: Name) -> u32 {
        let indices = &self.pp.table.indices;
        if (name.0 as usize) < indices.len {
            let index = indices[name.0 as usize];
            if index != NONE {
                return index;
            }
        }
        self.introduce(name)
    }

    #[inline(always)]
    pub(super) fn family(&mut self, name: Name) -> &mut Family {
        let index = self.family_index(name);
        &mut self.pp.table.families[index as usize]
    }

    /// The newest single-line macro in the family of `name`, or `NONE`. Expansion looks names up only through this.
    #[inline(always)]
    pub(super) fn newest_single(&mut self, name: Name) -> u32 {
        let index = self.family_index(name);
        let family = &self.pp.table.families[index as usize];
        if self.pp.memo.is_recording {
            self.pp.memo.record(index, family.stamp);
        }
        family.single
    }

    /// Notes a change to the single-line macros of a family. Where all that it has is a macro `name` for one token,
    /// the two make the stamp, so that a variable which returns to an earlier value returns to its stamp.
    pub(super) fn stamp(&mut self, name: Name, only_token: Option<Name>) {
        self.pp.table.changes += 1;
        self.family(name).stamp = match only_token {
            Some(token) => 1 << 63 | (name.0 as u64) << 32 | token.0 as u64,
            None => self.pp.table.changes,
        };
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
            table.families.push(Family { single: NONE, multi: NONE, directive, stamp: 0 });
            self.define_standard(folded);
        }
        index
    }
}
