//! Single-line macros, and the functions that behave like them.

mod arguments;
mod define;
mod expand;
mod functions;

use std::rc::Rc;

pub(super) use expand::Expander;
pub(super) use functions::Function;

use super::Run;
use super::buffer::Buffer;
use super::directive::Case;
use super::standard::Computed;
use super::table::NONE;
use crate::lex::{Name, Token};

pub(super) struct Single {
    pub name: Name,
    pub case: Case,
    pub meaning: Meaning,
    /// Empty for a macro that is used without parentheses.
    parameters: Option<Rc<[Parameter]>>,
    body: Buffer<Token>,
    /// The body ends in white space, as when an empty argument came last.
    space_follows: bool,
    /// How many expansions of it are under way. While there is one, its name stands for itself.
    active: u32,
    /// The next older macro of the same family, or `NONE`.
    older: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    /// The macro stands for its body.
    Body,
    /// The body names another macro, which directives then apply to.
    Alias,
    Computed(Computed),
    Function(Function),
}

#[derive(Clone, Copy, Default)]
struct Parameter {
    /// `=`
    evaluated: Option<NumberStyle>,
    /// `&` or `&&`
    quoted: Option<Quoting>,
    /// `+`
    is_greedy: bool,
    /// `!`: braces and white space stay.
    is_raw: bool,
}

/// How an evaluated argument is spelled: what follows the `/` in `=name/ux`.
#[derive(Clone, Copy, Default)]
struct NumberStyle {
    is_unsigned: bool,
    radix_letter: Option<u8>,
}

#[derive(Clone, Copy)]
enum Quoting {
    Always,
    UnlessString,
}

impl Single {
    #[inline(always)]
    fn is_named(&self, name: Name) -> bool {
        self.name.0 == name.0 || matches!(self.case, Case::Insensitive)
    }

    /// Whether it is the plainest of macros: just this spelling stands for one token.
    #[inline(always)]
    fn is_variable(&self) -> bool {
        self.body.len == 1
            && matches!(
                self,
                Single { case: Case::Sensitive, meaning: Meaning::Body, parameters: None, space_follows: false, .. }
            )
    }

    fn parameters(&self) -> &[Parameter] {
        self.parameters.as_deref().unwrap_or_default()
    }

    fn is_greedy(&self) -> bool {
        matches!(self.parameters(), [.., Parameter { is_greedy: true, .. }])
    }

    /// Whether a call can have `count` arguments. A greedy parameter may go without.
    fn takes(&self, count: usize) -> bool {
        match self.meaning {
            Meaning::Function(function) => function.takes(count),
            _ if self.is_greedy() => count + 1 >= self.parameters().len(),
            _ => count == self.parameters().len(),
        }
    }
}

impl Run<'_, '_> {
    /// The newest macro that `name` calls, starting at `index`, or `NONE`.
    #[inline(always)]
    fn single_from(&self, mut index: u32, name: Name) -> u32 {
        let singles = &*self.pp.singles;
        while index != NONE {
            let single = &singles[index as usize];
            if single.is_named(name) && (self.pp.follows_aliases || !matches!(single.meaning, Meaning::Alias)) {
                break;
            }
            index = single.older;
        }
        index
    }

    /// The newest macro that `name` calls, or `NONE`.
    #[inline(always)]
    pub(super) fn single_named(&mut self, name: Name) -> u32 {
        match self.newest_single(name) {
            NONE => NONE,
            newest => self.single_from(newest, name),
        }
    }

    /// The newest macro called `name` that satisfies `wanted`.
    fn find_single(&mut self, name: Name, wanted: impl Fn(&Single) -> bool) -> Option<usize> {
        let mut index = self.single_named(name);
        while index != NONE && !wanted(&self.pp.singles[index as usize]) {
            index = self.single_from(self.pp.singles[index as usize].older, name);
        }
        (index != NONE).then_some(index as usize)
    }
}
