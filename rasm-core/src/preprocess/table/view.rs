//! What the expander may do with the macro table.

use std::rc::Rc;

use super::{Lookup, MacroTable, MultiMacro, SingleHeader, SingleId, SingleMacro};
use crate::context::Context;
use crate::lex::Name;
use crate::preprocess::directive::Directive;

/// It can change no name's meaning. The borrow is mutable since a lookup may fill in a standard macro or a summary.
pub(in crate::preprocess) struct MacroView<'t>(&'t mut MacroTable);

macro_rules! lookups {
    ($($method:ident -> $answer:ty;)*) => {$(
        #[inline(always)]
        pub fn $method(&mut self, name: Name, cx: &mut Context<'_>) -> $answer {
            self.0.$method(name, cx)
        }
    )*};
}

impl<'t> MacroView<'t> {
    #[inline(always)]
    pub fn of(table: &'t mut MacroTable) -> Self {
        MacroView(table)
    }

    lookups! {
        directive -> Option<Directive>;
        is_alias -> bool;
        is_defined -> Option<bool>;
        multis -> &[Rc<MultiMacro>];
        newest_single -> Option<SingleId>;
        resolve -> Lookup;
    }

    #[inline(always)]
    pub fn find_single(
        &mut self,
        name: Name,
        cx: &mut Context<'_>,
        wanted: impl Fn(&SingleHeader) -> bool,
    ) -> Option<SingleId> {
        self.0.find_single(name, cx, wanted)
    }

    #[inline(always)]
    pub fn single(&self, id: SingleId) -> &SingleMacro {
        self.0.single(id)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}
