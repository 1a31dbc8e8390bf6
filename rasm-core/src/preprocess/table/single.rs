//! Single-line macros.

use std::cell::Cell;
use std::rc::Rc;

use crate::lex::{Name, Token};
use crate::preprocess::directive::Case;
use crate::preprocess::function::MacroFunction;
use crate::preprocess::standard::Computed;

#[derive(Clone, Copy)]
pub(in crate::preprocess) enum SingleKind {
    /// The macro stands for its body.
    Text,
    /// The body names another macro, which directives then apply to.
    Alias,
    Computed(Computed),
    Function(MacroFunction),
}

#[derive(Clone, Copy, Default)]
pub(in crate::preprocess) struct Parameter {
    /// `=`
    pub evaluated: Option<NumberStyle>,
    /// `&` or `&&`
    pub quoted: Option<Quoting>,
    /// `+`
    pub is_greedy: bool,
    /// `!`: braces and white space stay.
    pub is_raw: bool,
}

impl Parameter {
    /// Whether the argument is evaluated or quoted.
    #[inline(always)]
    pub fn converts(self) -> bool {
        !matches!(self, Parameter { evaluated: None, quoted: None, .. })
    }
}

/// How an evaluated argument is spelled: what follows the `/` in `=name/ux`.
#[derive(Clone, Copy, Default)]
pub(in crate::preprocess) struct NumberStyle {
    pub is_unsigned: bool,
    pub radix_letter: Option<u8>,
}

#[derive(Clone, Copy)]
pub(in crate::preprocess) enum Quoting {
    Always,
    UnlessString,
}

/// All of a single-line macro but its body.
#[derive(Clone)]
pub(in crate::preprocess) struct SingleHeader {
    pub name: Name,
    pub case: Case,
    pub kind: SingleKind,
    /// `None` for a macro that is used without parentheses.
    pub parameters: Option<Rc<[Parameter]>>,
}

impl SingleHeader {
    /// The header of a variable, which is the plainest of macros: one spelling stands for some text.
    #[inline(always)]
    pub fn variable(name: Name) -> Self {
        SingleHeader { name, case: Case::Sensitive, kind: SingleKind::Text, parameters: None }
    }

    #[inline(always)]
    pub fn is_variable(&self) -> bool {
        matches!(self, SingleHeader { case: Case::Sensitive, kind: SingleKind::Text, parameters: None, .. })
    }

    #[inline(always)]
    pub fn is_alias(&self) -> bool {
        matches!(self.kind, SingleKind::Alias)
    }

    /// Whether it answers to this spelling of its name.
    #[inline(always)]
    pub fn is_named(&self, name: Name) -> bool {
        self.name.0 == name.0 || matches!(self.case, Case::Insensitive)
    }

    pub fn parameters(&self) -> &[Parameter] {
        self.parameters.as_deref().unwrap_or_default()
    }

    #[inline(always)]
    pub fn needs_parentheses(&self) -> bool {
        matches!(self.parameters, Some(_)) || matches!(self.kind, SingleKind::Function(_))
    }

    pub fn is_greedy(&self) -> bool {
        matches!(self.parameters(), [.., Parameter { is_greedy: true, .. }])
    }

    /// Whether a call can have `count` arguments. A greedy parameter may go without.
    pub fn takes(&self, count: usize) -> bool {
        match self.kind {
            SingleKind::Function(function) => function.takes(count),
            _ if self.is_greedy() => count + 1 >= self.parameters().len(),
            _ => count == self.parameters().len(),
        }
    }
}

/// Most bodies have one token, and so need no allocation.
enum SingleBody {
    One([Token; 1]),
    Any(Box<[Token]>),
}

pub(in crate::preprocess) struct SingleMacro {
    pub(super) header: SingleHeader,
    body: SingleBody,
    /// The body ends in white space, as when an empty argument came last.
    ends_in_space: bool,
    /// How many expansions of it are under way. While there is one, its name stands for itself.
    expansions: Cell<u32>,
    /// The next older macro whose name differs in case at most.
    pub(super) older: Option<SingleId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::preprocess) struct SingleId(pub(super) u32);

impl SingleMacro {
    pub(super) fn new(header: SingleHeader, older: Option<SingleId>) -> Self {
        SingleMacro {
            header,
            body: SingleBody::Any(Box::default()),
            ends_in_space: false,
            expansions: Cell::new(0),
            older,
        }
    }

    #[inline(always)]
    pub(super) fn set_body(&mut self, tokens: &[Token], ends_in_space: bool) {
        self.ends_in_space = ends_in_space;
        self.body = if let [only] = tokens { SingleBody::One([*only]) } else { SingleBody::Any(tokens.into()) };
    }

    /// The bytes that it has allocated.
    #[inline(always)]
    pub(super) fn size(&self) -> usize {
        if let SingleBody::Any(tokens) = &self.body { size_of_val(&**tokens) } else { 0 }
    }

    #[inline(always)]
    pub fn header(&self) -> &SingleHeader {
        &self.header
    }

    #[inline(always)]
    pub fn body(&self) -> &[Token] {
        match &self.body {
            SingleBody::One(only) => only,
            SingleBody::Any(tokens) => tokens,
        }
    }

    #[inline(always)]
    pub fn ends_in_space(&self) -> bool {
        self.ends_in_space
    }

    #[inline(always)]
    pub fn is_being_expanded(&self) -> bool {
        self.expansions.get() > 0
    }

    #[inline(always)]
    pub fn begin_expansion(&self) {
        self.expansions.set(self.expansions.get() + 1);
    }

    #[inline(always)]
    pub fn end_expansion(&self) {
        self.expansions.set(self.expansions.get() - 1);
    }
}
