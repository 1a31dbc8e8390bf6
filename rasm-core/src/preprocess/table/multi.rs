//! Multi-line macros, and the choice among those of one name.

use std::cell::Cell;
use std::rc::Rc;

use crate::lex::Name;
use crate::preprocess::arguments::ArgumentList;
use crate::preprocess::body::BodySlice;
use crate::preprocess::directive::Case;
use crate::preprocess::input::LineVisibility;
use crate::preprocess::standard::Builtin;

/// How many arguments a macro takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::preprocess) struct Arity {
    pub least: usize,
    pub most: usize,
    /// The last parameter takes any further arguments, with their commas.
    pub is_greedy: bool,
}

impl Arity {
    pub const ANY: Arity = Arity { least: 0, most: usize::MAX, is_greedy: false };

    /// Reads the spelling of a `%macro` line in its simplest form, with single digits: `1`, `1-2+` or `0-*`.
    pub fn from_digits(text: &str) -> Arity {
        let count = |digit: u8| if digit == b'*' { usize::MAX } else { usize::from(digit - b'0') };
        let (least, most) = match *text.as_bytes() {
            [least, b'-', most, ..] => (least, most),
            [only, ..] => (only, only),
            [] => (b'0', b'0'),
        };
        Arity { least: count(least), most: count(most), is_greedy: text.ends_with('+') }
    }

    #[inline(always)]
    fn takes(self, count: usize) -> bool {
        self.least <= count && (count <= self.most || self.is_greedy)
    }

    pub fn overlaps(self, other: Arity) -> bool {
        self.takes(other.least) || other.takes(self.least)
    }
}

pub(in crate::preprocess) enum MultiBody {
    Stored(BodySlice),
    Builtin(Builtin),
}

/// What a `%macro` line says.
pub(in crate::preprocess) struct MultiHeader {
    pub name: Name,
    pub case: Case,
    pub arity: Arity,
    pub defaults: ArgumentList,
    pub visibility: LineVisibility,
    pub is_recursive: bool,
}

pub(in crate::preprocess) struct MultiMacro {
    header: MultiHeader,
    body: MultiBody,
    /// A label before a call is left to the body.
    takes_label: bool,
    /// How many calls of it are under way. While there is one, its name stands for whatever else it can.
    calls: Cell<u32>,
}

impl MultiMacro {
    pub fn new(header: MultiHeader, body: MultiBody) -> Self {
        let takes_label = match &body {
            MultiBody::Stored(slice) => slice.uses_label(),
            MultiBody::Builtin(builtin) => builtin.takes_label(),
        };
        MultiMacro { header, body, takes_label, calls: Cell::new(0) }
    }

    pub fn builtin(name: Name, arity: Arity, builtin: Builtin) -> Self {
        let (case, defaults, visibility) = (Case::Insensitive, ArgumentList::default(), LineVisibility::Hidden);
        let header = MultiHeader { name, case, arity, defaults, visibility, is_recursive: false };
        MultiMacro::new(header, MultiBody::Builtin(builtin))
    }

    pub fn name(&self) -> Name {
        self.header.name
    }

    pub fn case(&self) -> Case {
        self.header.case
    }

    #[inline(always)]
    pub fn arity(&self) -> Arity {
        self.header.arity
    }

    #[inline(always)]
    pub fn visibility(&self) -> LineVisibility {
        self.header.visibility
    }

    #[inline(always)]
    pub fn body(&self) -> &MultiBody {
        &self.body
    }

    #[inline(always)]
    pub fn takes_label(&self) -> bool {
        self.takes_label
    }

    /// How many arguments a call has at least, once the defaults are added.
    #[inline(always)]
    pub fn count_with_defaults(&self) -> usize {
        self.header.arity.least + self.header.defaults.len()
    }

    /// Where the default of the parameter at `index` is.
    #[inline(always)]
    pub fn default_of(&self, index: usize) -> (&ArgumentList, usize) {
        (&self.header.defaults, index - self.header.arity.least)
    }

    #[inline(always)]
    pub fn defaults_may_fuse(&self) -> bool {
        self.header.defaults.may_fuse()
    }

    pub fn size(&self) -> usize {
        size_of::<Self>() + self.header.defaults.size()
    }

