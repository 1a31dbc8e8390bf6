//! The stack of contexts that `%push` opens. A context's macros are ordinary ones, under the names that its labels get.

use super::serial::Serial;
use super::speller::{Speller, context_depth};
use super::token::Lexeme;
use crate::lex::{Name, Names, Token};

pub(super) struct PushedContext {
    /// In lower case.
    pub name: Option<Name>,
    pub serial: Serial,
    /// What `struc` or `istruc` opened it for.
    pub structure: Option<Box<Structure>>,
}

/// A structure that is being defined or filled in.
#[derive(Clone)]
pub(super) struct Structure {
    pub name: Vec<Token>,
    /// The label at the start of an instance.
    pub start: Option<Token>,
}

#[derive(Default)]
pub(super) struct ContextStack {
    /// Their numbers rise.
    contexts: Vec<PushedContext>,
}

impl ContextStack {
    pub fn depth(&self) -> usize {
        self.contexts.len()
    }

    pub fn innermost(&self) -> Option<&PushedContext> {
        self.contexts.last()
    }

    pub fn push(&mut self, name: Option<Name>, serial: Serial) {
        debug_assert!(self.innermost().is_none_or(|innermost| innermost.serial < serial));
        self.contexts.push(PushedContext { name, serial, structure: None });
    }

    pub fn pop(&mut self) {
        self.contexts.pop();
    }

    pub fn rename(&mut self, name: Option<Name>) {
        if let Some(innermost) = self.contexts.last_mut() {
            innermost.name = name;
        }
    }

    pub fn set_structure(&mut self, structure: Structure) {
        if let Some(innermost) = self.contexts.last_mut() {
            innermost.structure = Some(Box::new(structure));
        }
    }

    /// The name that `%$name` stands for, unless its context does not exist.
    pub fn local(&self, written: Name, speller: &mut Speller, names: &mut Names) -> Option<Lexeme> {
        let index = self.contexts.len().checked_sub(context_depth(names.text(written)))?;
        Some(speller.local(self.contexts.get(index)?.serial, written, names))
    }

    /// The open context in which some `%$name` stands for this name.
    pub fn owner(&self, name: &[u8]) -> Option<&PushedContext> {
        let index = self.contexts.binary_search_by_key(&Serial::of(name)?, |context| context.serial).ok()?;
        Some(&self.contexts[index])
    }

    pub fn owns(&self, name: &[u8]) -> bool {
        self.owner(name).is_some()
    }

    pub fn size(&self) -> usize {
        size_of_val(&*self.contexts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::preprocess::serial::SerialCounter;

    #[test]
    fn each_dollar_reaches_one_context_further_out() {
        let (mut contexts, mut speller, mut names) = (ContextStack::default(), Speller::default(), Names::default());
        let mut serials = SerialCounter::default();
        contexts.push(None, serials.next());
        serials.next();
        contexts.push(None, serials.next());
        let locals = ["%$a", "%$$a", "%$$$a"].map(|written| {
            let local = contexts.local(names.intern(written.as_bytes()), &mut speller, &mut names);
            local.map(|local| names.show(local.name))
        });
        assert_eq!(locals, [Some("..@2.a".into()), Some("..@0.a".into()), None]);
        assert!(contexts.owns(b"..@2.a") && !contexts.owns(b"..@1.a") && !contexts.owns(b"a"));
    }
}