    #[inline(always)]
    pub fn begin_call(&self) {
        debug_assert!(self.is_enabled());
        self.calls.set(self.calls.get() + 1);
    }

    #[inline(always)]
    pub fn end_call(&self) {
        self.calls.set(self.calls.get() - 1);
    }

    #[inline(always)]
    pub fn is_being_called(&self) -> bool {
        self.calls.get() > 0
    }

    #[inline(always)]
    fn is_enabled(&self) -> bool {
        self.header.is_recursive || !self.is_being_called()
    }

    /// Whether it answers to this spelling of its name.
    #[inline(always)]
    pub fn is_named(&self, name: Name) -> bool {
        self.header.name.0 == name.0 || matches!(self.header.case, Case::Insensitive)
    }
}

/// The macro that a call goes to, and how it takes the arguments.
pub(in crate::preprocess) struct Overload {
    pub definition: Rc<MultiMacro>,
    /// The last argument is empty, and does not count.
    pub drops_last: bool,
    pub takes_defaults: bool,
    /// NASM counts the defaults that follow an empty last argument, but leaves them empty.
    pub has_blank_defaults: bool,
}

/// What a call's arguments look like.
#[derive(Clone, Copy)]
pub(in crate::preprocess) struct CallShape {
    pub count: usize,
    pub has_empty_last: bool,
    pub ends_in_space: bool,
    /// `%pragma preproc sane_empty_expansion`
    pub keeps_empty_arguments: bool,
}

pub(in crate::preprocess) enum Resolution {
    /// The macro, unless it is disabled.
    Exact(Option<Overload>),
    /// The same, by the rules for empty arguments from before NASM 2.15.
    Legacy(Option<Overload>),
    /// No macro takes so many arguments.
    None,
}

/// The macros that a spelling may call, oldest first. The last one is enabled.
#[derive(Clone, Copy)]
pub(in crate::preprocess) struct Candidates<'t> {
    name: Name,
    macros: &'t [Rc<MultiMacro>],
}

impl<'t> Candidates<'t> {
    /// Picks them from all whose names differ from `name` in case at most.
    #[inline(always)]
    pub(super) fn among(mut macros: &'t [Rc<MultiMacro>], name: Name) -> Option<Self> {
        while let [older @ .., newest] = macros {
            if newest.is_named(name) && newest.is_enabled() {
                return Some(Candidates { name, macros });
            }
            macros = older;
        }
        None
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.macros.len()
    }

    /// The newest that takes `count` arguments. It may be disabled.
    #[inline(always)]
    fn taking(self, count: usize) -> Option<&'t Rc<MultiMacro>> {
        let mut macros = self.macros;
        while let [older @ .., newest] = macros {
            if newest.is_named(self.name) && newest.arity().takes(count) {
                return Some(newest);
            }
            macros = older;
        }
        None
    }

    /// Before 2.15, NASM did not count an empty last argument once it had picked the macro, and took white space
    /// alone for an argument. It still does, until `%pragma preproc sane_empty_expansion`.
    #[inline(always)]
    pub fn choose(self, shape: CallShape) -> Resolution {
        let CallShape { count, has_empty_last, .. } = shape;
        let exact = |found: &Rc<MultiMacro>| match found.is_enabled() {
            true => Some(Overload {
                definition: Rc::clone(found),
                drops_last: false,
                takes_defaults: true,
                has_blank_defaults: has_empty_last,
            }),
            false => None,
        };
        let legacy = |found, takes_defaults| {
            let changed = |it| Overload { drops_last: has_empty_last, takes_defaults, has_blank_defaults: false, ..it };
            Resolution::Legacy(exact(found).map(changed))
        };
        let is_legacy = !shape.keeps_empty_arguments;
        match self.taking(count) {
            Some(found) if is_legacy && has_empty_last && found.is_enabled() => {
                legacy(found, count > found.arity().least && count <= found.count_with_defaults())
            }
            Some(found) => Resolution::Exact(exact(found)),
            None if is_legacy && (has_empty_last || count == 0 && shape.ends_in_space) => {
                let found = self.taking(if has_empty_last { count - 1 } else { 1 });
                found.map_or(Resolution::None, |found| legacy(found, has_empty_last))
            }
            None => Resolution::None,
        }
    }
}
